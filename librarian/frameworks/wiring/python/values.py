"""The values of the interpreter. Text is a template, with `${code}` for what is not known. A tuple is a list."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from tree_sitter import Node

from librarian.languages.patterns.anatomy import code, hole_for
from librarian.languages.syntax import line

Value = Any  # A str, bool, int, None, list or dict, or one of the classes here.
MISSING: Value = object()
MAX_TEXT = 2000
MAX_ITEMS = 10_000
_MAX_WRAPPERS = 20  # Round a view, and of classes above each other.
_MAX_ANCESTORS = 50


class Lazy:
    """A value that is computed when first needed, so that most of what a module imports is never read."""

    def __init__(self, compute: Callable[[], Value]) -> None:
        self._compute: Callable[[], Value] | None = compute
        self._value = MISSING

    def get(self) -> Value:
        """MISSING while it is being computed, as for `from . import views` in the package itself."""
        if compute := self._compute:
            self._compute = None
            self._value = compute()
        return self._value


def forced(value: Value) -> Value:
    return value.get() if isinstance(value, Lazy) else value


@dataclass(eq=False)
class Scope:
    """The names of a module, of a class, or of one call of a function."""

    path: str
    parent: "Scope | None" = None
    owner: "Definition | None" = None
    names: dict[str, Value] = field(default_factory=dict)
    stars: list[Lazy] = field(default_factory=list)  # Modules whose every name it imports.
    results: list[Value] = field(default_factory=list)


@dataclass(eq=False)
class Definition:
    """A function or class of the repository."""

    name: str
    node: Node
    scope: Scope  # Where it is written.
    decorators: Lazy  # Of a list of nodes, each with its value.
    bases: Lazy | None = None  # Only a class has these.
    body: Lazy | None = None  # Of a Scope.
    lineage: list[Value] | None = None

    @property
    def is_class(self) -> bool:
        return self.bases is not None

    @property
    def path(self) -> str:
        return self.scope.path

    def decorated_by(self) -> list[tuple[Node, Value]]:
        found = self.decorators.get()
        return found if isinstance(found, list) else []


@dataclass(eq=False)
class Thing:
    """What is not computed: a library's name, a member of an unknown value, or the result of calling either."""

    name: str
    path: str
    node: Node
    holder: Value = None  # What it is a member of, or was called on.
    origin: str = ""  # A library's name in full.
    is_call: bool = False
    arguments: list[Value] = field(default_factory=list)
    keywords: dict[str, Value] = field(default_factory=dict)
    of_class: Definition | None = None  # For an instance. Its arguments are those that reach the library's class.
    fields: dict[str, Value] = field(default_factory=dict)
    decorated: list[Value] = field(default_factory=list)

    def argument(self, position: int | None, *keywords: str, default: Value = None) -> Value:
        if position is not None and position < len(self.arguments):
            return self.arguments[position]
        return next((self.keywords[one] for one in keywords if one in self.keywords), default)

    def text(self, position: int | None, *keywords: str) -> str:
        found = self.argument(position, *keywords)
        return "" if found is None else as_text(found)

    @property
    def lines(self) -> tuple[int, int]:
        return line(self.node), self.node.end_point[0] + 1


@dataclass(eq=False)
class Bound:
    """A method with its object, or with no `function`, what `super()` gives in a method of `after`."""

    subject: Value
    function: Definition | None = None
    after: Definition | None = None


def as_text(value: Value, node: Node | None = None) -> str:
    if isinstance(value, str | int):
        return str(value)
    return hole_for(code(node or getattr(value, "node", None)))


def is_text(value: Value) -> bool:
    return isinstance(value, str) and "${" not in value


def is_class(value: Value) -> bool:
    return isinstance(value, Definition) and value.is_class


def is_function(value: Value) -> bool:
    return isinstance(value, Definition) and not value.is_class


def items(value: Value) -> list[Value]:
    """Those of a list. Any other value but None stands for itself."""
    return list(value) if isinstance(value, list | dict) else [] if value is None or value is MISSING else [value]


def truth(value: Value) -> bool | None:
    if isinstance(value, Thing) or value is MISSING or (isinstance(value, str) and "${" in value):
        return None
    return bool(value)


def lineage(value: Value, depth: int = 0) -> list[Value]:
    """A class, or an instance's, and then its ancestors in the order that Python tries them. A library's are Things."""
    value = value.of_class or value if isinstance(value, Thing) else value
    if not is_class(value):
        return [value] if isinstance(value, Thing) else []
    if value.lineage is None:
        value.lineage = [value]
        bases = items(value.bases.get())[:_MAX_ANCESTORS] if depth < _MAX_WRAPPERS else []
        above = [one for base in bases for one in lineage(base, depth + 1) if one is not value]
        value.lineage = [value, *reversed(dict.fromkeys(reversed(above)))][:_MAX_ANCESTORS]
    return list(value.lineage)


def kinds(value: Value) -> list[str]:
    """The names of the libraries' classes that it is made of."""
    return [one.name for one in lineage(value) if isinstance(one, Thing)]


def own_names(definition: Value) -> dict[str, Value]:
    body = definition.body.get() if is_class(definition) else None
    return body.names if isinstance(body, Scope) else {}


def class_member(value: Value, name: str, after: Definition | None = None) -> Value:
    classes = lineage(value)
    for one in classes[classes.index(after) + 1 :] if after in classes else classes:
        if (found := forced(own_names(one).get(name, MISSING))) is not MISSING:
            return found
    return MISSING


def wrappers(value: Value) -> Iterator[Thing]:
    """The calls round a view, as in `login_required(cache(60)(view))`, outermost first."""
    for _ in range(_MAX_WRAPPERS):
        if not isinstance(value, Thing) or not value.is_call or not value.arguments or value.name == "as_view":
            return
        if not isinstance(value.arguments[0], Thing | Definition | Bound):
            return
        yield value
        value = value.arguments[0]


def unwrapped(value: Value) -> Value:
    around = list(wrappers(value))
    inner = around[-1].arguments[0] if around else value
    return inner.function if isinstance(inner, Bound) else inner
