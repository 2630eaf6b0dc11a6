"""Finds the paragraph of a README that introduces the project or folder."""

import re
from collections.abc import Iterator
from itertools import takewhile
from posixpath import basename
from typing import NamedTuple

from librarian.languages.prose import Format

_LONGEST = 600  # Characters: under a third of the system's summary.
_SECTIONS = 4  # Further down, a README is about details.
_FEWEST_WORDS = 4  # Less is a caption or a link.
_PROCEDURE = re.compile(
    r"\b(?:install\w*|requirements|prerequisites|usage|set ?up|start(?:ed)?|quickstart|contents|licen[sc]e|sponsors?"
    r"|donate|contribut\w+|build(?:ing)?|run(?:ning)?)\b",
    re.I,
)
_DEFINITION = re.compile(r"(?:An?|This (?:folder|directory|package|repo\w*)) |.{1,80}?\b(?:is|are) (?:an?|the) ")
_LEAD_IN = re.compile(r"An? .*:$")  # Such as "An example:", before code.
# Markdown links by reference, which the parser leaves as they are when it sees one paragraph without their definitions.
_IMAGE_BY_REFERENCE = re.compile(r"!\[[^\[\]]{0,200}\]\[[^\[\]]{0,200}\]")
_LINK_BY_REFERENCE = re.compile(r"(?<![\w`!\]])\[([^\[\]`]{0,200})\](?:\[[^\[\]]{0,200}\])?(?![(\[])")
_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")


class Passage(NamedTuple):
    line: int
    end_line: int
    text: str


def is_readme(path: str) -> bool:
    """Not a translation, such as README.fr.md."""
    return basename(path).rpartition(".")[0].lower() == "readme"


def introduction(form: Format, text: str) -> Passage | None:
    """The first paragraph that defines something, or else the first of all. A list that follows it belongs to it."""
    found, lines = list(_opening(form, text)), text.split("\n")
    # Chinese and Japanese have no spaces between words.
    full = [
        at for at, each in enumerate(found) if len(re.findall(r"[^\W\u3000-\u9fff]+|\w", each.text)) >= _FEWEST_WORDS
    ]
    if not full:
        return None
    definitions = (at for at in full if _DEFINITION.match(found[at].text) and not _LEAD_IN.match(found[at].text))
    start = next(definitions, full[0])
    first = found[start]
    is_open = first.text.endswith(":") or _ITEM.match(lines[first.line - 1])
    items = takewhile(lambda each: is_open and _ITEM.match(lines[each.line - 1]), found[start + 1 :])
    for item in items:
        joined = f"{first.text}{' ' if first.text.endswith((':', '.')) else '; '}{item.text}"
        if len(joined) > _LONGEST:
            break
        first = Passage(first.line, item.end_line, joined)
    return first._replace(text=first.text[: 2 * _LONGEST])


def _opening(form: Format, text: str) -> Iterator[Passage]:
    headings = 0
    for block in form.blocks(text):
        if block.kind == "heading":
            headings += 1
            if headings > _SECTIONS or (headings > 1 and _PROCEDURE.search(block.source)):
                return
        elif block.kind == "paragraph" and (plain := form.plain(_unlinked(block.source))):
            yield Passage(block.line, block.end_line, plain)


def _unlinked(source: str) -> str:
    return _LINK_BY_REFERENCE.sub(r"\1", _IMAGE_BY_REFERENCE.sub("", source))
