"""Commands that follow calls and other uses."""

from typing import Annotated

import typer

from librarian.cli import call_lists
from librarian.cli.call_lists import write_callees, write_references
from librarian.cli.inputs import reading
from librarian.cli.options import Json, Limit, Repo, Target, Within
from librarian.cli.output import emit

Depth = Annotated[int, typer.Option(min=1, max=50, metavar="N", help="Follow confident calls this many steps.")]


def callers(
    target: Target, depth: Depth = 1, path: Within = None, limit: Limit = 50, repo: Repo = None, as_json: Json = False
) -> None:
    """List what calls a function, a class or a file."""
    call_lists.callers(target, depth, path, limit, repo, as_json)


def callees(
    target: Target, depth: Depth = 1, path: Within = None, limit: Limit = 50, repo: Repo = None, as_json: Json = False
) -> None:
    """List what a function, a class or a file calls."""
    from librarian.features.code import calls

    with reading(repo) as opened:
        emit(calls.callees(opened, target, path, depth, limit), as_json, write_callees)


def references(
    target: Target, path: Within = None, limit: Limit = 100, repo: Repo = None, as_json: Json = False
) -> None:
    """List every use of a name, then the docs and other lines that have it."""
    from librarian.features.code import references as referring

    with reading(repo) as opened:
        emit(referring.references(opened, target, path, limit), as_json, write_references)
