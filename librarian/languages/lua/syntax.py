"""Syntax rules for Lua. A function in a table is keyed by the table's name: `M.open`."""

from collections.abc import Iterator

import tree_sitter_lua
from tree_sitter import Node

from librarian.languages.shapes import child
from librarian.languages.syntax import Reading, Syntax, parts, reading, text


def _definitions(nodes: list[Node]) -> Iterator[Reading]:
    for node in nodes:
        whole = node.parent if node.parent and node.parent.type == "variable_declaration" else node
        if node.type != "assignment_statement":
            yield from _function(node, child(node, "name"), child(node, "value") or node)
            continue
        values = parts(child(node, -1))
        for index, target in enumerate(parts(child(node, 0))):
            value = values[index] if index < len(values) else None
            if value and value.type == "function_definition":
                yield from _function(whole, target, value)
            elif whole.parent and whole.parent.type == "chunk" and target.type == "identifier" and not _is_alias(value):
                yield reading("definition.variable", whole, _locality(whole), name=target)


def _is_alias(value: Node | None) -> bool:
    """`local insert = table.insert` and `local json = require "json"` define nothing."""
    return bool(value and (value.type == "dot_index_expression" or text(child(value, "name")) == "require"))


def _function(whole: Node, target: Node | None, function: Node) -> Iterator[Reading]:
    name = target and (child(target, "field") or child(target, "method") or target)
    if target and name and name.type in ("identifier", "string"):
        table = text(child(target, "table"))
        is_path = all(part.isidentifier() for part in table.split("."))
        yield reading(
            "definition.method" if target.type == "method_index_expression" else "definition.function",
            whole,
            {**_locality(whole), "qualifier": table if is_path else ""},
            name=name,
            receiver=child(target, "table") if target.type == "method_index_expression" else None,
            body=child(function, "body") or function.children[-1],
            function=function,
        )


def _locality(node: Node) -> dict[str, str]:
    return {"modifiers": "private" if node.children[0].type == "local" else ""}


SYNTAX = Syntax(grammars=(tree_sitter_lua.language,), readers={"definitions": _definitions}, modifiers=frozenset())
