"""`librarian impact`."""

from functools import partial
from typing import Annotated, Any

import typer

from librarian.api.admin import Admin
from librarian.cli.command import Diff, Json, NoRefresh, Repo, Staged, revision, takes_arguments_of
from librarian.cli.opening import opened
from librarian.cli.output import emit
from librarian.errors import BadInput
from librarian.features.impact.text import write_impact
from librarian.features.review.text import write_change, write_change_tests
from librarian.features.test_selection.text import write_selection


@takes_arguments_of(Admin.impact)
def command(
    targets: Annotated[
        list[str] | None, typer.Argument(metavar="TARGET...|REV", help="Files, functions, types or fields.")
    ] = None,
    diff: Diff = False,
    staged: Staged = False,
    tests: Annotated[bool, typer.Option("--tests", help="List the tests to run instead, with commands.")] = False,
    no_refresh: NoRefresh = False,
    repo: Repo = None,
    as_json: Json = False,
    **arguments: Any,
) -> None:
    if tests:
        del arguments["by"]
    if diff or staged:
        rev = revision(targets, arguments.pop("path", None), no_refresh)
        render = write_change_tests if tests else partial(write_change, limit=arguments["limit"])
        with opened(repo, register=True) as repository:
            operation: Any = repository.diff_tests if tests else repository.diff_impact
            emit(operation(rev, staged=staged, **arguments), as_json, render, empty=None)
    elif not targets:
        raise BadInput("Give a target, or --diff")
    else:
        with opened(repo, no_refresh) as repository:
            operation = repository.tests if tests else repository.impact
            emit(operation(targets, **arguments), as_json, write_selection if tests else write_impact)
