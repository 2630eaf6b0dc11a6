"""The commands for the documentation tier."""

from typing import Annotated

import typer

from librarian.cli.help import Subcommands
from librarian.cli.inputs import reader
from librarian.cli.options import Json, Repo
from librarian.cli.output import emit, write, write_wrapped
from librarian.model.reply import Reply, Row

docs = typer.Typer(
    cls=Subcommands, help="Show the documentation tier, or have it reviewed.", invoke_without_command=True
)

Details = Annotated[bool, typer.Option("--details", help="Add each document's paragraph.")]


@docs.callback()
def show(context: typer.Context, details: Details = False, repo: Repo = None, as_json: Json = False) -> None:
    from librarian.features.doc_feedback import docs as reading_docs

    if context.invoked_subcommand is None:
        with reader(repo, register=True) as kept, kept.reading(fresh=True) as opened:
            _finish(reading_docs.docs(opened), details, as_json)


@docs.command()
def review(context: typer.Context, details: Details = False, repo: Repo = None, as_json: Json = False) -> None:
    """Have the model review the required documents, and write control/state/librarian_doc_feedback.json."""
    from librarian.features.doc_feedback import docs as doc_feedback_docs

    before = context.parent.params if context.parent else {}
    with reader(repo or before.get("repo"), register=True) as kept:
        _finish(doc_feedback_docs.review_docs(kept), details or before["details"], as_json or before["as_json"])


def _finish(reply: Reply, details: bool, as_json: bool) -> None:
    emit(reply, as_json, lambda document: _write(document, details), empty="No document is required.")
    if reply.extra["tier"] == "BLOCKED":
        raise typer.Exit(1)


def _write(reply: Row, details: bool) -> None:
    write(reply["header"], bold=True)
    width = max((len(row["name"]) for row in reply["results"]), default=0)
    for row in reply["results"]:
        write_wrapped(f"{row['one_liner']}{'*' * row['stale']}", f"  {row['name']:<{width}}  ")
        if details and row["paragraph"]:
            write_wrapped(row["paragraph"], " " * 4)
    for risk in reply["critical_risks"]:
        write_wrapped(risk, "Critical risk: ")
    if reply["stated_confidence"] is not None:
        write(f"The review's confidence is {reply['stated_confidence']}%: its model's own word, uncalibrated.")
    if reply["tier"] == "BLOCKED":
        write("BLOCKED: a required document is missing, a bare template or has a broken link.")
    if reply.get("written") is False:
        write("The earlier file is kept, as no model could review the documents.")
