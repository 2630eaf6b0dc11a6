"""What one build remembers of resolution, so that the next resolves only the files that a change can affect.

A question is remembered by a 32-bit hash. Two that collide only make a file resolve again for nothing.
"""

import marshal
import pickle
import zlib
from array import array
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from librarian.analysis.resolution.files import RepositoryFiles
from librarian.analysis.resolution.project import LOCATE, NAMESPACE, SUBMODULE, Listing, Project, Question, listing
from librarian.analysis.resolution.resolver import resolve
from librarian.analysis.resolution.rows import Row, rows_of
from librarian.digest import digest, digest_bytes
from librarian.languages.facts import Declarations, FileFacts
from librarian.shipped import engine_version

CACHE_SPACE = "resolution"


def cache_key(checkout: str) -> str:
    return f"{engine_version()} {checkout}"


class Remembered(NamedTuple):
    parse_key: str
    listing: Listing
    answers: bytes = b""  # For each question that the file's declarations answer: its hash, then the answer's.
    asked: bytes = b""  # The hashes of the questions that its own resolution asked.
    result: str | None = None  # A digest of its rows. None until it has been resolved.


@dataclass
class Memory:
    """Consistent in itself, so it can be compared with any later state of any checkout."""

    files: dict[str, Remembered] = field(default_factory=dict)
    paths: str = ""  # A digest of them all.
    manifests: dict[str, str | None] = field(default_factory=dict)  # The hash of each text that was read.
    locations: bytes = pickle.dumps({})  # Where each module was found. Unpacked only when needed.


class Source(NamedTuple):
    folder: str
    parse_key: str


class Resolving:
    """One build's resolution. `memory` is brought up to date on the way."""

    def __init__(
        self,
        memory: Memory,
        sources: Mapping[str, Source],
        text_hashes: Mapping[str, str | None],
        read: Callable[[str], str],
        facts: Callable[[list[str]], Iterable[tuple[str, FileFacts]]],
    ) -> None:
        self.memory = memory
        self._text_hashes, self._read, self._facts = text_hashes, read, facts
        self._hash = cache(_hashed)
        self._locations: dict[Question, object] = {}
        self._declarations: dict[str, Declarations] = {}
        before = memory.files
        edited = [path for path in sources if path not in before or before[path].parse_key != sources[path].parse_key]
        memory.files = {path: before[path] for path in sources if path in before}
        for path, found in facts(edited):
            self._declarations[path] = found.declarations
            memory.files[path] = Remembered(
                sources[path].parse_key, listing(path, sources[path].folder, found.declarations)
            )
        listings = {path: one.listing for path, one in memory.files.items()}
        self._project = Project(RepositoryFiles(text_hashes, self._manifest), listings, self._load)
        changed = self._changed_declarations(before, edited) | self._changed_locations()
        if changed:
            for path, one in memory.files.items():
                if not changed.isdisjoint(array("I", one.asked)):
                    memory.files[path] = one._replace(asked=b"", result=None)

    def rows(self, paths: list[str]) -> Iterable[list[Row]]:
        """Resolves these files, and gives the rows of each in turn."""
        for path, facts in self._facts(paths):
            self._declarations.setdefault(path, facts.declarations)
            resolution, asked = resolve(self._project, path, facts)
            rows = list(rows_of(path, resolution))
            self._locations.update((one, self._project.answer(one)) for one in asked if one[0] in (LOCATE, SUBMODULE))
            hashes = array("I", map(self._hash, asked)).tobytes()
            # Version 2 of the format is the last that does not depend on which objects are shared.
            result = digest_bytes(marshal.dumps(list(map(tuple, rows)), 2))
            self.memory.files[path] = self.memory.files[path]._replace(asked=hashes, result=result)
            yield rows
        known = pickle.loads(self.memory.locations)
        if not self._locations.keys() <= known.keys():
            self.memory.locations = pickle.dumps(known | self._locations)

    def _load(self, path: str) -> Declarations:
        if path not in self._declarations:
            self._declarations.update((path, facts.declarations) for _, facts in self._facts([path]))
        return self._declarations[path]

    def _manifest(self, path: str) -> str:
        self.memory.manifests[path] = self._text_hashes[path]
        return self._read(path)

    def _changed_declarations(self, before: Mapping[str, Remembered], edited: list[str]) -> set[int]:
        files, changed = self.memory.files, set[int]()
        for path in edited:
            if path in before and before[path].listing == files[path].listing:
                files[path] = files[path]._replace(answers=before[path].answers)
            else:
                pairs = [
                    self._hash(one) << 64 | _fingerprint(answer) for one, answer in self._project.answered_by(path)
                ]
                files[path] = files[path]._replace(answers=pickle.dumps(pairs))
        touched = [*edited, *(before.keys() - files.keys())] if before else []
        for path in touched:
            old, new = (set(pickle.loads(one[path].answers)) if path in one else set() for one in (before, files))
            changed.update(pair >> 64 for pair in old ^ new)
        if _namespaces(before, touched) != _namespaces(files, touched):
            moved = _namespaces(before, before) ^ _namespaces(files, files)
            changed.update(self._hash(tuple(key.split(" ", 2))) for key in moved)
        return changed

    def _changed_locations(self) -> set[int]:
        """Modules stay where they are unless a path comes or goes, or a manifest that was read changes."""
        memory, paths = self.memory, digest(sorted(self._text_hashes), sorted(self._project.listings))
        if paths == memory.paths and all(self._text_hashes[path] == was for path, was in memory.manifests.items()):
            return set()
        memory.paths, memory.manifests = paths, {}
        before = pickle.loads(memory.locations)
        now = {one: self._project.answer(one) for one in before if one[0] == SUBMODULE or one[1] in memory.files}
        memory.locations = pickle.dumps(now)
        return {self._hash(one) for one in before if one not in now or now[one] != before[one]}


def _hashed(question: Question) -> int:
    return zlib.crc32(repr(question).encode(errors="replace"))


def _fingerprint(answer: object) -> int:
    return int(digest_bytes(repr(answer).encode(errors="replace"))[:16], 16)


def _namespaces(files: Mapping[str, Remembered], paths: Iterable[str]) -> set[str]:
    keys = (key for path in paths if path in files for key in files[path].listing.keys.split("\n"))
    return {key for key in keys if key.startswith(NAMESPACE)}
