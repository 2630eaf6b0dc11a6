"""`librarian ingest`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from librarian.api.admin import Admin
from librarian.cli.command import Json, Repo, takes_arguments_of
from librarian.cli.opening import opened
from librarian.cli.output import emit
from librarian.features.reports.text import write_imported


@takes_arguments_of(Admin.ingest)
def command(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="The format is told from the content.")],
    repo: Repo = None,
    as_json: Json = False,
    **arguments: Any,
) -> None:
    with opened(repo, register=True) as repository:
        emit(repository.ingest(*files, **arguments), as_json, write_imported)
