"""The abstract values that an expression can evaluate to. None means unknown."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from librarian.features.code.resolution.project import Symbol
from librarian.languages.expressions import Expr

MAX_OPTIONS = 6  # Of a union. A value that may be anything says nothing.


class Instance(NamedTuple):
    """An object of one of the project's types."""

    symbol: Symbol
    arguments: tuple["Value", ...] = ()
    exact: bool = False  # It was constructed here, so it is of no subtype.


class Named(NamedTuple):
    """Definitions themselves: a type, a variable, or the overloads of a function."""

    symbols: tuple[Symbol, ...]
    receiver: "Instance | Outside | None" = None
    extended: tuple["Value", ...] = ()  # The object that its extension functions are called on, if they are.


class Module(NamedTuple):
    """A file, a namespace inside one file, or a namespace that files share."""

    path: str | None
    container: str | None = None
    namespace: str | None = None


class Outside(NamedTuple):
    """Something of the language or of a library. With no name, it is whatever an outside function returned."""

    name: str
    arguments: tuple["Value", ...] = ()
    method: str = ""  # Set when this is a member of the outside thing.


class Written(NamedTuple):
    """A function type, record or tuple, whose parts are evaluated when they are asked for."""

    expr: Expr
    path: str
    bindings: "Bindings"


class Options(NamedTuple):
    values: tuple["Value", ...]


Value: TypeAlias = Instance | Named | Module | Outside | Written | Options | None
Bindings: TypeAlias = tuple[tuple[str, Value], ...]  # Type parameters, and the receiver.

OPAQUE = Outside("")


def options_of(value: Value) -> tuple[Value, ...]:
    return value.values if isinstance(value, Options) else () if value is None else (value,)


def pointee(value: Value) -> Value:
    """What a pointer to an object points at: see `expressions.pointer`."""
    return value.arguments[0] if isinstance(value, Outside) and value.arguments and value.name.endswith("*") else None


def any_of(values: Iterable[Value]) -> Value:
    found = tuple(dict.fromkeys(option for value in values for option in options_of(value)))
    return found[0] if len(found) == 1 else Options(found) if 0 < len(found) <= MAX_OPTIONS else None
