"""Turns what the interpreter recorded into routes: routers within routers, middleware and handlers."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from tree_sitter import Node

from librarian.frameworks.wiring.guards import Guards
from librarian.frameworks.wiring.layer import Layer
from librarian.frameworks.wiring.limits import MAX_DEPTH, MAX_MOUNTINGS
from librarian.frameworks.wiring.lookup import Site
from librarian.frameworks.wiring.python.program import Program
from librarian.frameworks.wiring.python.values import (
    Bound,
    Definition,
    Thing,
    Value,
    forced,
    kinds,
    lineage,
    own_names,
    unwrapped,
    wrappers,
)
from librarian.frameworks.wiring.routes import Route, joined
from librarian.languages.patterns.anatomy import code
from librarian.languages.syntax import line, text

METHODS = ("get", "post", "put", "patch", "delete", "head", "options")
# They change what a function is, and do nothing to a request.
_NO_MIDDLEWARE = {*METHODS, "route", "api_route", "websocket", "staticmethod", "classmethod", "wraps", "partial"}
_NO_MIDDLEWARE |= {"action", "api_view", "extend_schema", "extend_schema_view", "swagger_auto_schema", "doc", "param"}
_NO_MIDDLEWARE |= {"before_request", "before_app_request", "middleware", "method_decorator"}
_ABOUT_STRANGERS = re.compile(
    r"\b(?:if|or|and) not [\w.]{0,60}(?:auth|logged|token|user|key|staff|admin|perm|credential)|is_anonymous"
    r"|(?:user|token|key|auth)\w{0,20} (?:is None|!=|not in)|not in (?:request\.)?session"
    r"|compare_digest|login_required",
    re.I,
)


class Mount(NamedTuple):
    parent: Thing
    call: Thing
    prefix: str = ""
    layers: tuple[Layer, ...] = ()
    replaces: bool = False  # Its prefix takes the place of the router's own.


class Way(NamedTuple):
    """From an application down to a router. Each is outermost first."""

    prefixes: tuple[str, ...] = ()
    layers: tuple[Layer, ...] = ()
    things: tuple[Thing, ...] = ()  # The routers, and the calls that mount them.


class Served(NamedTuple):
    method: str
    handler: Definition | None  # None for a library's.
    layers: tuple[Layer, ...] = ()
    view: Definition | None = None  # The class whose hooks run too.


class Routers:
    def __init__(self, prefix_of: Callable[[Thing], str]) -> None:
        self._prefix_of = prefix_of
        self.mounts: dict[Thing, list[Mount]] = defaultdict(list)
        self.layers: dict[Thing, list[Layer]] = defaultdict(list)

    def ways(self, router: Thing) -> list[Way]:
        return list(islice(self._walk(router, (), False), MAX_MOUNTINGS))

    def _walk(self, router: Thing, seen: tuple[Thing, ...], is_last: bool) -> Iterator[Way]:
        own, layers = self._prefix_of(router), self.layers.get(router, ())
        mounts = [one for one in self.mounts.get(router, ()) if one.parent is not router and one.parent not in seen]
        if not mounts or is_last:
            yield Way((own,), tuple(layers), (router,))
            return
        for mount in mounts:
            for outer in self._walk(mount.parent, (*seen, router), len(seen) >= MAX_DEPTH):
                prefixes = (*outer.prefixes, mount.prefix, "" if mount.replaces else own)
                yield Way(prefixes, (*outer.layers, *mount.layers, *layers), (*outer.things, mount.call, router))


def layer(program: Program, value: Value, path: str, node: Node, written: str = "") -> Layer:
    """For a decorator, a dependency or a class that `node` names."""
    found = definition_of(value)
    site = Site(path, line(node), node.end_point[0] + 1, path, "wiring", "", "", "", code(node), False, {})
    return Layer(
        site, written or getattr(found or value, "name", "") or code(node), program.id_of(found) if found else ""
    )


def layers(program: Program, values: Iterable[Value]) -> tuple[Layer, ...]:
    """For functions, classes and libraries' names that are listed somewhere."""
    named = (one.function if isinstance(one, Bound) else one for one in values)
    return tuple(layer(program, one, one.path, one.node) for one in named if isinstance(one, Thing | Definition))


