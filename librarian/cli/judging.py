"""The command that tells Librarian how good its knowledge turned out to be."""

from typing import Annotated, Literal

import typer

from librarian.cli.inputs import reader
from librarian.cli.options import Json, Repo
from librarian.cli.output import emit, write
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
    from librarian.features.feedback import feedback as feedback_feedback

    with reader(repo) as opened:
        emit(feedback_feedback.feedback(opened, given, rating, correction, outcome), as_json, write_feedback)


def write_feedback(reply: Row) -> None:
    for row in reply["results"]:
        tally = f"{counted(row['successes'], 'success', 'successes')} and {counted(row['failures'], 'failure')}"
        write(f"Recorded. This {row['kind']} has {tally}, and bears on {counted(len(row['evidence']), 'file')}.")
        if row["rating"]:
            write(f"Rating: {row['rating']} of 5")
        if row["correction"]:
            write(f"Correction, which later answers will give: {row['correction']}")
