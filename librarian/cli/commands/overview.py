"""`librarian overview`."""

from typing import Annotated, Any, Literal

import typer

from librarian.api.admin import Admin
from librarian.cli.command import Json, NoRefresh, Repo, takes_arguments_of
from librarian.cli.opening import opened
from librarian.cli.output import emit
from librarian.errors import BadInput
from librarian.features.context.text import write_passages, write_path


@takes_arguments_of(Admin.overview)
def command(
    form: Annotated[
        Literal["text", "mermaid"], typer.Option("--format", help="mermaid draws the components.")
    ] = "text",
    no_refresh: NoRefresh = False,
    repo: Repo = None,
    as_json: Json = False,
    **arguments: Any,
) -> None:
    target = arguments.get("target")
    if form == "mermaid" and arguments.get("level", 1) != 1:
        raise BadInput("--format mermaid draws components, which are level 1. Leave out --level")
    with opened(repo, no_refresh) as repository:
        if form == "text":
            emit(repository.overview(**arguments), as_json, write_path if target else write_passages)
        else:
            diagram = repository.diagram(target, arguments.get("path"))
            emit(diagram, as_json, lambda out, reply: out.lines.append(reply["diagram"]), footer=False)
