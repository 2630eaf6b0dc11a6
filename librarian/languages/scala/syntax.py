"""Syntax rules for Scala."""

from collections.abc import Iterator

import tree_sitter_scala
from tree_sitter import Node

from librarian.languages.facts import WILDCARD, Import
from librarian.languages.syntax import Syntax, line, parts, text


def _imports(node: Node) -> Iterator[Import]:
    """`import a.b.{C, D => E}, x.y` has two clauses, each a path that ends in what it selects."""
    clauses: list[list[Node]] = [[]]
    for part in node.children:
        if part.type == ",":
            clauses.append([])
        elif part.is_named and not part.is_extra:
            clauses[-1].append(part)
    for *path, last in filter(None, clauses):
        module, exported = ".".join(map(text, path)), node.type == "export_declaration"
        for one in parts(last) if last.type == "namespace_selectors" else [last]:
            name = text(one.child_by_field_name("name") or one)
            alias = text(one.child_by_field_name("alias")) or name
            if one.type == "namespace_wildcard":
                yield Import(module, WILDCARD, None, line(one), exported)
            elif alias != "_":  # `D => _` hides a name.
                yield Import(module or name, name if module else None, alias, line(one), exported)


SYNTAX = Syntax(grammars=(tree_sitter_scala.language,), imports=_imports)
