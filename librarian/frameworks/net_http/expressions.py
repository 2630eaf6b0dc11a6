"""Evaluates the Go expressions that paths, handlers and routers are made of. All others are unknown."""

import re
from abc import ABC, abstractmethod
from collections import ChainMap

from tree_sitter import Node

from librarian.frameworks.net_http.objects import (
    Applied,
    Frame,
    Function,
    Object,
    Registration,
    Router,
    Struct,
    Unknown,
    flat,
    text_of,
)
from librarian.frameworks.net_http.program import Program
from librarian.frameworks.net_http.routers import Routers, framework_of, is_routing
from librarian.frameworks.wiring.lookup import Entity, Site
from librarian.languages.facts import FUNCTION_KINDS
from librarian.languages.patterns import anatomy
from librarian.languages.syntax import line, parts, text

MAX_STEPS = 1_000_000  # For a repository. One with 340 routes took 70,000.
MAX_DEPTH = 120  # Of expressions, statements and calls together, well within Python's own limit.
MAX_ITEMS = 1000
_LONGEST_PATH = 2000
_SAME = re.compile(r"(?:\w+\.)?(?:HandlerFunc|Handler|MiddlewareFunc|Wrap[FH]|WrapHandler|WrapMiddleware|string)")
_TRANSPARENT = ("variadic_argument", "type_assertion_expression")


def place_of(node: Node, frame: Frame, first: Node | None = None) -> Site:
    offset = str(node.end_byte)  # Tells apart the places on one line.
    return Site(
        frame.path, line(first or node), node.end_point[0] + 1, frame.owner, "routing", "", "", "", offset, False, {}
    )


