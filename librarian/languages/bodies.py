"""Measures a function's nesting depth, and hashes its body to detect duplicates."""

import re

from tree_sitter import Node

from librarian.digest import digest_bytes
from librarian.languages.scopes import Draft

# Below either, equal bodies are mostly delegation and guards. jscpd's defaults are 5 lines and 50 tokens.
_COPY_LINES, _COPY_CHARACTERS = 6, 150
_EXPRESSION = re.compile(r"binary|boolean|conditional_ex|ternary|for_in_clause|if_clause")
_INDENT = re.compile(rb"[ \t]{0,400}")


def enter_branch(draft: Draft, node: Node, source: bytes) -> None:
    """Branches come in the order of the text. Grammars put `else if` inside its `if`, so the indent decides."""
    row, column = node.start_point
    if node.end_point[0] == row or _EXPRESSION.search(node.type):
        return
    blocks, margin = draft.open_blocks, _INDENT.match(source, node.start_byte - column)
    indent = len(margin[0]) if margin else 0
    while blocks and blocks[-1][0] <= node.start_byte:
        blocks.pop()
    if not blocks or indent > blocks[-1][1]:
        blocks.append((node.end_byte, indent))
        draft.nesting = max(draft.nesting, len(blocks))


def body_digest(draft: Draft, source: bytes) -> str | None:
    """Of the body without its docstring and white space."""
    if not (bodies := draft.captures.get("body")):
        return None
    start = max([bodies[0].start_byte, *(doc.end_byte for doc in draft.captures.get("doc", [])[:1])])
    body = source[start : bodies[0].end_byte].strip()
    if body.count(b"\n") + 1 < _COPY_LINES or len(dense := body.translate(None, b" \t\n")) < _COPY_CHARACTERS:
        return None
    return digest_bytes(dense)
