"""Follows a line of the base to the head, and tells which lines a change removed and added."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher, get_close_matches
from functools import cache
from typing import NamedTuple

from librarian.features.review.changes.files import FileChange
from librarian.features.review.comparison import Comparison
from librarian.features.review.findings import Finding
from librarian.shipped import sql

_LONGEST_STATEMENT = 4  # Lines in which a call's name or URL is looked for.
_MOST_PAIRS = 25_000_000  # Of old and new lines that are aligned. It can take time in proportion.
_WORDS_A_SCAN = 300  # RE2 refuses a pattern that is too large.


class Line(NamedTuple):
    """One of the head."""

    path: str
    number: int
    text: str
    statement: str = ""  # With the next few lines.

    def finding(self, said: str, instead: str | None, doubt: str = "") -> Finding:
        hint = f" Did you mean {instead}?" if instead else ""
        message = f"{said}.{hint}{f' It may still work: {doubt}.' if doubt else ''}"
        return Finding("review" if doubt else "block", "broken-reference", self.path, self.number, message)


class Lines:
    def __init__(self, comparison: Comparison) -> None:
        self.comparison, self.head = comparison, comparison.reading.db
        self.changes = {one.old.path: one for one in comparison.change.files if one.old}
        # Each file that is gone, with its new path if it has one.
        self.gone = {
            path: one.path if one.new else None for path, one in self.changes.items() if one.status != "modified"
        }
        self.of, self._kept = cache(self._of), cache(self._align)

    def standing(self, path: str, number: int) -> Line | None:
        """Where a line of the base is now, unless the change edited it."""
        if change := self.changes.get(path):
            path, number = change.path, self._kept(path).get(number, 0)
        lines = self.of(path)[number - 1 : number - 1 + _LONGEST_STATEMENT] if number else []
        return Line(path, number, lines[0], "\n".join(lines)) if lines else None

    def removed(self, change: FileChange) -> dict[int, str]:
        kept = self._kept(change.old.path) if change.old else {}
        return {at: text for at, text in enumerate(change.old.lines if change.old else (), 1) if at not in kept}

    def added(self, change: FileChange) -> dict[int, str]:
        kept = set(self._kept(change.old.path).values() if change.old else ())
        return {at: text for at, text in enumerate(change.new.lines if change.new else (), 1) if at not in kept}

    def naming(self, words: Iterable[str], paths: str = "") -> Iterator[Line]:
        """The head's lines that hold any of the words, in the files whose paths fit a pattern."""
        escaped = [re.sub(r"([!-/:-@\[-^`{-~])", r"\\\1", word) for word in sorted(set(words)) if word]
        for start in range(0, len(escaped), _WORDS_A_SCAN):
            pattern = rf"(?:^|\W)(?:{'|'.join(escaped[start : start + _WORDS_A_SCAN])})(?:\W|$)"
            rows = self.head.tuples(sql("queries/review/lines_matching"), pattern=pattern, paths=paths)
            yield from (Line(*row) for row in rows)

    def _of(self, path: str) -> list[str]:
        return str(self.head.value("SELECT text FROM contents WHERE path = $path", path=path) or "").split("\n")

    def _align(self, path: str) -> dict[int, int]:
        change = self.changes[path]
        if not change.old or not change.new:
            return {}
        old, new = ([line.strip() for line in side.lines] for side in (change.old, change.new))
        if len(old) * len(new) > _MOST_PAIRS:
            places = {text: at for at, text in enumerate(new, 1)}
            return {at: places[text] for at, text in enumerate(old, 1) if text in places}
        blocks = SequenceMatcher(None, old, new).get_matching_blocks()
        return {one.a + step: one.b + step for one in blocks for step in range(1, one.size + 1)}


def has_word(text: str, word: str) -> bool:
    """Also between underscores, as in `paused__isnull` and `story_path`."""
    return bool(word and re.search(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", text))


def successor(name: str, lost: Iterable[str], new: Iterable[str]) -> str | None:
    """The one name that came for the one that went, or else the most alike."""
    new = sorted(set(new))
    return new[0] if len(new) == len(set(lost)) == 1 else next(iter(get_close_matches(name, new[:200], 1)), None)
