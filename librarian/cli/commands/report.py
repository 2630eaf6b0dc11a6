"""`librarian report`."""

from pathlib import Path
from typing import Annotated

import typer

from librarian.cli.command import Json, NoRefresh, Repo
from librarian.cli.opening import opened
from librarian.cli.output import emit
from librarian.errors import BadInput
from librarian.model.reply import Row
from librarian.printout import Printout
from librarian.text import counted


def command(
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="By default, NAME-report.html in the current folder.")
    ] = None,
    no_refresh: NoRefresh = False,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Write one HTML file that shows the repository, and works offline."""
    with opened(repo, no_refresh) as repository:
        file = (out or Path(f"{repository.name}-report.html")).absolute()
        if not out and file.is_symlink():  # The repository may have put it there.
            raise BadInput(f"{file} is a symbolic link. Give --out FILE")
        emit(repository.report(file), as_json, _write_report)


def _write_report(out: Printout, reply: Row) -> None:
    (row,) = reply["results"]
    out.write(f"Wrote {row['file']} ({row['bytes'] / 1e6:.1f} MB). Open it in a browser.")
    if row["notes"]:
        out.write(f"It holds {counted(row['notes'], 'note')} from your ledger, which whoever gets the file can read.")
    if row["left_out"]:
        out.write("Some rows did not fit. Its Freshness page says which.")
