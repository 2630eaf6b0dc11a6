"""Turns PHP into the terms of `wiring/scripts.py`.

A class's name is a `Symbol`, written in full. Its constants and properties are the variables `this.NAME`, and its
methods `name()`. `new`, `require` and `foreach` are calls.
"""

import re

from tree_sitter import Node

from librarian.frameworks.wiring import scripts as s
from librarian.languages.parsing import syntax_tree
from librarian.languages.patterns.anatomy import code
from librarian.languages.semantics import words
from librarian.languages.syntax import line, parts, text

_STEPS = words(
    """program compound_statement expression_statement return_statement parenthesized_expression if_statement
    else_clause else_if_clause colon_block try_statement conditional_expression declaration_list const_declaration
    property_declaration switch_statement switch_block case_statement default_statement"""
)
_CALLS = words("function_call_expression member_call_expression nullsafe_member_call_expression scoped_call_expression")
_MEMBERS = words("member_access_expression class_constant_access_expression scoped_property_access_expression")
_OWN = ("$this", "self", "static")


def php_program(language: str, source: str) -> s.Term:
    return _Reader().term(syntax_tree(language, source), 0)


class _Reader:
    def __init__(self) -> None:
        self._namespace = self._class = ""
        self._imports: dict[str, str] = {}

    def term(self, node: Node | None, depth: int) -> s.Term:
        if node is None or node.type == "null" or depth > s.MAX_NESTING:
            return None
        kind, field, depth, inner = node.type, node.child_by_field_name, depth + 1, parts(node)
        if kind in ("string_content", "integer", "escape_sequence"):
            return re.sub(r"""^\\([\\'"$])$""", r"\1", text(node))
        if kind == "boolean":
            return text(node).lower() == "true"
        if kind in ("string", "encapsed_string") or text(field("operator")) == ".":
            return s.Text(tuple(self.term(one, depth) for one in inner))
        if kind in ("variable_name", "name"):
            return s.Get(text(node))
        if kind in _MEMBERS and len(inner) == 2:
            return self._member(node, *inner)
        if kind == "assignment_expression" and isinstance(left := self.term(field("left"), depth), s.Get):
            return s.Set(left.name, self.term(field("right"), depth))
        if kind in ("property_element", "const_element") and len(inner) == 2:
            name = text(inner[0]).lstrip("$")
            return s.Set(f"this.{name}" if self._class else name, self.term(inner[1], depth))
        if kind == "array_creation_expression":
            return self._items(inner, depth)
        if kind in ("anonymous_function", "arrow_function"):
            return self._function(node, depth)
        if kind in ("method_declaration", "function_definition"):
            return s.Set(f"{text(field('name'))}()", self._function(node, depth))
        if kind in _STEPS or text(field("operator")) in ("??", "&&"):
            return s.Steps(tuple(self.term(one, depth) for one in inner if one != field("condition")))
        return self._declaration(node, depth) or self._call(node, depth) or s.Unknown(code(node))

    def _declaration(self, node: Node, depth: int) -> s.Steps | None:
        field = node.child_by_field_name
        if node.type == "namespace_definition":
            self._namespace = text(field("name"))
        elif node.type in ("class_declaration", "trait_declaration"):
            self._class = self._full(text(field("name")))
        elif node.type == "namespace_use_declaration":
            prefix = text(parts(node)[0]) + "\\" if field("body") else ""
            for names in filter(None, map(parts, parts(field("body") or node))):
                self._imports[text(names[-1]).rpartition("\\")[2]] = (prefix + text(names[0])).lstrip("\\")
            return None
        else:
            return None
        return s.Steps((self.term(field("body"), depth),))

    def _full(self, name: str) -> s.Symbol:
        first, slash, rest = name.partition("\\")
        if name in _OWN:
            return s.Symbol(self._class)
        start = self._imports.get(first, f"{self._namespace}\\{first}") if first else ""
        return s.Symbol((start + slash + rest).lstrip("\\"))

    def _member(self, node: Node, holder: Node, member: Node) -> s.Term:
        name = text(member).lstrip("$")
        if name == "class":
            return self._full(text(holder))
        if code(holder) in _OWN:
            return s.Get(f"this.{name}")
        is_constant = node.type == "class_constant_access_expression"
        return s.Get(f"{self._full(text(holder))}::{name}") if is_constant else s.Unknown(code(node))

    def _call(self, node: Node, depth: int) -> s.Call | None:
        kind, field, inner = node.type, node.child_by_field_name, parts(node)
        holder = block = None
        if kind in _CALLS:
            name, given = code(field("name") or field("function")).lstrip("\\"), parts(field("arguments"))
            scope = code(field("scope"))
            holder = self._full(scope) if scope and scope not in _OWN else self.term(field("object"), depth)
            holder = s.Get("$this") if scope in _OWN else holder
        elif kind == "object_creation_expression" and inner:
            name, holder = "new", self._full(code(inner[0]))
            given = parts(inner[-1]) if inner[-1].type == "arguments" else []
        elif kind.startswith(("require", "include")):
            name, given = "require", inner
        elif kind == "subscript_expression" and len(inner) == 2:
            name, holder, given = "[]", self.term(inner[0], depth), inner[1:]
        elif kind == "foreach_statement" and len(inner) > 2:
            names = parts(inner[1]) if inner[1].type == "pair" else inner[1:2]
            parameters = tuple((text(one), None) for one in reversed(names))  # The value, and then its key.
            name, given, block = "foreach", inner[:1], s.Function(parameters, self.term(inner[-1], depth), 0, 0)
        else:
            return None
        place = (line(field("name") or node), node.end_point[0] + 1, code(node))
        return s.Call(name, holder, self._items(given, depth), block, *place)

    def _items(self, nodes: list[Node], depth: int) -> s.Items:
        entries: list[tuple[s.Term, s.Term]] = []
        for node in nodes:
            *key, value = (parts(node) if node.type in ("argument", "array_element_initializer") else None) or [node]
            if value.type == "variadic_unpacking":
                entries += [(..., self.term(one, depth)) for one in parts(value)]
            else:
                name = None if not key else text(key[0]) if node.type == "argument" else self.term(key[0], depth)
                entries.append((name, self.term(value, depth)))
        return s.Items(tuple(entries))

    def _function(self, node: Node, depth: int) -> s.Function:
        parameters = []
        for one in parts(node.child_by_field_name("parameters")):
            name, default = text(one.child_by_field_name("name")), one.child_by_field_name("default_value")
            parameters.append((name, self.term(default, depth) if default else s.Unknown(name)))
        body = self.term(node.child_by_field_name("body"), depth)
        return s.Function(tuple(parameters), body, line(node), node.end_point[0] + 1)
