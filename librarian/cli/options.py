"""What the commands share."""

import sys
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Annotated

import typer

from librarian.cli.help import repository_names
from librarian.errors import BadInput
from librarian.progress import say
from librarian.text import decode

if TYPE_CHECKING:
    from librarian.opening import Reader
    from librarian.queries.reading import Reading

_INPUT_BYTES = 1_000_000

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


def reader(repo: str | None, register: bool = False) -> AbstractContextManager["Reader"]:
    from librarian.opening import open_reader
    from librarian.store.home import Home

    return open_reader(Home.from_environment(), repo, say, register)


def reading(repo: str | None, query: str = "") -> AbstractContextManager["Reading"]:
    from librarian.opening import open_reading
    from librarian.store.home import Home

    return open_reading(Home.from_environment(), repo, say, query)


def text_or_stdin(argument: str) -> str:
    if argument != "-":
        return argument
    data = sys.stdin.buffer.read(_INPUT_BYTES + 1)
    if len(data) > _INPUT_BYTES:
        raise BadInput(f"Standard input is over {_INPUT_BYTES:,} bytes")
    return decode(data)
