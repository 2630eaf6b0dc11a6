"""`librarian method`."""

from typing import Annotated, Any

import typer

from librarian.api.admin import Admin
from librarian.cli.command import Json, NoRefresh, Repo, takes_arguments_of
from librarian.cli.opening import opened
from librarian.cli.output import emit
from librarian.features.methods.text import write_pack
from librarian.features.tables.text import write_rows


@takes_arguments_of(Admin.method)
def command(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="With none, the packs are listed.")] = None,
    no_refresh: NoRefresh = False,
    repo: Repo = None,
    as_json: Json = False,
    **arguments: Any,
) -> None:
    with opened(repo, no_refresh) as repository:
        if name is None:
            emit(repository.methods(), as_json, write_rows)
        else:
            emit(repository.method(name, **arguments), as_json, write_pack)
