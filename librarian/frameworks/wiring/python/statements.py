"""Runs statements. Both sides of a condition are run, since a route that a setting turns on is still a route."""

import re
from abc import abstractmethod
from functools import partial

from tree_sitter import Node

from librarian.frameworks.wiring.python.expressions import MAX_TURNS, Expressions, either, inner
from librarian.frameworks.wiring.python.values import (
    MAX_ITEMS,
    MISSING,
    Definition,
    Lazy,
    Scope,
    Thing,
    Value,
    as_text,
    forced,
    items,
    truth,
)
from librarian.languages.syntax import text

_BLOCKS = ("block", "try_statement", "with_statement", "else_clause", "finally_clause")
_ABOUT_LOCALS = re.compile(r"[^.(\[]*")


class Statements(Expressions):
    wiring: dict[str, list[int]]  # The lines that look like wiring, in each file that has any.
    defined: list[Definition]

    @abstractmethod
    def imported(self, module: str, word: str | None, node: Node, scope: Scope) -> Value: ...
    @abstractmethod
    def decorate(self, definition: Definition) -> None: ...
    @abstractmethod
    def for_effect(self, node: Node, scope: Scope) -> None: ...

    def run(self, nodes: list[Node], scope: Scope) -> bool:
        """Whether it is sure to have left the function."""
        self.depth += 1
        has_left = any(self._statement(one, scope) for one in nodes if self.can_step())
        self.depth -= 1
        return has_left

    def _statement(self, node: Node, scope: Scope) -> bool:
        kind = node.type
        if kind == "expression_statement":
            for one in inner(node):
                self._expression(one, scope)
        elif kind in ("import_statement", "import_from_statement"):
            self._import(node, scope)
        elif kind in ("function_definition", "class_definition", "decorated_definition"):
            self._define(node, scope)
        elif kind == "type_alias_statement":
            scope.names[text(inner(node)[0])] = Lazy(partial(self.value, inner(node)[-1], scope))
        elif kind == "if_statement":
            return self._branches([node, *node.children_by_field_name("alternative")], scope)
        elif kind == "for_statement":
            turns = 0
            for _ in self.turns(node, scope):
                turns += 1
                self.run(inner(node.child_by_field_name("body")), scope)
            self.has_stopped |= turns == MAX_TURNS and scope.path in self.wiring
        elif kind == "return_statement":
            scope.results += [self.value(one, scope) for one in inner(node)]
        elif kind in _BLOCKS:
            return self.run(inner(node), scope)
        return kind in ("return_statement", "raise_statement")

    def _expression(self, node: Node, scope: Scope) -> None:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if node.type == "call":
            self.for_effect(node, scope)
        elif node.type == "augmented_assignment" and left and right and text(node.children[1]) == "+=":
            before, more = self.value(left, scope), self.value(right, scope)
            if isinstance(before, list):
                before += items(more)[: MAX_ITEMS - len(before)]
            else:
                self.assign(left, self.added(before, more), scope)
        elif node.type == "assignment" and left and right:
            targets = [left]
            while right.type == "assignment" and len(inner(right)) > 1:
                targets, right = [*targets, inner(right)[0]], inner(right)[-1]
            can_wait = scope.owner.is_class if scope.owner else scope.path not in self.wiring
            is_new = left.type == "identifier" and text(left) not in scope.names
            value = Lazy(partial(self.value, right, scope)) if can_wait and is_new else self.value(right, scope)
            for target in targets:
                self.assign(target, value, scope)

    def assign(self, target: Node | None, value: Value, scope: Scope) -> None:
        if target is None:
            return
        if target.type == "identifier":
            scope.names[text(target)] = Thing(text(target), scope.path, target) if value is MISSING else value
        elif target.type == "attribute" and isinstance(holder := self.field(target, "object", scope), Thing):
            holder.fields[text(target.children[-1])] = value
        elif target.type == "subscript" and isinstance(table := self.field(target, "value", scope), dict):
            table[as_text(self.field(target, "subscript", scope))] = value
        elif target.type in ("pattern_list", "tuple_pattern", "list_pattern"):
            given = value if isinstance(value, list) else []
            for index, one in enumerate(inner(target)):
                self.assign(one, given[index] if index < len(given) else MISSING, scope)

    def _import(self, node: Node, scope: Scope) -> None:
        source = node.child_by_field_name("module_name")
        for one in node.children_by_field_name("name"):
            word, alias = (text(inner(one)[0]), text(inner(one)[-1])) if one.type == "aliased_import" else ("", "")
            if not word:
                word = alias = text(one).partition(".")[0]
            module, member = (text(source), word) if source else (word, None)
            scope.names[alias] = Lazy(partial(self.imported, module, member, one, scope))
        if source and node.children[-1].type == "wildcard_import":
            scope.stars.append(Lazy(partial(self.imported, text(source), None, source, scope)))

    def _define(self, whole: Node, scope: Scope) -> None:
        node = whole.child_by_field_name("definition") or whole
        if not (name := node.child_by_field_name("name")):
            return
        above = [inner(one)[0] for one in whole.named_children if one.type == "decorator" and inner(one)]
        made = Definition(text(name), node, scope, Lazy(lambda: [(one, self.value(one, scope)) for one in above]))
        if node.type == "class_definition":
            made.bases = Lazy(lambda: self.sequence(inner(node.child_by_field_name("superclasses")), scope))
            made.body = Lazy(partial(self._class_body, made))
        if scope.path in self.wiring:
            self.defined.append(made)
            forced(made.body)
            self.decorate(made)
        scope.names[made.name] = made

    def _class_body(self, made: Definition) -> Scope:
        body = Scope(made.path, made.scope, made)
        self.run(inner(made.node.child_by_field_name("body")), body)
        return body

    def _branches(self, clauses: list[Node], scope: Scope) -> bool:
        condition = clauses[0].child_by_field_name("condition") if clauses else None
        if not condition:
            return self.run(clauses, scope)
        holds, block = truth(self.value(condition, scope)), inner(clauses[0].child_by_field_name("consequence"))
        # What a function was given is certain. A setting's default is not, but files of settings are read by theirs.
        is_certain = scope.path not in self.wiring or (scope.owner and _ABOUT_LOCALS.fullmatch(text(condition)))
        if holds is not None and is_certain:
            return self.run(block, scope) if holds else self._otherwise(clauses, scope)
        self.can_step(len(scope.names) // 20)
        before, results = dict(scope.names), len(scope.results)
        first_left = self.run(block, scope)
        first, scope.names, between = scope.names, dict(before), len(scope.results)
        second_left = self._otherwise(clauses, scope)
        if holds is not None and first_left == second_left:
            del scope.results[slice(between, None) if holds else slice(results, between)]
        elif holds is False:
            del scope.results[results:between]
        for word, value in {} if first_left and not holds else first.items():
            other = scope.names.setdefault(word, value)
            if other is not value:
                scope.names[word] = _merged(value, other, before.get(word, MISSING), holds)
        return first_left and second_left

    def _otherwise(self, clauses: list[Node], scope: Scope) -> bool:
        self.depth += 1
        has_left = self.can_step() and self._branches(clauses[1:], scope)
        self.depth -= 1
        return has_left


def _merged(first: Value, second: Value, before: Value, holds: bool | None) -> Value:
    if holds is None and second is before and isinstance(forced(first), list):
        return forced(first)  # It was built from the earlier list, which would otherwise be there twice.
    return either(forced(first), forced(second), holds)
