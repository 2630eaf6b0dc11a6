"""Splits a document into passages that are short enough to quote and never cross a page or section."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from librarian.features.library.formats import Paragraph, Unreadable, paragraphs
from librarian.sources.documents import storable
from librarian.sources.secrets import mask

LONGEST = 700  # Characters: a paragraph or two, and about what the embedding model reads well.
MOST_PASSAGES = 20_000  # Of one document: some 3,000 pages.
_LONGEST_LABEL = LONGEST // 4
_SENTENCE_ENDS = (". ", "? ", "! ", "。")


def passages(data: bytes, name: str) -> list[Paragraph]:
    """With secrets masked. Raises Unreadable."""
    found: list[Paragraph] = []
    for _, group in groupby(_masked(paragraphs(data, name), name), key=lambda each: (each.section, each.page)):
        start = len(found)
        for piece in (piece for paragraph in _labelled(group) for piece in _pieces(paragraph)):
            if len(found) > start and len(found[-1].text) + len(piece.text) < LONGEST:
                found[-1] = found[-1]._replace(text=f"{found[-1].text} {piece.text}", end_line=piece.end_line)
            else:
                found.append(piece)
            if len(found) > MOST_PASSAGES:
                raise Unreadable(f"it has over {MOST_PASSAGES:,} passages")
    return found


def _masked(found: list[Paragraph], name: str) -> Iterator[Paragraph]:
    """As one text, since a key may span paragraphs. Masking keeps the number of lines."""
    lines = iter(storable(mask("\n".join(each.text for each in found), name).text).split("\n"))
    for each in found:
        text = " ".join(" ".join(next(lines) for _ in range(each.text.count("\n") + 1)).replace("\0", "").split())
        yield each._replace(text=text, section=storable(mask(each.section).text))


def _labelled(found: Iterable[Paragraph]) -> Iterator[Paragraph]:
    """A term or a lead-in, such as "Exit codes:", stays with what it introduces."""
    label: Paragraph | None = None
    for each in found:
        each = label._replace(text=f"{label.text} {each.text}", end_line=each.end_line) if label else each
        if not (label := each if each.text.endswith(":") and len(each.text) < _LONGEST_LABEL else None):
            yield each
    if label:
        yield label


def _pieces(paragraph: Paragraph) -> Iterator[Paragraph]:
    text, at = paragraph.text, 0
    while at < len(text):
        window = text[at : at + LONGEST]
        if at + LONGEST < len(text):
            end = max(window.rfind(mark) for mark in _SENTENCE_ENDS) + 1
            window = window[: end if end > LONGEST // 3 else window.rfind(" ") + 1 or LONGEST]
        yield paragraph._replace(text=window.strip())
        at += len(window)
