"""The context passed to each Python step: its sources, the database, the cache and the worker pool."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from librarian.batches import batches
from librarian.engine.observation import Observation
from librarian.engine.workers import Arguments, Job, Workers, packed_results, result_of
from librarian.shipped import sql
from librarian.store.cache import Cache, unpack
from librarian.store.working import WorkingDatabase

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
    _started: dict[tuple[str, str], tuple[Job, int]] = field(default_factory=dict)

    def texts(self, paths: Sequence[str]) -> dict[str, str]:
        """Decoded and masked. A step that calls this reads `contents`."""
        ends = {"first": min(paths, default=""), "last": max(paths, default="")}
        return dict(self.db.tuples(sql("queries/engine/texts"), paths=json.dumps(list(paths)), **ends))

    def start(self, work: str, keys: Mapping[str, str], function: Callable[..., object], calls: Calls) -> list[Job]:
        """Has the workers compute what `cached` will be asked for, if there is enough to do."""
        if not self.workers.is_worth(len(keys)):
            return []
        missing = self.cache.missing(work, keys.values())
        paths = list(
            {key: path for path, key in keys.items() if key in missing and (work, key) not in self._started}.values()
        )
        if not self.workers.is_worth(len(paths)):
            return []
        places = self.workers.start(function, calls(paths))
        self._started |= {(work, keys[path]): place for path, place in zip(paths, places, strict=True)}
        return list({job: None for job, _ in places})

    def cached(
        self, work: str, keys: Mapping[str, str], function: Callable[..., T], calls: Calls
    ) -> Iterator[tuple[str, T]]:
        """Each path with its result: from the cache by its key, or else computed and counted as `work`."""
        if not self.workers.is_busy:  # Otherwise it is sooner done here than behind their queue.
            self.start(work, keys, function, calls)
        for paths in batches(list(keys)):
            results: dict[str, T] = dict(self.cache.get_many(work, [keys[path] for path in paths]))
            if missing := {keys[path]: path for path in paths if keys[path] not in results}:
                packed = {key: result_of(*place) for key in missing if (place := self._started.pop((work, key), None))}
                if rest := [key for key in missing if key not in packed]:
                    packed.update(
                        zip(rest, packed_results(function, calls([missing[key] for key in rest])), strict=True)
                    )
                self.cache.put(work, [(path, key, packed[key]) for key, path in missing.items()])
                self.work[work] += len(missing)
                results |= {key: unpack(data) for key, data in packed.items()}
            yield from ((path, results[keys[path]]) for path in paths)

    def forget(self) -> None:
        """For a rebuild, which takes nothing from before."""
        self.cache.clear()
        self._started.clear()
