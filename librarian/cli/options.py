"""The options that commands share."""

from typing import Annotated

import typer

from librarian.cli.help import repository_names

Repo = Annotated[
    str | None,
    typer.Option(
        "--repo",
        metavar="NAME|PATH",
        help="The repository, if not the one that you are in.",
        autocompletion=repository_names,
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print the whole reply as JSON.")]
Limit = Annotated[int, typer.Option("--limit", min=1, max=1_000_000, metavar="N", help="Show at most this many.")]
Target = Annotated[str, typer.Argument(metavar="TARGET", help="A path, path:line, a name such as Flask.run, or an id.")]
Within = Annotated[
    str | None, typer.Option("--path", metavar="PATH", help="Only under this path, or matching this glob.")
]
All = Annotated[bool, typer.Option("--all", help="Answer from every registered repository.")]
