"""Finds the code that a note is about, after it has moved to another file or been renamed."""

import hashlib
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from posixpath import basename, splitext
from typing import NamedTuple, TypeVar

from librarian.digest import digest
from librarian.model.citation import Citation
from librarian.model.entity import ID_SEPARATOR, entity_id
from librarian.shipped import sql
from librarian.store.database import Database
from librarian.text import lines_of

T = TypeVar("T")

MOST_CANDIDATES = 200  # Definitions or files that are compared with one that is gone.
MOST_COPIES = 10  # Code with more look-alikes is boilerplate, and cannot be told from them.
_HASHES, _HASH_DIGITS = 32, 6  # Enough to tell a share of one half from a share of one fifth.
_TELLING_LINES = 3  # Fewer are the same in many functions that have nothing to do with each other.
# Shares of lines in common. Git takes one half for a renamed file. With the name changed too, more must be left.
_MOVED, _RENAMED = 0.5, 0.7


@dataclass(frozen=True)
class Fingerprint:
    """What a note's subject looked like. It holds no source."""

    lines: str  # The smallest hashes of its lines, without its name and white space.
    file: str  # The same of its file.
    length: int
    signature: str  # An MD5, as SQL can make one, of its signature without its name.
    copies: list[str] = field(default_factory=list)  # The ids of what already looked like it.


class Place(NamedTuple):
    id: str
    path: str
    line: int
    lines: list[str]

    @property
    def name(self) -> str:
        return own_name(self.id)


def own_name(subject: str) -> str:
    """Without its file, what holds it, and the number of a repeat. Empty for a file."""
    return re.sub(r"#\d+$", "", subject.partition(ID_SEPARATOR)[2]).rpartition(".")[2]


def spellings(lines: list[str], name: str, before: str) -> list[list[str]]:
    """The lines as they are and, after a rename, with the earlier name put back: everywhere, or at its first use."""
    if name == before or not (name and lines):
        return [lines]
    return [lines, *(_word(name).sub(lambda _: before, "\n".join(lines), count).split("\n") for count in (0, 1))]


