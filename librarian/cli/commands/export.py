"""`librarian export`."""

import sys
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import Annotated, BinaryIO, Literal

import typer

from librarian.cli.command import NoRefresh, Repo
from librarian.cli.opening import opened
from librarian.cli.output import warn
from librarian.errors import BadInput


def command(
    table: Annotated[str, typer.Argument(metavar="TABLE", help="A table or a map.")],
    form: Annotated[Literal["jsonl", "csv", "parquet"], typer.Option("--format", help="The format.")] = "jsonl",
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write here, not to standard output.")] = None,
    no_refresh: NoRefresh = False,
    repo: Repo = None,
) -> None:
    """Write out a whole table."""
    if form == "parquet" and not out and sys.stdout.isatty():
        raise BadInput("Parquet is binary. Give --out FILE, or redirect the output")
    with opened(repo, no_refresh) as repository:
        warn(repository.export(table, form, partial(_opened_for_writing, out)))


def _opened_for_writing(file: Path | None) -> AbstractContextManager[BinaryIO]:
    try:
        return file.open("wb") if file else nullcontext(sys.stdout.buffer)
    except OSError as error:
        raise BadInput(f"{file} cannot be written: {error.strerror}") from error
