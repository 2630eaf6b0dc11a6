"""The interpreter's values. A `str` is a template, with `${code}` for each part that is not known."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice, product
from typing import NamedTuple, TypeGuard, Union

from librarian.frameworks.javascript.forms import Form, Function, Member
from librarian.frameworks.wiring.lookup import HOLE
from librarian.languages.patterns.anatomy import hole_for

Value = Union[str, bool, None, "Thing", "Either", list["Value"]]
OPEN = "\0"  # Marks a hole that a caller would fill.
MAX_OPTIONS = 12
MAX_ITEMS = 1000
_LONGEST_TEXT = 2000
_MAX_NESTING = 4  # Of lists in lists.


class Either(NamedTuple):
    options: tuple[Value, ...]


class Place(NamedTuple):
    path: str
    line: int
    end_line: int


class Call(NamedTuple):
    place: Place
    code: str
    name: str  # The last name of what is called, as written.
    holder: Value
    arguments: list[Value]
    written: list[str]  # The code of each argument that is a name or a call.
    receiver: str  # The code of the holder.
    callee: str = ""  # The code of what is called.

    def argument(self, position: int) -> Value:
        return self.arguments[position] if position < len(self.arguments) else None


@dataclass(eq=False, slots=True)
class Thing:
    """An object. One that the repository does not make has whatever member is asked of it."""

    code: str = ""
    origin: str = ""  # As `express.Router()`: a package or a global, then members and calls.
    fields: dict[str, "Value | Lazy"] = field(default_factory=dict)
    bases: list["Value | Lazy"] = field(default_factory=list)  # Asked for the members that it lacks.
    holder: Union["Thing", None] = None  # Of which it is a member, or the call of which gave it.
    made: Call | None = None  # The outermost call that gave it.
    is_known: bool = False
    is_open: bool = False  # It comes from a parameter of the function that is being explored.
    decorators: list[Value] = field(default_factory=list)  # Of the parameter that it was injected into.
    of: Union["Class", None] = None


@dataclass(eq=False, slots=True)
class Scope:
    path: str
    parent: Union["Scope", None] = None
    names: dict[str, "Value | Lazy"] = field(default_factory=dict)

    @property
    def is_top(self) -> bool:
        """Whether it is the top level of a file, which is inside the scope that holds `module`."""
        return not (self.parent and self.parent.parent)

    def holding(self, name: str) -> "Scope":
        """The innermost that declares a name, or else the file's."""
        scope = self
        while name not in scope.names and scope.parent:
            scope = scope.parent
        return scope


@dataclass(eq=False, slots=True, kw_only=True)
class Closure(Thing):
    function: Function
    scope: Scope
    this: Value = None
    stack: tuple[Place, ...] = ()  # The calls that were under way when it was made.
    returned: "Closure | None" = None  # Itself, as the function that `made` calls got it from a call of its own.

    @property
    def place(self) -> Place:
        return Place(self.scope.path, self.function.line, self.function.end_line)


@dataclass(eq=False, slots=True, kw_only=True)
class Class(Thing):
    members: tuple[Member, ...]
    written_decorators: tuple[Form, ...]
    scope: Scope
    base: "Lazy"
    line: int


@dataclass(eq=False, slots=True)
class Lazy:
    """An import or an injected object, which costs nothing until it is used."""

    make: Callable[[], Value] | None
    value: Value = None
    module: tuple[str, str] | None = None  # For `export * from`: the file that says so, and what it names.


def forced(held: Value | Lazy) -> Value:
    if not isinstance(held, Lazy):
        return held
    if make := held.make:
        held.make, held.value = None, Thing()  # What a cycle finds.
        held.value = make()
    return held.value


def options(value: Value) -> tuple[Value, ...]:
    return value.options if isinstance(value, Either) else (value,)


def either(values: Iterable[Value]) -> Value:
    if isinstance(values, list) and len(values) == 1 and not isinstance(values[0], Either):
        only: Value = values[0]
        return only
    found = {one if isinstance(one, str) else id(one): one for value in values for one in options(value)}
    return Either(tuple(islice(found.values(), MAX_OPTIONS))) if len(found) > 1 else next(iter(found.values()), None)


def is_record(value: Value) -> TypeGuard[Thing]:
    """Whether it is an object literal, or what a module exports."""
    return type(value) is Thing and value.is_known and not value.made


def is_literal(value: Value) -> bool:
    return value is None or (isinstance(value, str | bool) and "${" not in str(value))


def things(value: Value) -> list[Thing]:
    return [one for one in items(value) if isinstance(one, Thing)]


def items(value: Value) -> list[Value]:
    """Each option, with lists flattened."""
    found = [*options(value)]
    for _ in range(_MAX_NESTING):
        inner = (each for one in found for item in (one if isinstance(one, list) else [one]) for each in options(item))
        found = [*islice(inner, MAX_ITEMS)]
    return [one for one in found if one is not None and not isinstance(one, list)]


def truth(value: Value) -> bool | None:
    """None where it is not known."""
    if isinstance(value, Either):
        found = {truth(one) for one in value.options}
        return found.pop() if len(found) == 1 else None
    if isinstance(value, Thing):
        return value.is_known or None
    if isinstance(value, str) and value:
        return value != "0" if HOLE.sub("", value) else None
    return isinstance(value, list) or bool(value)


def texts(value: Value) -> list[str]:
    return list(dict.fromkeys(map(_text, options(value))))


def _text(value: Value) -> str:
    if isinstance(value, Thing):
        return hole_for(OPEN * value.is_open + value.code)
    return value if isinstance(value, str) else "${}"


def joined(pieces: Iterable[Value]) -> Value:
    found = [""]
    for piece in pieces:
        found = [(one + two)[:_LONGEST_TEXT] for one, two in islice(product(found, texts(piece)), MAX_OPTIONS)]
    return either(found)


def settled(value: Value) -> list[str]:
    """The texts of a path, or of a list of them. Where it is a setting with a default, the default."""
    found = []
    for item in value if isinstance(value, list) else [value]:
        each = [text.replace(OPEN, "") for one in items(item) for text in texts(one)]
        found += [text for text in each if "${" not in text] or each
    return list(dict.fromkeys(found))


def chain(thing: Thing | None) -> Iterator[Thing]:
    """It, and then what it was reached from."""
    while thing:
        yield thing
        thing = thing.holder
