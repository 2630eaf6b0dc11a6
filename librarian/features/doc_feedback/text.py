"""The documentation tier as text."""

from librarian.model.reply import Row
from librarian.printout import Printout


def write_tier(out: Printout, reply: Row, details: bool = False) -> None:
    out.write(reply["header"], bold=True)
    width = max((len(row["name"]) for row in reply["results"]), default=0)
    for row in reply["results"]:
        out.wrap(f"{row['one_liner']}{'*' * row['stale']}", f"  {row['name']:<{width}}  ")
        if details and row["paragraph"]:
            out.wrap(row["paragraph"], " " * 4)
    for risk in reply["critical_risks"]:
        out.wrap(risk, "Critical risk: ")
    if reply["stated_confidence"] is not None:
        out.write(f"The model rates its own review {reply['stated_confidence']}%. That figure is not calibrated.")
    if reply["tier"] == "BLOCKED":
        out.write("BLOCKED: a required document is missing, a bare template or has a broken link.")
    if reply.get("written") is False:
        out.write("The earlier file is kept, as no model could review the documents.")
