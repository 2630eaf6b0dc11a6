"""Keeps what a framework step found, with all that it read, to reuse while those reads give the same values."""

import json
import pickle
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from librarian.digest import digest
from librarian.engine.context import Context
from librarian.frameworks.wiring.index import Index, Rows
from librarian.shipped import engine_version, sql
from librarian.store.cache import pack, unpack

T = TypeVar("T")
Question = tuple[Any, ...]  # A topic, then its arguments.
ROWS, SCAN, SITES, ROLE, PATHS, FOLDER = "rows", "scan", "sites", "role", "paths", "folder"

_CACHE_SPACE = "wiring"
_MOST_CHANGED = 30  # Files that are looked at again in every build, before the memory is written anew.


@dataclass
class Reads:
    paths: set[str] = field(default_factory=set)  # Files whose text, entities, imports or resolutions were read.
    targets: set[str] = field(default_factory=set)  # Entities whose calls were listed. Their files are in `paths`.
    answers: dict[Question, object] = field(default_factory=dict)  # The version of each.
    parts: set[Hashable] = field(default_factory=set)  # The names of the other results that it was made from.

    def add(self, name: Hashable, other: "Reads") -> None:
        self.paths |= other.paths
        self.targets |= other.targets
        self.answers |= other.answers
        self.parts.update(other.parts, [name])


class RecordedQueries:
    """Each is run again in every later build, to see whether its rows have changed."""

    def __init__(self, index: Index, reads: Reads) -> None:
        self._index, self._reads = index, reads

    def tuples(self, query: str, **values: Any) -> Rows:
        bound = json.dumps(values)
        self._reads.answers[ROWS, query, bound] = self._index.version(query, bound)
        return list(self._index.rows(query, bound))

    def column(self, query: str, **values: Any) -> list[Any]:
        return [row[0] for row in self.tuples(query, **values)]


class _Kept(NamedTuple):
    given: str
    reads: Reads
    result: bytes  # Pickled, so whoever gets it may change it.


class _Stored(NamedTuple):
    state: str  # As in `Index`.
    scans: dict[Question, Rows]
    whole: _Kept | None
    parts: bytes  # Unpacked only if the whole is outdated.


class Memory:
    """Of one step. What is stored is consistent in itself, so it can be compared with any later state."""

    def __init__(self, context: Context, step: str) -> None:
        self.index = context.once(Index)
        self._slot = f"{context.observed.repository.name} {step}"
        self._key = f"{engine_version()} {self._slot}"
        self._stored: _Stored = context.cache.get(_CACHE_SPACE, self._key) or _Stored("", {}, None, pack({}))
        self._changed = self.index.changed_since(self._stored.state)
        self._scans: dict[Question, Rows] = {}
        self._new: dict[Hashable, _Kept] = {}

    def whole(self, compute: Callable[[Reads], T]) -> T:
        """The step's result."""
        context, kept = self.index.context, self._stored.whole
        if kept and self._holds(kept.reads):
            result: T = pickle.loads(kept.result)
            if len(self._changed) <= _MOST_CHANGED:
                return result
        else:
            result = compute(reads := Reads())
            kept = _Kept("", reads, pickle.dumps(result))
        parts = {name: self._new.get(name) or self._old[name] for name in kept.reads.parts}
        scans = {one: self.scan(one) for one in kept.reads.answers if one[0] == SCAN}
        stored = _Stored(self.index.state, scans, kept, pack(parts))
        context.cache.put(_CACHE_SPACE, [(self._slot, self._key, pack(stored))])
        return result

    def has_part(self, name: Hashable, given: str) -> bool:
        kept = self._old.get(name)
        return kept is not None and kept.given == given and self._holds(kept.reads)

    def part(
        self, name: Hashable, given: str, compute: Callable[[Reads], T], outer: Reads, holds: Callable[[T], bool] | None
    ) -> T:
        """`given` and `holds` cover what it depends on, other than its reads."""
        if self.has_part(name, given):
            result: T = pickle.loads(self._old[name].result)
            if not holds or holds(result):
                outer.add(name, self._old[name].reads)
                return result
        self.index.likely = self._old[name].reads.paths if name in self._old else set()
        result = compute(reads := Reads())
        self._new[name] = _Kept(given, reads, pickle.dumps(result))
        self.index.context.work["wired"] += 1
        outer.add(name, reads)
        return result

    def scan(self, question: Question) -> Rows:
        """Only the files that have changed are searched again."""
        if question not in self._scans:
            _, query, values = question
            old = self._stored.scans.get(question)
            paths = sorted(self.index.files if old is None else self._changed)
            ends = {"paths": json.dumps(paths), "first": paths[0], "last": paths[-1]} if paths else {}
            new = self.index.context.db.tuples(query, **json.loads(values), **ends) if paths else []
            self._scans[question] = sorted([*new, *(row for row in old or () if row[0] not in self._changed)])
        return self._scans[question]

    def version(self, question: Question) -> object:
        if question[0] == ROLE:
            return self.index.roles.get(question[1])
        if question[0] == FOLDER:
            return question[1] in self.index.folders
        if question[0] == SITES:
            return self.index.site_versions(question[1]).get(question[2:])
        if question[0] == ROWS:
            return self.index.version(*question[1:])
        return digest(self.scan(question)) if question[0] == SCAN else self.index.paths(question[1])[1]

    def _holds(self, reads: Reads) -> bool:
        return (
            self._changed.isdisjoint(reads.paths)
            and not (reads.targets and not self._called.isdisjoint(reads.targets))
            and all(self.version(question) == version for question, version in reads.answers.items())
        )

    @cached_property
    def _old(self) -> dict[Hashable, _Kept]:
        parts: dict[Hashable, _Kept] = unpack(self._stored.parts)
        return parts

    @cached_property
    def _called(self) -> set[str]:
        """By the files that have changed."""
        values = json.dumps({"paths": json.dumps(sorted(self._changed))})
        return {target for (target,) in self.index.rows(sql("queries/maps/called_from"), values)}
