"""The library's entries and answers as text."""

from itertools import groupby

from librarian.features.statements.text import HEADINGS, write_statement
from librarian.model.reply import Row
from librarian.printout import Printout
from librarian.text import counted


def write_changed(out: Printout, reply: Row) -> None:
    for row in reply["results"]:
        held = f", with {counted(row['passages'], 'passage')}" if row["passages"] else ""
        origin = f" from {row['location']}" if row["location"] else ""
        out.wrap(f"{row['id']} is {row['status']}: {row['title']}{held}{',' * (not held and bool(origin))}{origin}", "")


def write_entries(out: Printout, reply: Row) -> None:
    out.table(
        [
            {
                "id": row["id"],
                "status": row["status"] if row.get("is_usable", True) else "invalid",
                "passages": row["passages"],
                "title": row["title"],
                "scope": row["scope"],
                "location": row["location"] or row["source"],
            }
            for row in reply["results"]
        ]
    )


def write_answer(out: Printout, reply: Row) -> None:
    if reply["message"]:
        out.wrap(reply["message"], "")
    write_statements(out, reply)


def write_statements(out: Printout, reply: Row) -> None:
    for section, rows in groupby(reply["results"], key=lambda row: row["section"]):
        out.write(HEADINGS[section], bold=True)
        for row in rows:
            write_statement(out, row, "  ")
