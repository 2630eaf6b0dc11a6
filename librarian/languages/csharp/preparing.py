"""Rewrites a C# file before parsing, so that all of it parses and both forms of namespace declaration look alike."""

import re
from collections.abc import Callable

from tree_sitter import Node

_CONDITION = re.compile(rb"^[ \t]*#[ \t]*(if|elif|else|endif)\b.*", re.MULTILINE)
_NAMESPACE = re.compile(rb"^[ \t]*namespace\s+[\w.]+\s*(\{)?", re.MULTILINE)
_TYPE = re.compile(rb"^[ \t\w]*\b(?:class|struct|interface|enum|record|delegate)\b", re.MULTILINE)
MAX_CONDITIONS = 30  # Tried one by one, each with a parse of the file, when reading all branches at once fails.


def prepared(source: bytes, parse: Callable[[bytes], Node]) -> bytes:
    return _file_scoped(_all_branches(source, parse))


def _all_branches(source: bytes, parse: Callable[[bytes], Node]) -> bytes:
    """The grammar skips `#else` branches. They are kept, except where they cannot stand beside the first one."""
    alternatives = _alternatives(source)
    plain = _CONDITION.sub(lambda found: _blank(found[0]), source)
    if not alternatives or not parse(plain).has_error:
        return plain
    best = bytearray(plain)
    for start, end in alternatives:
        best[start:end] = _blank(plain[start:end])
    for start, end in alternatives[:MAX_CONDITIONS]:
        candidate = best[:start] + plain[start:end] + best[end:]
        best = best if parse(bytes(candidate)).has_error else candidate
    return bytes(best)


def _alternatives(source: bytes) -> list[tuple[int, int]]:
    """From each condition's first `#elif` or `#else` to its `#endif`."""
    found: list[tuple[int, int]] = []
    open_ones: list[int | None] = []
    for directive in _CONDITION.finditer(source):
        if directive[1] == b"if":
            open_ones.append(None)
        elif open_ones and directive[1] != b"endif":
            open_ones[-1] = open_ones[-1] or directive.start()
        elif open_ones and (start := open_ones.pop()):
            found.append((start, directive.start()))
    return found


def _blank(text: bytes) -> bytes:
    return re.sub(rb"[^\n]", b" ", text)


def _file_scoped(source: bytes) -> bytes:
    """`namespace A { ... }` around a whole file becomes `namespace A;`, so ids do not depend on the style."""
    found = list(_NAMESPACE.finditer(source))
    if len(found) != 1 or not found[0][1] or _TYPE.search(source, 0, found[0].start()):
        return source
    opening, closing = found[0].start(1), source.rfind(b"}")
    if closing < opening:
        return source
    return source[:opening] + b";" + source[opening + 1 : closing] + b" " + source[closing + 1 :]
