"""`overview` and `context` as text."""

from librarian.features.context.budget import COMPONENT, ENTITY, printed, printed_hints
from librarian.model.reply import Row
from librarian.printout import Printout


def write_passages(out: Printout, reply: Row) -> None:
    _write_rows(out, reply["results"])


def write_path(out: Printout, reply: Row) -> None:
    """On the way down to a target, a line is enough to say where one is."""
    rows = reply["results"]
    is_entity = any(row["level"] == ENTITY and row["relation"] for row in rows)
    own_level = min(ENTITY if is_entity else COMPONENT, rows[-1]["level"])
    _write_rows(
        out, [row | {"text": row["text"].partition("\n")[0]} if row["level"] < own_level else row for row in rows]
    )


def _write_rows(out: Printout, rows: list[Row]) -> None:
    for row, following in zip(rows, [*rows[1:], None], strict=False):
        ends_list = row["level"] == ENTITY and not (following and following["level"] == ENTITY)
        for number, line in enumerate([*printed(row), *[""] * ends_list]):
            out.write(line, bold=number == 0)


def write_context(out: Printout, reply: Row) -> None:
    """With only the next commands that the budget has room for."""
    _write_rows(out, reply["results"])
    for line in printed_hints(reply):
        out.write(line)