class IndexedCode:
    """It reads `contents`, `entities` and `file_history`."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._files: dict[str, tuple[str, list[str]] | None] = {}
        self._spans: dict[str, dict[str, tuple[int, int]]] = {}
        # Every note whose file is gone is compared with the same new files.
        self._new_paths: dict[str, list[str]] = {}
        self._hashed: dict[str, str] = {}

    def file(self, path: str) -> tuple[str, list[str]] | None:
        """The path and lines of the file at `path`, or else of the one that a commit renamed it to."""
        if path not in self._files:
            found = self._db.tuples(sql("queries/notes/file_today"), path=path)
            self._files[path] = next(((today, lines_of(text)) for today, text in found), None)
        return self._files[path]

    def successor(self, path: str, hashes: str, citations: Sequence[Citation]) -> tuple[str, list[str]] | None:
        """Also through a rename that is not committed: by the hashes of its lines, or else by the lines cited in it."""
        if found := self.file(path):
            return found
        cited = [citation for citation in citations if citation.path == path]

        def score(other: str) -> float:
            if hashes:
                return _likeness(hashes, self._file_hashes(other), _MOVED)
            return bool(cited) and all(citation.find(self._lines(other)) for citation in cited)

        best = _only_best(self._uncommitted(path), score)
        return self.file(best) if best else None

    def fingerprint(self, subject: str) -> Fingerprint | None:
        path, name = subject.partition(ID_SEPARATOR)[0], own_name(subject)
        if not (file := self.file(path)) or not (place := self._place(subject)):
            return None
        signature = self._db.value("SELECT signature FROM entities WHERE id = $id", id=subject).replace(name, "")
        signed = hashlib.md5(signature.encode(), usedforsecurity=False).hexdigest()
        made = Fingerprint(_hashes(place.lines, name), _hashes(file[1]), len(place.lines), signed)
        if name:
            copies = [each.id for each in self._candidates(subject, path, made) if _score(subject, path, made, each)]
        else:
            copies = [each for each in self._uncommitted(path) if _likeness(made.file, self._file_hashes(each), _MOVED)]
        copies = sorted(set(copies) - {subject})
        if len(copies) > MOST_COPIES:
            return replace(made, lines="") if name else None
        return replace(made, copies=copies)

    def follow(self, subject: str, then: Fingerprint | None, citations: Sequence[Citation]) -> Place | None:
        """None where it is gone, or where several could be it. With no fingerprint, only the same lines are found."""
        path, _, key = subject.partition(ID_SEPARATOR)
        file = self.successor(path, then.file if then else "", citations)
        path, copies = file[0] if file else path, then.copies if then else []
        same = self._place(entity_id(path, key)) if entity_id(path, key) not in copies else None
        if not key or (same and (not then or _likeness(then.lines, _hashes(same.lines, same.name), _MOVED))):
            return same
        if then:
            others = [each for each in self._candidates(subject, path, then) if each.id not in copies]
            if same:  # It was rewritten, unless all of it is now elsewhere and this is what was left in its place.
                is_telling = len(then.lines) >= _TELLING_LINES * _HASH_DIGITS
                others = [each for each in others if is_telling and _hashes(each.lines, each.name) == then.lines]
            return _only_best(others, lambda each: _score(subject, path, then, each)) or same
        own = next((each for each in citations if each.path == subject.partition(ID_SEPARATOR)[0]), None)
        if not own:
            return None
        others = self._candidates(subject, path, Fingerprint("", "", own.length, ""))
        return _only_best(others, lambda each: _is_cited(subject, own, each))

    def _place(self, entity: str) -> Place | None:
        path = entity.partition(ID_SEPARATOR)[0]
        if path not in self._spans:
            rows = self._db.tuples("SELECT id, start_line, end_line FROM entities WHERE path = $path", path=path)
            self._spans[path] = {row[0]: row[1:] for row in rows}
        if not (span := self._spans[path].get(entity)) or not (file := self.file(path)):
            return None
        return Place(entity, path, span[0], file[1][span[0] - 1 : span[1]])

    def _candidates(self, subject: str, path: str, then: Fingerprint) -> list[Place]:
        like = {"name": own_name(subject), "path": path, "length": then.length, "signature": then.signature}
        key = subject.partition(ID_SEPARATOR)[2]
        return [
            Place(*row)
            for row in self._db.tuples(sql("queries/notes/like_noted"), key=key, most=MOST_CANDIDATES, **like)
        ]

    def _uncommitted(self, path: str) -> list[str]:
        """The new files with its ending. Those with its name come first."""
        if (ending := splitext(path)[1]) not in self._new_paths:
            self._new_paths[ending] = self._db.column(sql("queries/notes/uncommitted_files"), ending=ending)
        return sorted(self._new_paths[ending], key=lambda other: basename(other) != basename(path))[:MOST_CANDIDATES]

    def _lines(self, path: str) -> list[str]:
        return file[1] if (file := self.file(path)) else []

    def _file_hashes(self, path: str) -> str:
        if path not in self._hashed:
            self._hashed[path] = _hashes(self._lines(path))
        return self._hashed[path]


def _score(subject: str, path: str, then: Fingerprint, other: Place) -> float:
    """Among equals, the one that kept its whole name is ahead, and then the one that stayed in its file."""
    is_namesake, is_beside = other.name == own_name(subject), other.path == path
    likeness = _likeness(then.lines, _hashes(other.lines, other.name), _MOVED if is_namesake else _RENAMED)
    if not (is_namesake or is_beside) and (likeness < 1 or len(then.lines) < _TELLING_LINES * _HASH_DIGITS):
        return 0
    return likeness and likeness + (2 * _has_key(subject, other) + is_beside) / 1000


def _is_cited(subject: str, own: Citation, other: Place) -> bool:
    is_same = any(digest(lines) == own.whole for lines in spellings(other.lines, other.name, own_name(subject)))
    return is_same and (own.length >= _TELLING_LINES or _has_key(subject, other))


def _has_key(subject: str, other: Place) -> bool:
    return subject.partition(ID_SEPARATOR)[2] == other.id.partition(ID_SEPARATOR)[2]


def _only_best(candidates: Iterable[T], score: Callable[[T], float]) -> T | None:
    scored = [(score(each), each) for each in candidates]
    top = max((value for value, _ in scored), default=0)
    best = [each for value, each in scored if value == top]
    return best[0] if top and len(best) == 1 else None


def _word(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")


def _hashes(lines: list[str], name: str = "") -> str:
    text = _word(name).sub("_", "\n".join(lines)) if name else "\n".join(lines)
    telling = {"".join(line.split()) for line in text.split("\n") if re.search(r"\w", line)}
    return "".join(sorted({digest(line)[:_HASH_DIGITS] for line in telling})[:_HASHES])


def _likeness(one: str, other: str, least: float) -> float:
    """The share of lines in common, as the smallest hashes estimate it (MinHash). 0 if it is too low to tell."""
    ours, theirs = (set(re.findall("." * _HASH_DIGITS, hashes)) for hashes in (one, other))
    sample = sorted(ours | theirs)[:_HASHES]
    shared = len(ours & theirs & set(sample))
    if not shared or (shared < _TELLING_LINES and ours != theirs):
        return 0
    return share if (share := shared / len(sample)) >= least else 0
