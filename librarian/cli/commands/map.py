"""`librarian map`."""

from typing import Annotated, Any

import typer

from librarian.api.admin import Admin
from librarian.cli.command import Json, NoRefresh, Repo, takes_arguments_of
from librarian.cli.help import map_names
from librarian.cli.opening import opened
from librarian.cli.output import emit
from librarian.features.maps.text import write_map
from librarian.features.tables.text import write_rows


@takes_arguments_of(Admin.map)
def command(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Without one, lists the maps.", autocompletion=map_names)
    ] = None,
    no_refresh: NoRefresh = False,
    repo: Repo = None,
    as_json: Json = False,
    **arguments: Any,
) -> None:
    """List the knowledge maps, or show one."""
    with opened(repo, no_refresh) as repository:
        if name is None:
            emit(repository.maps(**arguments), as_json, write_rows)
        else:
            emit(repository.map(name, **arguments), as_json, write_map)
