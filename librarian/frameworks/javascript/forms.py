"""Lowered JavaScript: plain tuples, which can be cached. `interpreter.py` gives their meaning."""

from typing import Any, NamedTuple

Form = tuple[Any, ...]  # An operator, then its operands.
NOTHING: Form = ("constant", None)
UNKNOWN: Form = ("effects", "")


class Parameter(NamedTuple):
    pattern: Form
    type: Form | None
    decorators: tuple[Form, ...]
    is_field: bool


class Function(NamedTuple):
    parameters: tuple[Parameter, ...]
    body: Form
    line: int
    end_line: int
    is_arrow: bool


class Member(NamedTuple):
    name: str
    value: Form  # A `function` for a method, and `typed` for a field with only a type.
    decorators: tuple[Form, ...]
    kind: str  # method, getter, field or static


def relined(form: Any, lines: tuple[int, ...]) -> Any:
    """A component's code does not have the lines of its file. The only numbers in a form are lines."""
    if isinstance(form, tuple):
        return tuple.__new__(type(form), [relined(one, lines) for one in form])
    return lines[min(form, len(lines)) - 1] if type(form) is int else form


def written_as(form: Form) -> str:
    """The code of a name, a member or a call. Empty for anything else."""
    if form[0] == "member" and form[2][0] == "constant":
        return f"{written_as(form[1])}.{form[2][1]}".removeprefix(".")
    return str(form[1] if form[0] == "name" else form[-1] if form[0] == "call" else "")
