"""Rewrites valid Kotlin that the grammar rejects or misparses, preserving line numbers."""

import re
from collections.abc import Callable

from tree_sitter import Node

_THREE_WORDS = re.compile(rb"(?<=\s)([a-z]+ )(?=(?:class|object|interface) \w)")
_ONE_LINE_BODY = re.compile(
    r'^([^\n{"]{0,200}\b(?:class|object|interface)\b[^\n{"]{0,200}\{.{0,400}[^\s;{][ \t]*)\}(?=[ \t),]*$)',
    re.MULTILINE,
)
_SOFT_KEYWORD = re.compile(
    r"^([ \t]*)((?:abstract|final|inline|inner|internal|open|operator|sealed) =|by\.)", re.MULTILINE
)
_ACCESSOR_ANNOTATION = re.compile(r"^[ \t]*@\w+(?:\(.*\))?$(?=\n[ \t]*[gs]et\()", re.MULTILINE)
_LATE_CONSTRUCTOR = re.compile(
    r"(\bclass \w+(?:<[^\n]*>)?)(\s*\n[^(){}]{0,400}?)"
    r"\b((?:(?:internal|private|protected|public|actual) )*constructor\()"
)


def mend(source: str) -> str:
    """The grammar needs a `;` or a new line before a body's `}`, and a primary constructor on its class's line.

    It also takes a variable named `final` or `open` for a modifier, and allows no annotation above an accessor.
    """
    source = _LATE_CONSTRUCTOR.sub(lambda found: f"{found[1]} {found[3]}" + "\n" * found[2].count("\n"), source)
    source = _SOFT_KEYWORD.sub(r"\1_\2", _ACCESSOR_ANNOTATION.sub("", source))
    return _ONE_LINE_BODY.sub(r"\1;}", source)


def prepared(source: bytes, parse: Callable[[bytes], Node]) -> bytes:
    """The grammar may read `@A data object B` as an infix call, with no error. `data @A object B` is safe."""
    candidates = list(_THREE_WORDS.finditer(source)) if b"@" in source else []
    root = parse(source) if candidates else None
    pieces, done = [], 0
    for found in candidates:
        keyword = root and root.descendant_for_byte_range(found.end(), found.end() + 1)
        outer = keyword.parent if keyword and keyword.type == "identifier" else None
        while outer and outer.parent and outer.parent.type.endswith("_expression"):
            outer = outer.parent
        if outer and done <= outer.start_byte < found.start() and source[outer.start_byte] == ord("@"):
            pieces += [source[done : outer.start_byte], found[1], source[outer.start_byte : found.start()]]
            done = found.end()
    return b"".join([*pieces, source[done:]])
