"""Splits a file into the chunks that search ranks. Every non-blank line is in exactly one chunk."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from librarian.store.terms import terms
from librarian.text import lines_of

MAX_LINES = 80  # About two screens: long enough for nearly any function, short enough to point somewhere.

# A field or a constant stays with the class or file around it.
_TOO_SMALL = frozenset({"field", "constant", "variable", "property", "member"})
_FUNCTIONS = frozenset({"function", "method", "constructor"})


class Span(NamedTuple):
    entity: str
    name: str
    kind: str
    start_line: int
    end_line: int


class Chunk(NamedTuple):
    entity: str
    start_line: int
    end_line: int
    name_terms: str
    terms: str


def cut(path: str, text: str, spans: Sequence[Span]) -> list[Chunk]:
    """A line belongs to its outermost function, or else to the innermost class or section, or else to the file."""
    lines = lines_of(text)
    owners = [Span(path, "", "file", 1, len(lines))] * len(lines)
    for span in sorted(spans, key=lambda span: (span.start_line, -span.end_line, span.entity)):
        start, end = span.start_line - 1, min(span.end_line, len(lines))
        if span.kind not in _TOO_SMALL and start < end and owners[end - 1].kind not in _FUNCTIONS:
            owners[start:end] = [span] * (end - start)
    chunks: list[Chunk] = []
    named: set[str] = set()
    for owner, numbers in itertools.groupby(range(len(lines)), key=owners.__getitem__):
        for start, end in _windows(lines, list(numbers)):
            name = "" if owner.entity in named else terms(owner.name)
            named.add(owner.entity)
            chunks.append(Chunk(owner.entity, start + 1, end, name, terms("\n".join(lines[start:end]))))
    return chunks


def _windows(lines: Sequence[str], numbers: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Ends a window at a blank line in its second half, where there is one."""
    start, stop = numbers[0], numbers[-1] + 1
    while start < stop:
        end = min(start + MAX_LINES, stop)
        if end < stop:
            end = next((at for at in range(end, start + MAX_LINES // 2, -1) if not lines[at].strip()), end)
        if written := [at for at in range(start, end) if lines[at].strip()]:
            yield written[0], written[-1] + 1
        start = end