class Expressions(ABC):
    def __init__(self, program: Program) -> None:
        self.program, self.routers = program, Routers(self.run)
        self.stored: dict[str, Object] = {}  # By the id of a package's variable, or of a field of whichever instance.
        self.closures: list[Function] = []
        self.tables: list[Struct] = []  # Those that describe a route.
        self._guessed: dict[Unknown, Router] = {}
        self.steps = self.depth = 0
        self.unfinished: set[str] = set()  # The files in which a limit was reached.

    def can_step(self, frame: Frame) -> bool:
        self.steps += 1
        if is_over := self.steps >= MAX_STEPS or self.depth >= MAX_DEPTH:
            self.unfinished.add(frame.path)
        return not is_over

    @abstractmethod
    def run(self, function: Function, given: list[Object]) -> Object | None: ...

    def value(self, node: Node, frame: Frame) -> Object:
        node, found = anatomy.bare(node), None
        if self.can_step(frame):
            self.depth += 1
            found = self._value(node, frame)
            self.depth -= 1
        return Unknown(anatomy.code(node), place_of(node, frame)) if found is None else found

    def _value(self, node: Node, frame: Frame) -> Object | None:
        inner = parts(node, 2)
        if anatomy.is_string(node):
            return anatomy.template(node)
        if node.type in ("true", "false"):
            return node.type == "true"
        if node.type == "identifier" and text(node) in frame.variables:
            return frame.variables[text(node)]
        if node.type == "identifier":
            return self._named(node, self.program.named(frame.path, node), None, frame)
        if node.type == "selector_expression" and len(inner) == 2:
            return self._member(node, self.value(inner[0], frame), inner[1], frame)
        if node.type == "func_literal":
            self.closures.append(Function("", place_of(node, frame), node=node, frame=frame))
            return self.closures[-1]
        if node.type == "call_expression" and len(inner) == 2:
            return self._call(node, inner[0], frame)
        if node.type in ("composite_literal", "literal_value"):
            return self._literal(node, frame)
        if node.type in _TRANSPARENT and inner:
            return self.value(inner[0], frame)
        values = [self.value(one, frame) for one in inner] if node.type.endswith("ary_expression") else []
        if anatomy.operator(node) == "+":
            return "".join(map(text_of, values))[:_LONGEST_PATH]
        return not values[0] if len(values) == 1 and isinstance(values[0], bool) else None

    def _member(self, node: Node, holder: Object, name: Node, frame: Frame) -> Object | None:
        if text(name) == "ServeHTTP" or (isinstance(holder, Router) and text(name) == "RouterGroup"):
            return holder
        if anatomy.code(node) == "http.DefaultServeMux":
            return self.routers.default(place_of(node, frame))
        known = holder.entity.signature if isinstance(holder, Unknown) and holder.entity else ""
        entity = self.program.named(frame.path, name, f"{anatomy.code(node)} {known}")
        if isinstance(holder, Applied) and entity and entity.kind == "field" and framework_of(entity.signature):
            holder = self.forced(holder)
        if isinstance(holder, Struct) and text(name) in holder.fields:
            return holder.fields[text(name)]
        return self._named(node, entity, holder, frame)

    def _named(self, node: Node, entity: Entity | None, holder: Object | None, frame: Frame) -> Object:
        code, place = anatomy.code(node), place_of(node, frame)
        if entity and entity.kind in FUNCTION_KINDS:
            return Function(code, place, entity, holder)
        if entity and entity.id not in self.stored:
            self.stored[entity.id] = Unknown(code, place)  # For one that is made from itself.
            self.stored[entity.id] = self._initial(entity, place)
        found = self.stored[entity.id] if entity else None
        return Unknown(code, place, entity, holder) if found is None or type(found) is Unknown else found

    def _initial(self, entity: Entity, place: Site) -> Object:
        entry = self.program.definition(entity) if entity.kind in ("variable", "constant") else None
        names = [text(one) for one in entry.children_by_field_name("name") if one.is_named] if entry else []
        for name, node in zip(names, parts(entry.child_by_field_name("value")) if entry else (), strict=False):
            if name == entity.name:
                return self.value(node, Frame(entity.path, entity.id, ChainMap(), []))
        framework = "" if "func(" in entity.signature else framework_of(entity.signature)
        return Router(framework, place, is_declared=True) if framework else Unknown("", place)

    def store(self, id: str, value: Object) -> None:
        held = self.stored.get(id)
        if isinstance(held, Router) and held.is_declared and isinstance(value, Router) and value is not held:
            held.parents.append(Registration(value, value.place, None, is_prefix=True))
        self.stored[id] = value

    def _literal(self, node: Node, frame: Frame) -> Object:
        written = node.child_by_field_name("type")
        items = parts(node.child_by_field_name("body") or node, MAX_ITEMS)
        if framework := framework_of(text(written)):
            return Router(framework, place_of(node, frame))
        name = written.child_by_field_name("name") or written if written else None
        entity = self.program.named(frame.path, name) if name else None
        if not any(one.type == "keyed_element" for one in items) and not (entity and entity.kind == "struct"):
            values = [self.value(one, frame) for one in items]
            return self._rows(written, values, frame)
        struct = Struct(text(written)[: anatomy.MAX_CODE], place_of(node, frame), entity)
        declared = self._fields(entity)
        for index, item in enumerate(items):
            sides = parts(item) if item.type == "keyed_element" else [item]
            key = text(sides[0]).strip('"') if sides[1:] else "".join(declared[index : index + 1])
            struct.fields[key] = self.value(sides[-1], frame)
            if entity and not isinstance(struct.fields[key], str | bool):
                self.store(f"{entity.id}.{key}", struct.fields[key])
        if struct.code.endswith("http.Server") and "Handler" in struct.fields:
            self.routers.serve(struct.fields["Handler"], struct.place)
        elif struct.fields.keys() & {"Path", "Pattern"} and struct.fields.keys() & {"Handler", "HandlerFunc"}:
            self.tables.append(struct)
        return struct

    def _fields(self, type: Entity | None) -> list[str]:
        return [one.name for one in self.program.lookup.members(type.id) if one.kind == "field"] if type else []

    def _rows(self, written: Node | None, values: list[Object], frame: Frame) -> list[Object]:
        """In `[]route{{"GET", "/a", a}}`, each row is a struct without its type or its keys."""
        element = written.child_by_field_name("element") if written else None
        if element is None:
            return values
        entity = self.program.named(frame.path, anatomy.bare(element))
        declarations = parts(next(iter(parts(element)), None)) if element.type == "struct_type" else []
        names = [text(name) for one in declarations for name in one.children_by_field_name("name")]
        names, place = names or self._fields(entity), place_of(element, frame)
        return [
            Struct("", place, entity, None, dict(zip(names, one, strict=False))) if isinstance(one, list) else one
            for one in values
        ]

    def _call(self, node: Node, called: Node, frame: Frame) -> Object | None:
        callee = self.value(called, frame)
        given = [self.value(one, frame) for one in parts(node.child_by_field_name("arguments"), MAX_ITEMS)]
        word = called.child_by_field_name("field") or called
        place = place_of(node, frame, word)
        applied = Applied(
            anatomy.code(node), place, callee.entity if isinstance(callee, Unknown) else None, callee, given
        )
        if isinstance(callee, Function):
            count, result = len(self.routers.registrations), self._follow(callee, applied)
            if count == len(self.routers.registrations):
                self.routers.helper(text(word), given, place)
            return result
        if not isinstance(callee, Unknown):
            return None
        if isinstance(callee.holder, Registration):
            return self.routers.refine(callee.holder, text(word), given)
        if router := self._router(callee, text(word), given):
            found = self.routers.method(router, text(word), given, place)
        else:
            found = _built_in(callee.code, given) or self.routers.function(callee.code, given, place)
        return found or applied

    def _router(self, callee: Unknown, word: str, given: list[Object]) -> Router | None:
        """The one that a method is called on. A value of unknown type is one if it is used as only routers are."""
        holder = callee.holder
        embedded = holder.fields.values() if isinstance(holder, Struct) else ()
        if router := next((one for one in (holder, *embedded) if isinstance(one, Router)), None):
            return router
        if not isinstance(holder, Unknown) or holder.code == "http" or not given:
            return None
        if holder not in self._guessed and is_routing(word, given):
            self._guessed[holder] = Router(self.program.frameworks.get(holder.place.path, "net/http"), callee.place)
        return self._guessed.get(holder)

    def _follow(self, callee: Function, applied: Applied) -> Object:
        entity = callee.entity
        is_given_router = any(isinstance(one, Router) for one in applied.arguments)
        if entity and not (is_given_router or entity.id in self.program.setup or framework_of(entity.signature)):
            return applied
        result = self.forced(applied)
        # A closure is known by the function that makes it.
        is_nameless = isinstance(result, Function) and not result.entity and not framework_of(_header(result))
        return applied if is_nameless or type(result) is Unknown else result

    def forced(self, applied: Applied) -> Object:
        """What a call returns."""
        if applied.result is None:
            applied.result = Unknown(applied.code, applied.place)
            if isinstance(applied.holder, Function):
                applied.result = self.run(applied.holder, applied.arguments) or applied.result
        return applied.result


def _header(closure: Function) -> str:
    return text(closure.node.child_by_field_name("parameters")) if closure.node else ""


def _built_in(name: str, given: list[Object]) -> Object | None:
    if not given:
        return None
    if name == "append":
        return [one for one in flat(given) if not (type(one) is Unknown and one is given[0])][:MAX_ITEMS]
    if name in ("path.Join", "filepath.Join"):
        return "/".join(filter(None, map(text_of, flat(given))))[:_LONGEST_PATH]
    if name == "fmt.Sprintf" and isinstance(given[0], str):
        rest = map(text_of, given[1:])
        return re.sub(r"%[sdv]", lambda _: next(rest, "${}"), given[0])[:_LONGEST_PATH]
    is_trim = name.startswith("strings.Trim")
    return given[0] if is_trim or (len(given) == 1 and _SAME.fullmatch(name)) else None