def hooks(program: Program, functions: list[Value], is_general: bool) -> list[Layer]:
    """For functions that are registered to run before each request, each with its own decorators."""
    own = [one for one in map(unwrapped, functions) if isinstance(one, Definition)]
    found = [general(program, one) for one in own]
    found = found if is_general else [one._replace(is_guard=None) for one in found]
    return [*found, *(each for one in own for each in decorators(program, one))]


def general(program: Program, value: Value, written: str = "") -> Layer:
    """For code that sees every request. Much of it refuses a few, but it guards only if it turns strangers away."""
    found = value.of_class or value if isinstance(value, Thing) else value
    made = layer(program, found, found.path, found.node, written)
    if not isinstance(found, Definition):
        return made
    is_possible = _ABOUT_STRANGERS.search(text(found.node)) or any("LoginRequired" in one for one in kinds(found))
    return made._replace(
        written=written or found.name, id=program.id_of(found), is_guard=None if is_possible else False
    )


def definition_of(value: Value) -> Definition | None:
    """A function or class, an instance's class, or the factory that made a closure."""
    found = value.function if isinstance(value, Bound) else value.of_class if isinstance(value, Thing) else value
    if not isinstance(found, Definition):
        return None
    while found.scope.owner and not found.scope.owner.is_class and found.scope.path == found.scope.owner.path:
        found = found.scope.owner
    return found


def decorators(program: Program, definition: Definition) -> tuple[Layer, ...]:
    found: list[Layer] = []
    for node, value in definition.decorated_by():
        word = code(node.child_by_field_name("function") or node).rpartition(".")[2]
        if word not in _NO_MIDDLEWARE:
            found.append(layer(program, value, definition.path, node, word))
    return tuple(found)


def wrapped_in(program: Program, view: Value) -> tuple[Layer, ...]:
    return layers(program, (one for one in wrappers(view) if one.name not in _NO_MIDDLEWARE))


def own_method(definition: Value, name: str) -> Definition | None:
    found = own_names(definition).get(name)
    return found if isinstance(found, Definition) else None


def methods_of(view: Value) -> dict[str, Definition]:
    """The functions of a class and of its ancestors in the repository, by name."""
    members = {name: one for each in reversed(lineage(view)) for name, one in own_names(each).items()}
    found = {name: forced(one) if name in METHODS else one for name, one in members.items()}  # As in `post = get`.
    return {name: one for name, one in found.items() if isinstance(one, Definition) and not one.is_class}


def route(program: Program, guards: Guards, framework: str, call: Thing, way: Way, served: Served, name: str) -> Route:
    """`way` ends with the route's own path."""
    url, handler = joined(list(way.prefixes)), program.id_of(served.handler) if served.handler else None
    middleware, checks, runs = guards.of(handler, [*way.layers, *served.layers], url)
    places = list(dict.fromkeys((one.path, one.lines[0]) for one in way.things if one.is_call))
    runs = tuple(dict.fromkeys([*runs, *([program.id_of(served.view)] if served.view else [])]))
    is_inline = not served.handler or not served.handler.name
    declared = (call.path, *call.lines, framework, is_inline)
    return Route(served.method, url, handler or call.path, *declared, middleware, checks, places, name, runs)


def reached_first(found: list[tuple[bool, Route]]) -> list[Route]:
    """Each comes with whether it was followed up to an application. If one was, its other guesses are dropped."""
    reached = {(one.path, one.line) for is_reached, one in found if is_reached}
    above = "/${prefix}" if reached else ""  # Where there is an application, it mounts the rest in some way unseen.
    lost = (one for is_reached, one in found if not is_reached and (one.path, one.line) not in reached)
    return [*(one for is_reached, one in found if is_reached), *(one._replace(url=above + one.url) for one in lost)]
