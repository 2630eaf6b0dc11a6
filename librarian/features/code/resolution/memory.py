"""Caches resolution between builds, so that only the files that a change can affect are resolved again."""

import os
import pickle
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from librarian.digest import digest
from librarian.features.code.resolution.files import RepositoryFiles
from librarian.features.code.resolution.outcome import Outcome, Solver
from librarian.features.code.resolution.project import NAMESPACE, SUBMODULE, Listing, Project, Question, listing
from librarian.features.code.resolution.rows import Fields
from librarian.languages.facts import Declarations, FileFacts
from librarian.shipped import engine_version
from librarian.store.cache import Cache, pack

CACHE_SPACE = "resolver"
_WHOLE_BEYOND = 1 / 8  # The share of the files that may change before the memory is written whole again.
_FEW_QUESTIONS = 8  # Searching bytes for this many costs as much as unpacking them.


def cache_key(checkout: str) -> str:
    return f"{engine_version()} {checkout}"


class Remembered(NamedTuple):
    parse_key: str
    listing: Listing
    # As in `Outcome`. The result is None until it has been resolved.
    answers: bytes = b""
    asked: bytes = b""
    result: str | None = None


@dataclass
class Memory:
    """Consistent in itself, so it can be compared with any later state of any checkout."""

    files: dict[str, Remembered] = field(default_factory=dict)
    paths: str = ""  # A digest of them all.
    manifests: dict[str, str | None] = field(default_factory=dict)  # The hash of each text that was read.
    locations: bytes = pickle.dumps({})  # Where each module was found. Unpacked only when needed.
    new_locations: dict[Question, object] = field(default_factory=dict)  # Those that are not in there yet.
    stamp: str = ""  # Of the whole copy in the cache, which most builds only add their changes to.

    def all_locations(self) -> dict[Question, object]:
        known: dict[Question, object] = pickle.loads(self.locations)
        return known | self.new_locations


class StoredMemory:
    """A checkout's memory in the cache: a whole copy, and the changes since, so that an edit writes little."""

    def __init__(self, cache: Cache, checkout: str) -> None:
        self._cache, self._slot = cache, checkout
        self._whole: Memory = cache.get(CACHE_SPACE, cache_key(checkout)) or Memory()
        changes: Memory | None = cache.get(CACHE_SPACE, cache_key(f"{checkout}/changes"))
        changes = changes if changes and changes.stamp == self._whole.stamp else self._whole
        self.memory = replace(changes, files=self._whole.files | changes.files, locations=self._whole.locations)

    def save(self) -> None:
        """A path that comes or goes gives new locations, and so a new whole copy."""
        memory, whole = self.memory, self._whole
        changed = {path: one for path, one in memory.files.items() if one is not whole.files.get(path)}
        if memory.locations is whole.locations and len(changed) <= _WHOLE_BEYOND * len(memory.files):
            slot, data = f"{self._slot}/changes", pack(replace(memory, files=changed, locations=b""))
        else:
            memory = replace(memory, locations=pickle.dumps(memory.all_locations()), new_locations={})
            # Not compressed: unpacking it would take longer than the rest of resolving an edit.
            slot, data = self._slot, pickle.dumps(replace(memory, stamp=os.urandom(16).hex()), pickle.HIGHEST_PROTOCOL)
        self._cache.put(CACHE_SPACE, [(slot, cache_key(slot), data)])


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
        self._declarations: dict[str, Declarations] = {}
        before = memory.files
        edited = [path for path in sources if path not in before or before[path].parse_key != sources[path].parse_key]
        memory.files = {path: before[path] for path in sources if path in before}
        for path, found in facts(edited):
            if before:  # A first build may leave the rest to its workers.
                self._declarations[path] = found.declarations
            memory.files[path] = Remembered(
                sources[path].parse_key, listing(path, sources[path].folder, found.declarations)
            )
        self.listings = {path: one.listing for path, one in memory.files.items()}
        self._project = Project(RepositoryFiles(text_hashes, self._manifest), self.listings, self._load)
        self._solver = Solver(self._project)
        changed = (self._changed_declarations(before, edited) if before else set()) | self._changed_locations()
        if changed:
            few = [array("I", [one]).tobytes() for one in changed] if len(changed) <= _FEW_QUESTIONS else []
            for path, one in memory.files.items():
                may_ask = not few or any(question in one.asked for question in few)
                if may_ask and not changed.isdisjoint(array("I", one.asked)):
                    memory.files[path] = one._replace(asked=b"", result=None)

    def rows(self, paths: list[str]) -> Iterable[list[Fields]]:
        """Resolves these files, and gives the rows of each in turn."""

        def outcomes() -> Iterator[Outcome]:
            for path, facts in self._facts(paths):
                if path not in self._declarations:
                    self._declarations[path] = facts.declarations
                yield self._solver.solve(path, facts)

        return self.remembering(paths, outcomes())

    def note_read(self, paths: Iterable[str]) -> None:
        self.memory.manifests.update((path, self._text_hashes[path]) for path in paths)

    def remembering(self, paths: list[str], outcomes: Iterable[Outcome]) -> Iterable[list[Fields]]:
        """Also for files that were resolved elsewhere."""
        files = self.memory.files
        for path, found in zip(paths, outcomes, strict=True):
            self.memory.new_locations.update(found.locations)
            files[path] = files[path]._replace(answers=found.answers, asked=found.asked, result=found.result)
            yield found.rows

    def _load(self, path: str) -> Declarations:
        if path not in self._declarations:
            self._declarations.update((path, facts.declarations) for _, facts in self._facts([path]))
        return self._declarations[path]

    def _manifest(self, path: str) -> str:
        self.note_read([path])
        return self._read(path)

    def _changed_declarations(self, before: Mapping[str, Remembered], edited: list[str]) -> set[int]:
        files, changed = self.memory.files, set[int]()
        for path in edited:
            if path in before and before[path].listing == files[path].listing:
                self._solver.answers[path] = before[path].answers
            files[path] = files[path]._replace(answers=self._solver.answers_of(path))
        touched = [*edited, *(before.keys() - files.keys())]
        for path in touched:
            old, new = (set(pickle.loads(one[path].answers)) if path in one else set() for one in (before, files))
            changed.update(pair >> 64 for pair in old ^ new)
        if _namespaces(before, touched) != _namespaces(files, touched):
            moved = _namespaces(before, before) ^ _namespaces(files, files)
            changed.update(self._solver.hash(tuple(key.split(" ", 2))) for key in moved)
        return changed

    def _changed_locations(self) -> set[int]:
        """Modules stay where they are unless a path comes or goes, or a manifest that was read changes."""
        memory, paths = self.memory, digest(sorted(self._text_hashes), sorted(self._project.listings))
        if paths == memory.paths and all(self._text_hashes[path] == was for path, was in memory.manifests.items()):
            return set()
        memory.paths, memory.manifests = paths, {}
        before = memory.all_locations()
        now = {one: self._project.answer(one) for one in before if one[0] == SUBMODULE or one[1] in memory.files}
        memory.locations, memory.new_locations = pickle.dumps(now), {}
        return {self._solver.hash(one) for one in before if one not in now or now[one] != before[one]}


def _namespaces(files: Mapping[str, Remembered], paths: Iterable[str]) -> set[str]:
    keys = (key for path in paths if path in files for key in files[path].listing.keys.split("\n"))
    return {key for key in keys if key.startswith(NAMESPACE)}
