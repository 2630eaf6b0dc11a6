"""`librarian owners`."""

from typing import Annotated, Any

import typer

from librarian.api.admin import Admin
from librarian.cli.command import Diff, Json, Limit, NoRefresh, Repo, Staged, revision, takes_arguments_of
from librarian.cli.opening import opened
from librarian.cli.output import emit
from librarian.errors import BadInput
from librarian.features.history.text import write_owners
from librarian.features.review.text import write_reviewers


@takes_arguments_of(Admin.owners)
def command(
    target: Annotated[str | None, typer.Argument(metavar="TARGET|REV", help="A file, folder or definition.")] = None,
    diff: Diff = False,
    staged: Staged = False,
    limit: Limit = 100,
    no_refresh: NoRefresh = False,
    repo: Repo = None,
    as_json: Json = False,
    **arguments: Any,
) -> None:
    """Show the declared owners of a file or folder and who knows it best, or a change's reviewers."""
    if diff or staged:
        rev = revision(None if target is None else [target], arguments.get("path"), no_refresh)
        with opened(repo, register=True) as repository:
            emit(repository.diff_owners(rev, staged=staged, limit=limit), as_json, write_reviewers, empty=None)
    elif target is None:
        raise BadInput("Give a target, or --diff")
    else:
        with opened(repo, no_refresh) as repository:
            emit(repository.owners(target, **arguments), as_json, write_owners)
