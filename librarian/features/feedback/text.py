"""Recorded feedback as text."""

from librarian.model.reply import Row
from librarian.printout import Printout
from librarian.text import counted


def write_feedback(out: Printout, reply: Row) -> None:
    for row in reply["results"]:
        tally = f"{counted(row['successes'], 'success', 'successes')} and {counted(row['failures'], 'failure')}"
        out.write(f"Recorded. This {row['kind']} has {tally}, and bears on {counted(len(row['evidence']), 'file')}.")
        if row["rating"]:
            out.write(f"Rating: {row['rating']} of 5")
        if row["correction"]:
            out.write(f"Correction, which later answers will give: {row['correction']}")
