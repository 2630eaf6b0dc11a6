"""The commonest command lines, which have nothing to convert or check.

Typer loads pydantic to read any, and the two are a third of a query's time.
"""

from collections.abc import Callable
from functools import partial
from importlib import import_module

# The module of each command's function, and how many arguments it takes. `hits` and `call_lists` do not load Typer.
COMMANDS = {
    "search": ("hits", None),
    "callers": ("call_lists", 1),
    "callees": ("graph", 1),
    "references": ("graph", 1),
    "show": ("finding", 1),
    "refresh": ("building", 0),
}


def plain_call(command: str, arguments: list[str]) -> Callable[[], object] | None:
    """None for anything else: an option other than --json, a wrong number of arguments, or another command."""
    words = [word for word in arguments if word != "--json"]
    if command not in COMMANDS or any(word.startswith("-") and word != "-" for word in words):
        return None
    module, count = COMMANDS[command]
    if not (words if count is None else len(words) == count):
        return None
    function = getattr(import_module(f"{__package__}.{module}"), command)
    return partial(function, *([words] if count is None else words), as_json=len(words) < len(arguments))
