"""A command that a reply suggests."""

import shlex
from collections.abc import Sequence
from itertools import takewhile


class Command(str):
    """As text it is a line for the shell. A front with other words, as MCP has, reads its parts."""

    name: str
    arguments: tuple[str, ...]
    options: tuple[str, ...]
    repo: str | None

    @classmethod
    def of(cls, name: str, words: Sequence[str] = (), repo: str | None = None) -> "Command":
        command = cls(shlex.join(["librarian", name, *words, *(["--repo", repo] if repo else [])]))
        command.arguments = tuple(takewhile(lambda word: not word.startswith("--"), words))
        command.name, command.options, command.repo = name, tuple(words[len(command.arguments) :]), repo
        return command
