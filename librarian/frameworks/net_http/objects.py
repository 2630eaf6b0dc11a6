"""The values that Go code which sets up a server works with. A `str` is a template, and a `list` a slice."""

from collections import ChainMap
from dataclasses import dataclass, field
from typing import NamedTuple, Union

from tree_sitter import Node

from librarian.frameworks.wiring.lookup import Entity, Site
from librarian.languages.patterns.anatomy import hole_for

Object = Union[str, bool, list["Object"], "Unknown", "Function", "Applied", "Struct", "Router", "Registration"]
Variables = ChainMap[str, Object]


class Frame(NamedTuple):
    path: str
    owner: str
    variables: Variables
    results: list[Object]


@dataclass(eq=False)
class Unknown:
    code: str
    place: Site
    entity: Entity | None = None
    holder: Object | None = None


@dataclass(eq=False)
class Function(Unknown):
    """One with a name has an `entity`, and a closure has a `node` and a `frame`."""

    node: Node | None = None
    frame: Frame | None = None
    has_run: bool = False


@dataclass(eq=False)
class Applied(Unknown):
    """A call that was not followed, or that gave nothing known. Its `holder` is what was called."""

    arguments: list[Object] = field(default_factory=list)
    result: Object | None = None

    @property
    def name(self) -> str:
        return code_of(self.holder).rpartition(".")[2]


@dataclass(eq=False)
class Struct(Unknown):
    """A struct, whose `entity` is its type, or a map."""

    fields: dict[str, Object] = field(default_factory=dict)


@dataclass(eq=False)
class Router:
    framework: str
    place: Site
    middleware: list[tuple[str, Object]] = field(default_factory=list)  # Each with the prefix that it is for.
    parents: list["Registration"] = field(default_factory=list)
    base: str = ""  # For a group whose caller is not known, the hole that stands for its prefix.
    is_declared: bool = False  # It stands for a field or a variable that has not been assigned yet.


@dataclass(eq=False)
class Registration:
    """A route, a group or a mount. Which of them is known once its handler is unwrapped."""

    router: Router
    place: Site
    before: int | None  # How much of the router's middleware it has. None for all.
    path: str = ""
    methods: list[str] = field(default_factory=list)
    middleware: list[Object] = field(default_factory=list)
    handler: Object | None = None
    is_prefix: bool = False  # A router under it does not repeat its path.
    stripped: str = ""  # By `http.StripPrefix`.


def code_of(value: Object | None) -> str:
    return value.code if isinstance(value, Unknown) else ""


def text_of(value: Object) -> str:
    if isinstance(value, Unknown) and value.code.startswith(("http.Method", "fiber.Method")):
        return value.code.partition("Method")[2].upper()
    return value if isinstance(value, str) else hole_for(code_of(value))


def flat(values: list[Object]) -> list[Object]:
    return [item for one in values for item in (one if isinstance(one, list) else [one])]
