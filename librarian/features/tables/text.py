"""Rows as text."""

from librarian.model.reply import Row
from librarian.printout import Printout


def write_rows(out: Printout, reply: Row) -> None:
    out.table(reply["results"])
