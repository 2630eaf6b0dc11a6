"""The commonest command lines, which have nothing to convert or check.

Typer loads pydantic to read any, and that is a fifth of a query's time.
"""

from typing import NamedTuple

_OF_ONE_TARGET = frozenset({"callers", "callees", "references", "show"})


class PlainCall(NamedTuple):
    given: tuple[object, ...]
    as_json: bool


def plain_call(command: str, arguments: list[str]) -> PlainCall | None:
    """None for anything else: an option other than --json, a wrong number of arguments, or another command."""
    words = [word for word in arguments if word != "--json"]
    as_json = len(words) < len(arguments)
    if any(word.startswith("-") and word != "-" for word in words):
        return None
    if command == "search" and words:
        return PlainCall((words,), as_json)
    if (command in _OF_ONE_TARGET and len(words) == 1) or (command == "refresh" and not words):
        return PlainCall(tuple(words), as_json)
    return None
