"""The command that says what a change will reach."""

from typing import Annotated, Literal

import typer

from librarian.cli import review_text
from librarian.cli.inputs import reading
from librarian.cli.options import Json, Limit, Repo, Within
from librarian.cli.output import confidence_cell, emit, place, table, write
from librarian.cli.reviewing import Diff, Staged, comparing
from librarian.cli.selecting import render_selection
from librarian.errors import BadInput
from librarian.model.reply import Row


def impact(
    targets: Annotated[
        list[str] | None, typer.Argument(metavar="TARGET...|REV", help="Files, functions, types or fields.")
    ] = None,
    diff: Diff = False,
    staged: Staged = False,
    by: Annotated[Literal["entity", "file"], typer.Option(help="What a row is.")] = "file",
    tests: Annotated[bool, typer.Option("--tests", help="List the tests to run instead, with commands.")] = False,
    path: Within = None,
    limit: Limit = 20,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """List what else will need to change, how likely that is, and why."""
    from librarian.features.impact import impact as predicting

    if diff or staged:
        from librarian.features.review.reach import impact_of_change
        from librarian.features.review.testing import tests_of_change

        with comparing(repo, targets or [], staged, path) as comparison:
            reply = tests_of_change(comparison, limit) if tests else impact_of_change(comparison, by, limit)
        emit(reply, as_json, write_change_tests if tests else lambda found: write_change(found, limit), empty=None)
        return
    if not targets:
        raise BadInput("Give a target, or --diff")
    with reading(repo) as opened:
        if tests:
            from librarian.features.test_selection.answer import select_for_targets, selection_reply

            emit(selection_reply(opened, select_for_targets(opened, targets, path), limit), as_json, render_selection)
        else:
            emit(predicting.impact(opened, targets, by, path, limit), as_json, write_impact)


def write_impact(reply: Row) -> None:
    write(f"Impact of {', '.join(each['id'] for each in reply['definitions'])}", bold=True)
    _reached(reply)


def write_change(reply: Row, limit: int = 20) -> None:
    review_text.changes(reply, limit)
    if reply["results"]:
        write("May need to change too", bold=True)
        _reached(reply)


def write_change_tests(reply: Row) -> None:
    review_text.heading(reply)
    render_selection(reply)
    if not reply["results"] and not reply["empty"]:
        write("No test is selected.")


def _reached(reply: Row) -> None:
    table(
        [
            {"place": place(row), "file changes": confidence_cell(row["confidence"]), "why": "; ".join(row["reasons"])}
            for row in reply["results"]
        ],
        indent="  ",
    )
