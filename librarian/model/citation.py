"""Lines that a note cites, kept as digests so that they can be found again after they move."""

from dataclasses import dataclass

from librarian.digest import digest


@dataclass(frozen=True)
class Citation:
    path: str
    line: int
    length: int
    first: str  # A digest of its first line, by which it is found again when it moves.
    whole: str

    @classmethod
    def of(cls, path: str, lines: list[str], line: int, end_line: int) -> "Citation":
        cited = lines[line - 1 : end_line]
        return cls(path, line, len(cited), digest(cited[:1]), digest(cited))

    def find(self, lines: list[str]) -> int | None:
        """Where the same lines are now: the nearest place, if there are several."""
        for start in sorted(range(len(lines) - self.length + 1), key=lambda start: abs(start + 1 - self.line)):
            if (
                digest(lines[start : start + 1]) == self.first
                and digest(lines[start : start + self.length]) == self.whole
            ):
                return start + 1
        return None
