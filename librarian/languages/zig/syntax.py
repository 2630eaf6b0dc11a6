"""Syntax rules for Zig."""

import tree_sitter_zig
from tree_sitter import Node

from librarian.languages.syntax import Syntax


def _modifiers(node: Node, found: frozenset[str]) -> frozenset[str]:
    """Fields, an enum's values and errors cannot be hidden."""
    is_public = node.type in ("container_field", "identifier") or found & {"pub", "export"}
    return found if is_public else found | {"private"}


SYNTAX = Syntax(grammars=(tree_sitter_zig.language,), amend_modifiers=_modifiers)
