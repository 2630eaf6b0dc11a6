"""Interprets the small programs in which Rails and Laravel declare routes. No code of the repository is run.

A language's reader turns a file into the terms below. Every branch of a condition is taken, and whatever is not
understood is `Unknown`. A subclass of `Interpreter` gives the calls their meaning.
"""

from collections import ChainMap
from collections.abc import Iterable
from typing import Any, NamedTuple

from librarian.frameworks.wiring.lookup import Site
from librarian.languages.patterns.anatomy import hole_for

Term = Any  # A literal, or one of the tuples below.
Variables = ChainMap[str, Any]

MAX_NESTING = 100  # Of terms, and of the calls between them. Python's own stack allows little more.
MAX_STEPS = 500_000  # A thousand routes take about 30,000.
_MAX_ITEMS = 2000  # Of a list, and characters of a text.
FILE = "<file>"  # The variable that holds the path of the code being run.


class Symbol(str):
    __slots__ = ()


class Unknown(NamedTuple):
    code: str


class Get(NamedTuple):
    name: str


class Set(NamedTuple):
    name: str
    value: Term


class Text(NamedTuple):
    pieces: tuple[Term, ...]


class Steps(NamedTuple):
    """Statements or alternatives. Its value is the last that is known."""

    terms: tuple[Term, ...]


class Items(NamedTuple):
    """A list, a table or arguments, as keys and values. The key is None for a plain item, and `...` for a spread."""

    entries: tuple[tuple[Term, Term], ...]


class Function(NamedTuple):
    parameters: tuple[tuple[str, Term], ...]  # With their defaults.
    body: Term
    line: int
    end_line: int


class Call(NamedTuple):
    name: str
    holder: Term
    arguments: Items
    block: Term
    line: int
    end_line: int
    code: str


class Closure(NamedTuple):
    function: Function
    variables: Variables


class Called(NamedTuple):
    """A call, with the values of its parts."""

    name: str
    holder: Any
    given: list[Any]
    named: dict[Any, Any]
    block: Any
    site: Site
    variables: Variables

    def argument(self, position: int, name: str = "") -> Any:
        return self.given[position] if position < len(self.given) else self.named.get(name)


def as_text(value: Any) -> str:
    """A template, with `${code}` for what is not known."""
    if isinstance(value, str | int) and not isinstance(value, bool):
        return str(value)
    return hole_for(getattr(value, "code", "")) if value else ""


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def as_table(value: Any) -> dict[Any, Any]:
    return value if isinstance(value, dict) else {}


def texts(value: Any) -> list[str]:
    """The strings in a value, in a list, or in a list of lists."""
    lists = as_list(value)[:100]
    return [one for inner in lists for one in as_list(inner)[:100] if isinstance(one, str)]


def is_unknown(value: Any) -> bool:
    return isinstance(value, Unknown)


class Interpreter:
    def __init__(self) -> None:
        self._steps = self._depth = 0
        self._path = ""  # Of the latest call.
        self.unfinished: set[str] = set()  # The files in which a limit was reached.

    def call(self, called: Called) -> Any:
        raise NotImplementedError

    def missing(self, name: str, variables: Variables) -> Any:
        """The value of a name that nothing has set."""
        return Unknown(name)

    def spend(self, steps: int = 1) -> bool:
        """Whether there is any allowance left."""
        self._steps += steps
        if self._steps >= MAX_STEPS and self._path:
            self.unfinished.add(self._path)
        return self._steps < MAX_STEPS

    def run(self, program: Term, path: str, variables: Variables | None = None) -> Any:
        return self.value(program, ChainMap({FILE: path}, *(variables.maps if variables else ())))

    def invoke(self, closure: Any, given: Iterable[Any] = (), named: dict[Any, Any] | None = None) -> Any:
        if not isinstance(closure, Closure):
            return None
        variables, rest = closure.variables.new_child(), iter(given)
        for name, default in closure.function.parameters:
            variables[name] = next(rest, (named or {}).get(name.lstrip("$"), self.value(default, variables)))
        return self.value(closure.function.body, variables)

    def value(self, term: Term, variables: Variables) -> Any:
        if not self.spend() or self._depth > MAX_NESTING:
            self.unfinished.add(variables[FILE])
            return Unknown("")
        self._depth += 1
        found = self._value(term, variables)
        self._depth -= 1
        return found

    def _value(self, term: Term, variables: Variables) -> Any:
        match term:
            case Get(name):
                return variables[name] if name in variables else self.missing(name, variables)
            case Set(name, value):
                variables[name] = self.value(value, variables)
                return variables[name]
            case Text(pieces):
                values = [self.value(one, variables) for one in pieces]
                if values and all(isinstance(one, list) for one in values):  # Ruby's `+`.
                    return [item for one in values for item in one][:_MAX_ITEMS]
                return "".join(map(as_text, values))[:_MAX_ITEMS]
            case Steps(terms):
                values = [self.value(one, variables) for one in terms]
                known = [one for one in values if one is not None and not is_unknown(one)]
                return (known or values or [None])[-1]
            case Items():
                given, named = self._items(term, variables)
                return dict(enumerate(given)) | named if named else given
            case Function():
                return Closure(term, variables)
            case Call():
                holder, block = self.value(term.holder, variables), self.value(term.block, variables)
                given, named = self._items(term.arguments, variables)
                path = self._path = variables[FILE]
                site = Site(path, term.line, term.end_line, path, "route", "", term.name, "", term.code, False, {})
                return self.call(Called(term.name, holder, given, named, block, site, variables))
        return term

    def _items(self, items: Items, variables: Variables) -> tuple[list[Any], dict[Any, Any]]:
        given: list[Any] = []
        named: dict[Any, Any] = {}
        for key, term in items.entries[:_MAX_ITEMS]:
            value = self.value(term, variables)
            if isinstance(value, list | dict):  # A variable is one step to name, however much it holds.
                self.spend(sum(len(as_list(one)) for one in value))
            if key is ...:
                named |= as_table(value)
                given += [] if isinstance(value, dict) else as_list(value)
            elif key is None:
                given.append(value)
            else:
                name = self.value(key, variables)
                named[name if isinstance(name, str) else as_text(name)] = value
        return given[:_MAX_ITEMS], named
