"""The command that says what a change will reach."""

from typing import Annotated, Literal

import typer

from librarian.cli.options import Json, Limit, Repo, Within, reading
from librarian.cli.output import confidence_cell, emit, place, table, write
from librarian.cli.selecting import render_selection
from librarian.model.reply import Row


def impact(
    targets: Annotated[list[str], typer.Argument(metavar="TARGET...", help="Files, functions, types or fields.")],
    by: Annotated[Literal["entity", "file"], typer.Option(help="What a row is.")] = "file",
    tests: Annotated[bool, typer.Option("--tests", help="List the tests to run instead, with commands.")] = False,
    path: Within = None,
    limit: Limit = 20,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """List what else will need to change, how likely that is, and why."""
    from librarian.queries import impact as predicting

    with reading(repo) as opened:
        if tests:
            from librarian.queries.selection import select_for_targets, selection_reply

            emit(selection_reply(opened, select_for_targets(opened, targets, path), limit), as_json, render_selection)
        else:
            emit(predicting.impact(opened, targets, by, path, limit), as_json, _render)


def _render(reply: Row) -> None:
    write(f"Impact of {', '.join(each['id'] for each in reply['definitions'])}", bold=True)
    table(
        [
            {"place": place(row), "file changes": confidence_cell(row["confidence"]), "why": "; ".join(row["reasons"])}
            for row in reply["results"]
        ],
        indent="  ",
    )
