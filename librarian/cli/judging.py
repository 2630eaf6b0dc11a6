"""The command that tells Librarian how good its knowledge turned out to be."""

from typing import Annotated, Literal

import typer

from librarian.cli.adding import only_waits
from librarian.cli.options import Json, Repo, reading
from librarian.cli.output import emit, write
from librarian.errors import BadInput
from librarian.model.reply import Row
from librarian.text import counted


def feedback(
    given: Annotated[str, typer.Argument(metavar="ID", help="The id of a claim, an answer or a check.")],
    outcome: Annotated[Literal["success", "failure"] | None, typer.Option(help="How acting on it went.")] = None,
    rating: Annotated[
        int | None, typer.Option(min=1, max=5, metavar="1-5", help="4 and 5 mean that it was right.")
    ] = None,
    correction: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What is true instead. Empty text withdraws a correction.")
    ] = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Rate or correct an answer or a claim, or record how acting on it turned out."""
    from librarian.analysis.outcomes import record_outcome
    from librarian.pipeline.refresh import refresh
    from librarian.queries.feedback import correct, feedback_reply, find_judged, rate
    from librarian.store.ledger import Ledger

    if outcome is None and rating is None and correction is None:
        raise BadInput("There is nothing to record. Give --rating, --correction or --outcome")
    with reading(repo) as opened:
        judged = find_judged(opened, given)
        if correction is not None:  # First, as it alone can be refused.
            correct(opened, judged, correction)
        if rating:
            rate(opened, judged, rating)
        if outcome:
            record_outcome(Ledger(opened.repository), judged, outcome)
    if outcome:
        refresh(opened.repository, only_waits)
    with reading(repo) as opened:
        emit(feedback_reply(opened, judged), as_json, _render)


def _render(reply: Row) -> None:
    for row in reply["results"]:
        tally = f"{counted(row['successes'], 'success', 'successes')} and {counted(row['failures'], 'failure')}"
        write(f"Recorded. This {row['kind']} has {tally}, and bears on {counted(len(row['evidence']), 'file')}.")
        if row["rating"]:
            write(f"Rating: {row['rating']} of 5")
        if row["correction"]:
            write(f"Correction, which later answers will give: {row['correction']}")
