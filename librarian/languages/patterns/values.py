"""Values as they are written in one file, with its local variables replaced by what they hold.

`frameworks/wiring/strings.py` evaluates them across files. A plain `str` is literal text.
"""

from typing import NamedTuple, Union

Value = Union[str, "Joined", "Name", "Parameter", "Call", "Choice", "Record", "Listed", "Each", "Unknown"]
MatchKey = tuple[int, str, str, str]  # A match's line, kind, name and code.


class Joined(NamedTuple):
    pieces: tuple[Value, ...]


class Name(NamedTuple):
    """A name that is not a local variable, or a member of `holder`."""

    name: str
    holder: Value | None
    line: int
    code: str


class Parameter(NamedTuple):
    function: str  # Its key, or that of the definition that holds it.
    position: int  # Among the arguments of a call, so not counting `self`.
    code: str
    default: Value | None


class Call(NamedTuple):
    name: str
    holder: Value | None
    positional: tuple[Value, ...]
    keywords: dict[str, Value]  # With the keys of an object that is given as an argument.
    line: int  # Of the name.
    end_line: int
    owner: str | None
    code: str


class Choice(NamedTuple):
    """The branches of a condition, or the items that a loop's variable takes."""

    options: tuple[Value, ...]


class Record(NamedTuple):
    fields: dict[str, Value]
    spread: tuple[Value, ...]  # Other records whose fields it has too.
    line: int
    code: str


class Listed(NamedTuple):
    items: tuple[Value, ...]
    code: str


class Each(NamedTuple):
    """A loop's variable, or a list that is spread."""

    of: Value
    code: str


class Unknown(NamedTuple):
    code: str


class Written(NamedTuple):
    calls: tuple[Call, ...]
    values: dict[str, Value]  # What each variable and field holds, by its key.
    results: dict[str, Value]  # What each function returns.
    parts: dict[MatchKey, dict[str, list[Value]]]


NOTHING_WRITTEN = Written((), {}, {}, {})
