"""Runs the Go functions that set up routes, taking every branch that may be taken, once."""

import re
from collections import ChainMap
from itertools import islice
from typing import cast

from tree_sitter import Node

from librarian.frameworks.net_http.expressions import Expressions, place_of
from librarian.frameworks.net_http.objects import (
    Applied,
    Frame,
    Function,
    Object,
    Router,
    Struct,
    Unknown,
    Variables,
    code_of,
    text_of,
)
from librarian.frameworks.net_http.program import Program
from librarian.frameworks.net_http.routers import framework_of
from librarian.frameworks.wiring.lookup import Entity, Site
from librarian.languages.facts import FUNCTION_KINDS
from librarian.languages.patterns.anatomy import hole_for
from librarian.languages.syntax import parts, text

_SCOPES = ("block", "expression_switch_statement", "type_switch_statement", "select_statement", "for_statement")
_CASES = ("expression_case", "default_case", "type_case", "communication_case")
_SEQUENCES = ("statement_list", "var_declaration", "const_declaration", "var_spec_list", "labeled_statement")
_ASSIGNMENTS = ("short_var_declaration", "assignment_statement", "var_spec", "const_spec")
_TABLE = re.compile("route|handler|controller|endpoint", re.I)
_MAX_WRAPPED = 100


class Interpreter(Expressions):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._ran: set[str] = set()
        self._running: list[Node] = []
        self.returned: list[tuple[Object, Site]] = []  # By functions whose callers are not known.

    def run_all(self) -> None:
        for entity in self.program.callers_first():
            if entity.id not in self._ran:
                self._start(entity)
                self._run_closures(with_routers=False)
        self._run_closures(with_routers=True)

    def _start(self, entity: Entity) -> None:
        place = Site(entity.path, entity.line, entity.line, entity.id, "routing", "", "", "", "", False, {})
        if entity.kind not in FUNCTION_KINDS:
            if entity.id not in self.stored:
                self.stored[entity.id] = self._initial(entity, place)
        elif entity.id not in self.program.overrides and (result := self.run(Function("", place, entity), [])):
            self.returned.append((result, place))

    def _run_closures(self, with_routers: bool) -> None:
        """Those given to libraries, as a command's action is. One that takes a router may yet get it."""
        waiting = []
        while self.closures:
            closure = self.closures.pop()
            takes_router = closure.node and framework_of(text(closure.node.child_by_field_name("parameters")))
            if takes_router and not with_routers:
                waiting.append(closure)
            elif not closure.has_run and self.program.sets_up(closure.place):
                self.run(closure, [])
        self.closures = waiting

    def run(self, function: Function, given: list[Object]) -> Object | None:
        function.has_run = True
        if function.node and function.frame:
            return self._enter(function.node, function.frame, None, given)
        result = None
        for entity in self.implementations(function):
            if node := self.program.definition(entity):
                self._ran.add(entity.id)
                result = (
                    self._enter(node, Frame(entity.path, entity.id, ChainMap(), []), function.holder, given) or result
                )
        return result

    def implementations(self, function: Function) -> list[Entity]:
        """For an interface's method, that of the receiver's type, or else every one."""
        if not function.entity:
            return []
        found = [self.program.lookup.entity(id) for id in self.program.overrides.get(function.entity.id, ())]
        if not found or self.program.definition(function.entity):
            return [function.entity]
        holder = self.forced(function.holder) if isinstance(function.holder, Applied) else function.holder
        type = holder.entity if isinstance(holder, Struct) else None
        own = [one for one in found if one and type and _package_and_type(one) == _package_and_type(type)]
        return own or list(filter(None, found))

    def _enter(self, node: Node, outer: Frame, receiver: Object | None, given: list[Object]) -> Object | None:
        body = node.child_by_field_name("body")
        if body is None or node in self._running:
            return None
        frame = outer._replace(variables=outer.variables.new_child(), results=[])
        self._bind(node.child_by_field_name("receiver"), [] if receiver is None else [receiver], frame)
        self._bind(node.child_by_field_name("parameters"), given, frame)
        self._running.append(node)
        self._execute(body, frame, False)
        self._running.pop()
        return next((one for one in frame.results[::-1] if type(one) is not Unknown), None)

    def _bind(self, parameters: Node | None, given: list[Object], frame: Frame) -> None:
        position = 0
        for declared in parts(parameters):
            written = text(declared.child_by_field_name("type"))
            framework = "" if written.startswith("func") else framework_of(written)
            for name in declared.children_by_field_name("name") or [declared]:
                rest, position = given[position:], position + 1
                value: Object = rest[0] if rest else Unknown(text(name)[:99], place_of(name, frame))
                if declared.type.startswith("variadic"):
                    value = value if isinstance(value, list) else rest
                elif framework and not isinstance(value, Router):
                    base = hole_for(text(name)[:99]) if written.endswith("Group") else ""
                    value = Router(framework, place_of(name, frame), base=base, is_declared=True)
                frame.variables[text(name)] = value

    def _execute(self, node: Node, frame: Frame, is_optional: bool) -> None:
        if not self.can_step(frame):
            return
        self.depth += 1
        if node.type in (*_SCOPES, *_CASES, "if_statement"):
            frame = frame._replace(variables=frame.variables.new_child())
        if node.type == "if_statement":
            self._if(node, frame)
        elif node.type in _ASSIGNMENTS:
            self._assign(node, frame, is_optional)
        elif node.type == "for_statement" and (clause := parts(node, 1)) and clause[0].type == "range_clause":
            self._loop(clause[0], parts(node)[-1], frame)
        elif node.type in (*_SCOPES, *_CASES, *_SEQUENCES):
            for inner in parts(node):
                self._execute(inner, frame, is_optional or node.type in _CASES)
        elif node.type == "return_statement":
            frame.results.extend([self.value(one, frame) for listed in parts(node) for one in parts(listed)][:1])
        elif node.type in ("expression_statement", "go_statement", "send_statement"):
            for inner in parts(node):
                self.value(inner, frame)
        self.depth -= 1

    def _if(self, node: Node, frame: Frame) -> None:
        first, test = node.child_by_field_name("initializer"), node.child_by_field_name("condition")
        if first:
            self._execute(first, frame, False)
        holds = self.value(test, frame) if test else None
        for name, skipped_if in (("consequence", False), ("alternative", True)):
            if holds is not skipped_if and (body := node.child_by_field_name(name)):
                self._execute(body, frame, True)

    def _loop(self, clause: Node, body: Node, frame: Frame) -> None:
        names = parts(clause.child_by_field_name("left"))
        ranged = self.value(parts(clause)[-1], frame)
        if isinstance(ranged, Applied) and ranged.entity and _TABLE.search(ranged.entity.signature):
            ranged = self.forced(ranged)
        unknown = [Unknown(text(one), place_of(one, frame)) for one in names]
        rows: list[tuple[Object, ...]] = [tuple(unknown)]
        if isinstance(ranged, list) and ranged:
            rows = [(*unknown[:1], one) for one in ranged]
        elif isinstance(ranged, Struct) and ranged.code.startswith("map["):
            rows = [*ranged.fields.items()]
        for row in rows:
            frame.variables.update(zip(map(text, names), row, strict=False))
            self._execute(body, frame, True)

    def _assign(self, node: Node, frame: Frame, is_optional: bool) -> None:
        names = parts(node.child_by_field_name("left")) or [
            one for one in node.children_by_field_name("name") if one.is_named
        ]
        values = [
            self.value(one, frame)
            for one in parts(node.child_by_field_name("right") or node.child_by_field_name("value"))
        ]
        for index, name in enumerate(names):
            unknown = Unknown(text(name)[:99], place_of(name, frame))
            value = values[index] if index < len(values) else unknown
            if node.type != "assignment_statement":
                frame.variables[text(name)] = value
            elif scope := _scope_of(frame.variables, text(name)):
                old = scope[text(name)]
                if text(node.child_by_field_name("operator")) == "+=":
                    value = (text_of(old) + text_of(value))[:2000]
                if is_optional and isinstance(old, bool):
                    value = unknown
                if not (is_optional and holds_router(old) and not holds_router(value)):
                    scope[text(name)] = value
            else:
                self._assign_field(name, value, frame)

    def _assign_field(self, target: Node, value: Object, frame: Frame) -> None:
        name, operand = target.child_by_field_name("field") or target, target.child_by_field_name("operand")
        holder = self.value(operand, frame) if operand else None
        if isinstance(holder, Struct):
            holder.fields[text(name)] = value
        if text(name) == "Handler" and code_of(holder).endswith("Server"):
            self.routers.serve(value, place_of(target, frame))
        if not isinstance(value, bool) and (entity := self.program.named(frame.path, name)):
            self.store(entity.id, value)


def holds_router(value: Object) -> bool:
    """Itself, or wrapped in calls and structs."""
    pending = [value]
    for one in islice(pending, _MAX_WRAPPED):
        if isinstance(one, Router):
            return True
        pending += one.arguments if isinstance(one, Applied) else one.fields.values() if isinstance(one, Struct) else ()
    return False


def _scope_of(variables: Variables, name: str) -> dict[str, Object] | None:
    return next((cast(dict[str, Object], scope) for scope in variables.maps if name in scope), None)


def _package_and_type(entity: Entity) -> tuple[str, str]:
    return entity.path.rpartition("/")[0], entity.key.partition(".")[0]
