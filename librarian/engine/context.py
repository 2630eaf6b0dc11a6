"""The context passed to each Python step: its sources, the database, the cache and the worker pool."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeVar

from librarian.batches import batches
from librarian.engine.observation import Observation
from librarian.engine.workers import Arguments, Job, Workers, packed_results, result_of
from librarian.shipped import sql
from librarian.store.cache import Cache, unpack
from librarian.store.working import WorkingDatabase

FILES_AHEAD = 2_000  # Given to the workers at once. Their texts, and then their results, wait in memory.
_SAMPLED = 200  # Keys.

T = TypeVar("T")

Calls = Callable[[list[str]], Sequence[Arguments]]  # A function's arguments, for each of some paths.


@dataclass
class Context:
    observed: Observation
    db: WorkingDatabase
    cache: Cache
    workers: Workers
    work: Counter[str] = field(default_factory=Counter)  # What was really done, such as "parsed", by count.
    report_problems: dict[str, str] = field(default_factory=dict)  # Why reports in librarian.toml were not imported.
    _started: dict[str, dict[str, tuple[Job, int]]] = field(default_factory=lambda: defaultdict(dict))  # By work, key.
    _made: dict[object, tuple[WorkingDatabase, Any]] = field(default_factory=dict)

    def once(self, make: Callable[["Context"], T]) -> T:
        """One for all the steps that work on this database. Each of them must read the tables that it reads."""
        if make not in self._made or self._made[make][0] is not self.db:
            self._made[make] = self.db, make(self)
        made: T = self._made[make][1]
        return made

    def texts(self, paths: Sequence[str]) -> dict[str, str]:
        """Decoded and masked. A step that calls this reads `contents`."""
        ends = {"first": min(paths, default=""), "last": max(paths, default="")}
        return dict(self.db.tuples(sql("queries/engine/texts"), paths=json.dumps(list(paths)), **ends))

    def start(self, work: str, keys: Mapping[str, str], function: Callable[..., object], calls: Calls) -> list[Job]:
        """Has the workers compute the first of what `cached` will be asked for, if there is enough to do."""
        # After an edit, a sample shows that there is little to do. If it misleads, `cached` starts the work.
        sample = islice(keys.values(), 0, None, 1 + len(keys) // _SAMPLED)
        if not self.workers.is_worth(len(keys)) or not self.cache.missing(work, sample):
            return []
        return self._submit(work, keys, function, calls, self._unstarted(work, keys)[:FILES_AHEAD])

    def cached(
        self, work: str, keys: Mapping[str, str], function: Callable[..., T], calls: Calls
    ) -> Iterator[tuple[str, T]]:
        """Each path with its result: from the cache by its key, or else computed and counted as `work`."""
        started = self._started[work]
        # It is sooner done here than behind a queue of other work.
        waiting = self._unstarted(work, keys) if started or not self.workers.is_busy else []
        for paths in batches(list(keys)):
            while waiting and (len(started) <= FILES_AHEAD // 2 or waiting[0] in paths):
                self._submit(work, keys, function, calls, waiting[:FILES_AHEAD])
                del waiting[:FILES_AHEAD]
            results: dict[str, T] = dict(self.cache.get_many(work, [keys[path] for path in paths]))
            if missing := {keys[path]: path for path in paths if keys[path] not in results}:
                packed = {key: result_of(*place) for key in missing if (place := started.pop(key, None))}
                if rest := [key for key in missing if key not in packed]:
                    packed.update(
                        zip(rest, packed_results(function, calls([missing[key] for key in rest])), strict=True)
                    )
                self.cache.put(work, [(path, key, packed[key]) for key, path in missing.items()])
                self.work[work] += len(missing)
                results |= {key: unpack(data) for key, data in packed.items()}
            yield from ((path, results[keys[path]]) for path in paths)

    def _unstarted(self, work: str, keys: Mapping[str, str]) -> list[str]:
        """The first path of each key that nothing has or is computing. None if they are too few for the workers."""
        if not self.workers.is_worth(len(keys)):
            return []
        missing = self.cache.missing(work, keys.values()).difference(self._started[work])
        first: dict[str, str] = {}
        paths = [path for path, key in keys.items() if key in missing and first.setdefault(key, path) == path]
        return paths if self.workers.is_worth(len(paths)) else []

    def _submit(
        self, work: str, keys: Mapping[str, str], function: Callable[..., object], calls: Calls, paths: list[str]
    ) -> list[Job]:
        places = self.workers.start(function, calls(paths), compress=True) if paths else []
        self._started[work].update(zip(map(keys.__getitem__, paths), places, strict=True))
        return list({job: None for job, _ in places})

    def forget(self) -> None:
        """For a rebuild, which takes nothing from before."""
        self.cache.clear()
        self._started.clear()
