"""Runs the commonest queries without Typer and pydantic, which take longer to load than such a query takes to answer.

It takes only command lines that are plainly right. Any other goes to Typer, which alone gives help and errors.
"""

import inspect
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

_RENDERERS = {
    "callers": "code.text:write_callers",
    "callees": "code.text:write_callees",
    "references": "code.text:write_references",
    "history": "history.text:write_commits",
    "search": "search.text:write_hits",
    "show": "show.text:write_definitions",
}
_FLAGS, _WITH_VALUE = ("--json", "--no-refresh"), ("--repo", "--path", "--limit")
_LIMIT_DIGITS = 7  # Such a number is below `arguments.MOST`.


def shortcut(arguments: list[str]) -> Callable[[], object] | None:
    name, words, rest = arguments[0], list[str](), iter(arguments[1:])
    options: dict[str, Any] = {}
    for word in rest:
        if word in _FLAGS:
            options[word[2:]] = True
        elif word in _WITH_VALUE and (value := next(rest, "")) and not value.startswith("-"):
            options[word[2:]] = value
        elif word.startswith("-"):
            return None
        else:
            words.append(word)
    if limit := options.get("limit"):
        if not (limit.isascii() and limit.isdigit() and len(limit) <= _LIMIT_DIGITS and int(limit)):
            return None
        options["limit"] = int(limit)
    is_whole = len(words) == 1 or (words and name == "search")
    return (lambda: _run(name, " ".join(words), options)) if name in _RENDERERS and is_whole else None


def _run(name: str, text: str, options: dict[str, Any]) -> None:
    from librarian.api.admin import Admin
    from librarian.cli.opening import opened
    from librarian.cli.output import emit

    unchecked, as_json = inspect.unwrap(getattr(Admin, name)), options.pop("json", False)
    with opened(options.pop("repo", None), options.pop("no-refresh", False)) as repository:
        emit(unchecked(repository, text, **options), as_json, resolve_name(f"librarian.features.{_RENDERERS[name]}"))
