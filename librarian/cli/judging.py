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
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Record how a claim, an answer or a checked change turned out."""
    from librarian.analysis.outcomes import record_outcome
    from librarian.pipeline.refresh import refresh
    from librarian.queries.feedback import feedback_reply, find_judged
    from librarian.store.ledger import Ledger

    if outcome is None:
        raise BadInput("There is nothing to record. Give --outcome success or --outcome failure")
    with reading(repo) as opened:
        judged = find_judged(opened, given)
        record_outcome(Ledger(opened.repository), judged, outcome)
    refresh(opened.repository, only_waits)
    with reading(repo) as opened:
        emit(feedback_reply(opened, judged), as_json, _render)


def _render(reply: Row) -> None:
    for row in reply["results"]:
        tally = f"{counted(row['successes'], 'success', 'successes')} and {counted(row['failures'], 'failure')}"
        write(f"Recorded. This {row['kind']} has {tally}, and bears on {counted(len(row['evidence']), 'file')}.")
