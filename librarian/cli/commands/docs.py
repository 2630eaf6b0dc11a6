"""`librarian docs`."""

from functools import partial
from typing import Annotated, Any

import typer

from librarian import api
from librarian.cli.command import Json, Repo
from librarian.cli.help import Subcommands
from librarian.cli.opening import opened
from librarian.cli.output import emit
from librarian.features.doc_feedback.text import write_tier

Details = Annotated[bool, typer.Option("--details", help="Add each document's paragraph.")]

command = typer.Typer(
    cls=Subcommands, help="Show the documentation tier, or have it reviewed.", invoke_without_command=True
)


@command.callback()
def show(context: typer.Context, details: Details = False, repo: Repo = None, as_json: Json = False) -> None:
    if not context.invoked_subcommand:
        with opened(repo, register=True) as repository:
            _finish(repository.docs(), details, as_json)


@command.command()
def review(context: typer.Context, details: Details = False, repo: Repo = None, as_json: Json = False) -> None:
    """Have the model review the required documents, and write control/state/librarian_doc_feedback.json."""
    before = context.parent.params if context.parent else {}
    with opened(repo or before.get("repo"), register=True) as repository:
        _finish(repository.docs_review(), details or before["details"], as_json or before["as_json"])


def _finish(reply: api.Reply[Any], details: bool, as_json: bool) -> None:
    emit(reply, as_json, partial(write_tier, details=details), empty="No document is required.")
    if reply.extra["tier"] == "BLOCKED":
        raise typer.Exit(1)
