"""Syntax rules for Swift."""

import re

import tree_sitter_swift
from tree_sitter import Node

from librarian.languages.relatives import of_type
from librarian.languages.syntax import Syntax, parts, text

_ACCESS = {"open": "public", "public": "public", "private": "private", "fileprivate": "private"}
_EMPTY_TUPLE = re.compile(r"(?<=[(:,=] )\(\)(?=[,)])|(?<=\()\(\)(?=\))")


def _access(node: Node | None) -> set[str]:
    """`private(set)` is about writing only."""
    written = (one for part in of_type(node, "modifiers") for one in parts(part))
    return {
        _ACCESS.get(text(one), "internal")
        for one in written
        if one.type == "visibility_modifier" and "(" not in text(one)
    }


def _modifiers(node: Node, found: frozenset[str]) -> frozenset[str]:
    """An extension sets the default for its members. A protocol's members and an enum's cases have their type's."""
    holder = node.parent.parent if node.parent else None
    inherits = node.type == "enum_entry" or (
        holder is not None and text(holder.child_by_field_name("declaration_kind")) in ("extension", "protocol")
    )
    return frozenset(_access(node) or (_access(holder) if inherits else ()))


def _visibility(name: str, modifiers: frozenset[str], parent_kind: str | None) -> str:
    return next((word for word in ("private", "public") if word in modifiers), "internal")


SYNTAX = Syntax(
    grammars=(tree_sitter_swift.language,),
    amend_modifiers=_modifiers,
    visibility=_visibility,
    mend=lambda source: _EMPTY_TUPLE.sub("(_)", source),  # The grammar lacks `()` as an argument.
)
