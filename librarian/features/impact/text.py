"""Impact as text."""

from librarian.model.reply import Row
from librarian.printout import Printout, confidence_cell, place

_BREAKS = {"now": "broken", "if_renamed": "breaks if renamed"}


def write_impact(out: Printout, reply: Row) -> None:
    out.write(f"Impact of {', '.join(each['id'] for each in reply['definitions'])}", bold=True)
    write_reached(out, reply)


def write_reached(out: Printout, reply: Row) -> None:
    out.table(
        [
            {
                "place": place(row),
                "file changes": _BREAKS.get(row["breaks"]) or confidence_cell(row["confidence"]),
                "why": "; ".join(row["reasons"]),
            }
            for row in reply["results"]
        ],
        indent="  ",
    )
