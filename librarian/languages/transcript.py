"""Builds the code that a template stands for, piece by piece, and remembers the template's line for each line."""

import re
from bisect import bisect_left

from librarian.languages.embedded import Source
from librarian.languages.semantics import words

VOID_ELEMENTS = words("area base br col embed hr img input link meta param source track wbr")
_BRACKETS = r"(?P<open>[(\[{])|(?P<close>[)\]}])"


class Transcript:
    """Each piece starts a line of its own, so pieces can be reordered and a comment in one never hides the next."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._breaks = [found.start() for found in re.finditer("\n", text)]
        self._rows: list[str] = []
        self._lines: list[int] = []

    def write(self, code: str, at: int) -> None:
        """Code that has its line breaks where the template has them, from the position `at` on."""
        rows, first = code.split("\n"), bisect_left(self._breaks, at) + 1
        self._rows += rows
        self._lines += (min(first + index, len(self._breaks) + 1) for index in range(len(rows)))

    def copy(self, start: int, end: int, before: str = "", after: str = "") -> None:
        """A part of the template, unless it is blank."""
        code = self.text[start:end]
        if not code.strip():
            return
        last = code.rpartition("\n")[2]
        may_be_comment = after and ("//" in last or "#" in last)
        self.write(before + code + ("" if may_be_comment else after), start)
        if may_be_comment:
            self.write(after, end)

    def extend(self, other: "Transcript") -> None:
        self._rows += other._rows
        self._lines += other._lines

    def source(self) -> Source:
        return Source("\n".join(self._rows), tuple(self._lines) or (1,))


def found_or_end(text: str, marker: str, start: int) -> int:
    """What is left open takes the rest of the file, so that nothing is scanned twice."""
    position = text.find(marker, start)
    return len(text) if position < 0 else position


def brackets_outside(skipped: str) -> re.Pattern[str]:
    """For `closing`. `skipped` matches a language's strings and comments."""
    return re.compile(f"{skipped}|{_BRACKETS}", re.DOTALL)


def closing(text: str, opening: int, tokens: re.Pattern[str]) -> int:
    """The position of the bracket that closes the one at `opening`, or the end."""
    depth = 0
    for token in tokens.finditer(text, opening):
        depth += (token.lastgroup == "open") - (token.lastgroup == "close")
        if depth <= 0:
            return token.start()
    return len(text)
