"""What a step's function is given."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from librarian.analysis.observation import Observation
from librarian.pipeline.workers import Workers
from librarian.store.cache import Cache, unpack
from librarian.store.working import WorkingDatabase

T = TypeVar("T")

_FILES_AT_ONCE = 250  # Bounds how much text is in memory.


@dataclass
class Context:
    observed: Observation
    db: WorkingDatabase
    cache: Cache
    workers: Workers
    work: Counter[str] = field(default_factory=Counter)  # What was really done, such as "parsed", by count.
    report_problems: dict[str, str] = field(default_factory=dict)  # Why reports in librarian.toml were not imported.

    def texts(self, paths: Sequence[str]) -> dict[str, str]:
        """Decoded and masked. A step that calls this reads `contents`."""
        query = "SELECT path, text FROM contents WHERE path IN (SELECT unnest($paths::VARCHAR[]))"
        return dict(self.db.tuples(query, paths=list(paths)))

    def cached(
        self,
        work: str,
        keys: Mapping[str, str],
        function: Callable[..., T],
        arguments: Callable[[list[str]], Sequence[Sequence[Any]]],
    ) -> Iterator[tuple[str, T]]:
        """Each path with its result: from the cache by its key, or else computed on all cores and counted as `work`.

        `arguments` gives those of `function` for each of the paths that the cache lacks.
        """
        for paths in batches(list(keys)):
            results: dict[str, T] = dict(self.cache.get_many(work, [keys[path] for path in paths]))
            if missing := list({keys[path]: path for path in paths if keys[path] not in results}.values()):
                packed = self.workers.packed_results(function, arguments(missing))
                entries = [(path, keys[path], data) for path, data in zip(missing, packed, strict=True)]
                self.cache.put(work, entries)
                self.work[work] += len(missing)
                results |= {key: unpack(data) for _, key, data in entries}
            yield from ((path, results[keys[path]]) for path in paths)


def batches(items: list[T], size: int = _FILES_AT_ONCE) -> Iterator[list[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))
