"""What commands read: a repository's index, and standard input."""

import sys
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from librarian.errors import BadInput
from librarian.progress import say
from librarian.text import decode

if TYPE_CHECKING:
    from librarian.repositories.opening import Reader
    from librarian.repositories.reading import Reading

_INPUT_BYTES = 1_000_000


def reader(repo: str | None, register: bool = False) -> AbstractContextManager["Reader"]:
    from librarian.repositories.opening import open_reader
    from librarian.store.home import Home

    return open_reader(Home.from_environment(), repo, say, register)


def reading(repo: str | None, query: str = "") -> AbstractContextManager["Reading"]:
    from librarian.repositories.opening import open_reading
    from librarian.store.home import Home

    return open_reading(Home.from_environment(), repo, say, query)


def text_or_stdin(argument: str) -> str:
    if argument != "-":
        return argument
    data = sys.stdin.buffer.read(_INPUT_BYTES + 1)
    if len(data) > _INPUT_BYTES:
        raise BadInput(f"Standard input is over {_INPUT_BYTES:,} bytes")
    return decode(data)
