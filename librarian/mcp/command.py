"""`librarian mcp`."""

from typing import Annotated

import typer


def command(
    repo: Annotated[str | None, typer.Option(metavar="NAME|PATH", help="The default repository of the tools.")] = None,
) -> None:
    """Serve the queries to a coding agent, as MCP tools on stdio."""
    from librarian.mcp.server import serve  # `librarian --help` loads this module too.

    serve(repo)
