"""Evaluates expressions."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator

from tree_sitter import Node

from librarian.frameworks.wiring.python.values import (
    MAX_ITEMS,
    MAX_TEXT,
    MISSING,
    Definition,
    Lazy,
    Scope,
    Thing,
    Value,
    as_text,
    is_text,
    items,
    truth,
)
from librarian.languages.syntax import text

MAX_TURNS = 300  # Of one loop.
_MAX_DEPTH = 120  # Of expressions, statements and calls within each other, which keeps within Python's own stack.
_CONSTANTS = {"true": True, "false": False, "none": None}
_SEQUENCES = ("list", "tuple", "set", "expression_list")
_COMPREHENSIONS = ("list_comprehension", "set_comprehension", "generator_expression")
_PERCENT = re.compile(r"%(?:\((\w+)\))?[sd]")


def inner(node: Node | None) -> list[Node]:
    return [one for one in node.named_children if one.type != "comment"] if node else []


class Expressions(ABC):
    steps = 0  # Those that are left.
    depth = 0
    has_stopped = False  # At a limit.

    @abstractmethod
    def name(self, word: str, scope: Scope) -> Value: ...
    @abstractmethod
    def member(self, holder: Value, word: str, node: Node, scope: Scope) -> Value: ...
    @abstractmethod
    def called(self, node: Node, scope: Scope) -> Value: ...
    @abstractmethod
    def assign(self, target: Node | None, value: Value, scope: Scope) -> None: ...
    @abstractmethod
    def setting(self, word: str, near: str) -> Value: ...

    def can_step(self, cost: int = 1) -> bool:
        self.steps -= cost
        can = self.steps > 0 and self.depth < _MAX_DEPTH
        self.has_stopped |= not can
        return can

    def field(self, node: Node, name: str, scope: Scope) -> Value:
        found = node.child_by_field_name(name)
        return self.value(found, scope) if found else None

    def value(self, node: Node, scope: Scope) -> Value:
        found = MISSING
        if self.can_step():
            self.depth += 1
            found = self._value(node, scope)
            self.depth -= 1
        if found is MISSING:
            return Thing(text(node) if node.type == "identifier" else "", scope.path, node)
        if isinstance(found, list) and len(found) > MAX_ITEMS:
            return found[:MAX_ITEMS]
        return found[:MAX_TEXT] if isinstance(found, str) else found

    def _value(self, node: Node, scope: Scope) -> Value:
        kind = node.type
        if kind == "identifier":
            return self.name(text(node), scope)
        if kind == "attribute":
            word = text(node.children[-1])
            return self.member(self.field(node, "object", scope), word, node, scope)
        if kind == "call":
            return self.called(node, scope)
        if kind == "string":
            return "".join(self._piece(one, scope) for one in node.named_children[1:-1])
        if kind == "concatenated_string":
            return "".join(as_text(self.value(one, scope)) for one in inner(node))
        if kind in _CONSTANTS:
            return _CONSTANTS[kind]
        if kind == "integer":
            return int(text(node)) if text(node).isdecimal() and len(text(node)) < 10 else MISSING
        if kind in _SEQUENCES:
            return self.sequence(inner(node), scope)
        if kind == "dictionary":
            return self.entries(inner(node), scope)
        if kind in _COMPREHENSIONS and (parts := inner(node)):
            own = Scope(scope.path, scope, scope.owner)
            return [self.value(parts[0], own) for _ in self._turns(parts[1:5], own)]
        if kind == "lambda":
            return Definition("", node, scope, Lazy(list))
        if kind in ("parenthesized_expression", "await", "type", "named_expression") and inner(node):
            found = self.value(inner(node)[-1], scope)
            self.assign(node.child_by_field_name("name"), found, scope)
            return found
        return self._operation(node, inner(node), scope) if inner(node) else MISSING

    def _piece(self, node: Node, scope: Scope) -> str:
        if node.type == "interpolation":
            return as_text(self.field(node, "expression", scope), node.child_by_field_name("expression"))
        written = text(node)[:MAX_TEXT]
        for escape in {text(one) for one in node.named_children} & {"{{", "}}", "\\\\"}:
            written = written.replace(escape, escape[0])
        return written

    def sequence(self, nodes: list[Node], scope: Scope) -> list[Value]:
        found: list[Value] = []
        for one in nodes:
            if one.type == "list_splat" and inner(one):
                found += items(self.value(inner(one)[0], scope))[: max(0, MAX_ITEMS - len(found))]
            elif one.type not in ("keyword_argument", "dictionary_splat"):
                found.append(self.value(one, scope))
        self.can_step(len(found) // 50)
        return found

    def entries(self, nodes: list[Node], scope: Scope) -> dict[str, Value]:
        found = {}
        for one in nodes:
            if one.type == "keyword_argument":
                found[text(one.children[0])] = self.field(one, "value", scope)
            elif one.type == "pair":
                found[as_text(self.field(one, "key", scope))] = self.field(one, "value", scope)
            elif one.type == "dictionary_splat" and isinstance(more := self.value(one.children[-1], scope), dict):
                found |= more
        return found

    def turns(self, loop: Node, scope: Scope) -> Iterator[None]:
        """Gives a loop's variable each of its values. Over something unknown, there is one turn."""
        over = self.field(loop, "right", scope)
        for item in items(over)[:MAX_TURNS] if isinstance(over, list | dict) else [MISSING]:
            if self.can_step():
                self.assign(loop.child_by_field_name("left"), item, scope)
                yield

    def _turns(self, clauses: list[Node], scope: Scope) -> Iterator[None]:
        if not clauses:
            yield
        elif clauses[0].type == "for_in_clause":
            for _ in self.turns(clauses[0], scope):
                yield from self._turns(clauses[1:], scope)
        elif truth(self.value(clauses[0].children[-1], scope)) is not False:
            yield from self._turns(clauses[1:], scope)

    def _operation(self, node: Node, parts: list[Node], scope: Scope) -> Value:
        kind = node.type
        if kind == "conditional_expression" and len(parts) == 3:
            return either(self.value(parts[0], scope), self.value(parts[2], scope), truth(self.value(parts[1], scope)))
        if kind in ("subscript", "generic_type") and text(parts[0]).endswith("Annotated"):
            given = self.sequence(inner(parts[-1])[1:] if kind == "generic_type" else parts[2:], scope)
            return Thing("Annotated", scope.path, node, arguments=given)
        if kind == "not_operator":
            return MISSING if (known := truth(self.value(parts[0], scope))) is None else not known
        if len(parts) < 2 or kind not in ("subscript", "binary_operator", "boolean_operator", "comparison_operator"):
            return MISSING
        left = self.value(parts[0], scope)
        if kind == "subscript":
            return self._item(left, parts[1], scope)
        right, operator = self.value(parts[-1], scope), text(node.children[1])
        if operator == "or":
            has_default = is_text(right) or isinstance(right, list | dict)
            return left if truth(left) or (truth(left) is None and not has_default) else right
        if operator == "and":
            return left if truth(left) is False or (truth(left) is None and truth(right)) else right
        if operator in ("==", "!=", "is", "is not"):
            is_known = all(truth(one) is not None and not isinstance(one, list | dict) for one in (left, right))
            return (left == right) == (operator in ("==", "is")) if is_known else MISSING
        if operator == "%" and isinstance(left, str):
            in_order = iter(items(right))
            by_name = right if isinstance(right, dict) else {}
            return _PERCENT.sub(lambda one: as_text(by_name.get(one[1]) if one[1] else next(in_order, None)), left)
        return self.added(left, right) if operator == "+" else MISSING

    def added(self, left: Value, right: Value) -> Value:
        if isinstance(left, str) or isinstance(right, str):
            return (as_text(left) + as_text(right))[:MAX_TEXT]
        if isinstance(left, int) or isinstance(right, int):
            return MISSING
        found = (items(left) + items(right))[:MAX_ITEMS]
        self.can_step(len(found) // 50)
        is_list = any(isinstance(one, list) or getattr(one, "name", "") == "urls" for one in (left, right))
        return found if is_list else MISSING

    def _item(self, holder: Value, index: Node, scope: Scope) -> Value:
        if isinstance(holder, Definition):
            return holder  # A generic class with its parameters.
        key = self.value(index, scope)
        if isinstance(holder, Thing):
            if holder.name == "config" and is_text(key):
                return self.setting(key, scope.path)
            return holder if holder.origin and holder.name[:1].isupper() and not holder.is_call else MISSING
        if isinstance(holder, dict) and isinstance(key, str):
            return holder.get(key, MISSING)
        if isinstance(holder, list) and isinstance(key, int):
            return holder[key] if key < len(holder) else MISSING
        is_cut = is_text(holder) and re.fullmatch(r"(-?\d{0,4}):(-?\d{0,4})", text(index))
        return holder[slice(*(int(one) if one.strip("-") else None for one in is_cut.groups()))] if is_cut else MISSING


def either(first: Value, second: Value, is_first: bool | None) -> Value:
    """One value for two branches. A list has the routes of both, as each exists under some setting."""
    if isinstance(first, list) and isinstance(second, list):
        known = set(map(id, first))
        more = [one for one in second if id(one) not in known]
        if is_first is None or len(more) < len(second) or not first or not second:
            return first + more
    if is_first is not None:
        return first if is_first else second
    return max(first, second, key=lambda one: (is_text(one), one is not None, not _is_unknown(one)))


def _is_unknown(value: Value) -> bool:
    return value is MISSING or (isinstance(value, Thing) and not value.is_call)
