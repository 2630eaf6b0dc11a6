"""Digests of a script's top level and of each of its functions, which do not change when the code only moves."""

import re
from collections import defaultdict
from itertools import count
from typing import Any, NamedTuple

from librarian.digest import digest
from librarian.frameworks.javascript.forms import Form, Function
from librarian.frameworks.javascript.lowering import lower

_COMMON_JS = re.compile(r"\b(?:exports|module|namespace)\b|\bexport\s*=")


class Versions(NamedTuple):
    whole: str = ""  # With its lines.
    top: str = ""  # Without the insides of its functions.
    exports: tuple[str, ...] | None = None  # None if only running it can tell.
    functions: tuple[tuple[int, int, str], ...] = ()  # The first line, last line and digest of each outermost one.


def versions_of(language: str, text: str) -> Versions:
    """Lines are numbered in order of appearance, as the interpreter asks only whether two are the same."""
    functions: list[Function] = []
    top = _flat(form := lower(language, text), functions)
    names = tuple(sorted(_exported(form)))
    exports = None if "*" in names or _COMMON_JS.search(text) else names
    digests = tuple((one.line, one.end_line, _flat(tuple(one), None)) for one in functions)
    return Versions(digest(text), top, exports, digests)


def _exported(form: Form) -> set[str]:
    pending = [form]
    for one in pending:
        pending += [each for each in one if isinstance(each, tuple) and not isinstance(each, Function)]
    return {one[1] for one in pending if len(one) == 3 and one[0] == "export" and isinstance(one[1], str)}


def _flat(form: Any, functions: list[Function] | None) -> str:
    """A digest. With `functions`, those are put there and only their lines are digested."""
    numbers: dict[int, int] = defaultdict(count().__next__)
    found: list[object] = []
    pending = [form]
    while pending:
        one = pending.pop()
        if isinstance(one, Function) and functions is not None:
            functions.append(one)
            pending += [one.line, one.end_line]
        elif isinstance(one, tuple):
            found.append((len(one),))
            pending += one
        else:
            found.append(numbers[one] if type(one) is int else one)
    return digest(repr(found))
