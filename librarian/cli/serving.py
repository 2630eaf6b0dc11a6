"""The other fronts: the HTML report and the MCP server."""

from pathlib import Path
from typing import Annotated

import typer

from librarian.cli.inputs import reading
from librarian.cli.options import Json, Repo
from librarian.cli.output import emit, write
from librarian.errors import BadInput
from librarian.model.reply import Row


def report(
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="By default, NAME-report.html in the current folder.")
    ] = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Write one HTML file that shows the repository, and works offline."""
    from librarian.report.page import render

    with reading(repo) as opened:
        file = (out or Path(f"{opened.repository.name}-report.html")).absolute()
        if not file.parent.is_dir() or file.is_dir():
            raise BadInput(f"{file} cannot be written. Give a file in a folder that exists")
        if not out and file.is_symlink():  # The repository may have put it there.
            raise BadInput(f"{file} is a symbolic link. Give --out FILE")
        page, left_out = render(opened)
        reply = opened.reply([{"file": str(file), "bytes": len(page), "left_out": left_out}], step="files")
    try:
        file.write_bytes(page)
    except OSError as error:
        raise BadInput(f"{file} cannot be written: {error.strerror}") from error
    emit(reply, as_json, _written)


def mcp(repo: Repo = None) -> None:
    """Serve the queries to a coding agent, as MCP tools on stdio."""
    from librarian.mcp.server import serve

    serve(repo)


def _written(reply: Row) -> None:
    (row,) = reply["results"]
    write(f"Wrote {row['file']} ({row['bytes'] / 1e6:.1f} MB). Open it in a browser.")
    if row["left_out"]:
        write("It is cut to size, and its Freshness page says what is left out.")
