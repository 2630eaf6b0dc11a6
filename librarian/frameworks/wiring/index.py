"""The tables as the framework steps of one build share them: each query runs once, and each file is fetched once."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from typing import Any, Generic, TypeVar

from librarian.digest import digest
from librarian.engine.context import Context
from librarian.shipped import sql

T = TypeVar("T")
Rows = list[tuple[Any, ...]]

_LINES_A_QUERY = 15_000  # A query costs about as much as the rows for this many lines of code.
_MOST_LINES = 1_000_000  # Whose rows may be in memory without being needed.


class Index:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.rows, self.version, self.changed_since = cache(self._rows), cache(self._version), cache(self._changed)
        self.site_versions, self.paths = cache(self._site_versions), cache(self._paths)
        self._code: FileRows[dict[str, str]] = FileRows(
            self, sql("queries/maps/code_texts"), lambda _, rows: dict(rows)
        )
        self.likely: set[str] = set()  # The files that the reader now running read last time.
        self.once: Callable[[Callable[[Index], Any]], Any] = cache(lambda make: make(self))

    @cached_property
    def files(self) -> dict[str, tuple[str, str, str | None, bool]]:
        """Each file's language, role and hash, and whether it is parsed. In the order of their paths."""
        query = "SELECT path, language, role, text_hash, skipped IS NULL FROM files ORDER BY path"
        return {row[0]: row[1:] for row in self.context.db.tuples(query)}

    @cached_property
    def lines(self) -> int:
        return int(self.context.db.value("SELECT coalesce(sum(lines), 0) FROM files WHERE is_code AND skipped IS NULL"))

    @cached_property
    def roles(self) -> dict[str, str]:
        return {path: role for path, (_, role, _, is_read) in self.files.items() if is_read and role != "vendored"}

    @cached_property
    def folders(self) -> set[str]:
        found = {""} if self.roles else set()
        for path in self.roles:
            while (path := path.rpartition("/")[0]) not in found:
                found.add(path)
        return found

    def _paths(self, pattern: re.Pattern[str]) -> tuple[dict[str, str], str]:
        """The roles of those that match, and a digest of that."""
        found = {path: self.roles[path] for path in filter(pattern.search, self.roles)}
        return found, digest("\0".join(found), " ".join(found.values()))

    @cached_property
    def state(self) -> str:
        """For each file, all that its rows in `files`, `contents`, `entities`, `imports` and `resolutions` rest on."""
        resolved = self.context.db.part_versions("resolutions")
        return "\0".join(
            f"{language},{role},{text_hash},{is_read},{resolved.get(path)} {path}"
            for path, (language, role, text_hash, is_read) in self.files.items()
        )

    def texts(self, paths: Sequence[str]) -> dict[str, str]:
        """Interpreters ask for one file of code after another."""
        return (len(paths) == 1 and {**self._code[paths[0]]}) or (self.context.texts(paths) if paths else {})

    def _changed(self, state: str) -> frozenset[str]:
        different = set(state.split("\0")).symmetric_difference(self.state.split("\0"))
        return frozenset(line.partition(" ")[2] for line in different if line)

    def _rows(self, query: str, values: str) -> Rows:
        """`values` are a JSON object."""
        return self.context.db.tuples(query, **json.loads(values))

    def _version(self, query: str, values: str) -> str:
        rows = self.rows(query, values)
        return digest(rows if "ORDER BY" in query else sorted(map(repr, rows)))

    def _site_versions(self, table: str) -> dict[tuple[str, bool], int]:
        """By kind, and by whether they are in tests."""
        rows = self.context.db.tuples(sql("queries/maps/site_versions").format(table=table))
        return {(kind, in_tests): version for kind, in_tests, version in rows}


class FileRows(Generic[T]):
    """What `make` builds from a file's rows of a query, which takes `$paths` and gives the path first."""

    def __init__(self, index: Index, query: str, make: Callable[[str, Rows], T]) -> None:
        self._index, self._query, self._make = index, query, make
        self._made: dict[str, T] = {}
        self._fetched: dict[str, Rows] = {}
        self._expected: set[str] = set()
        self._queries = 0

    def expect(self, paths: Iterable[str]) -> None:
        """They are fetched with the next file that is needed."""
        self._expected.update(paths)

    def __getitem__(self, path: str) -> T:
        if path not in self._made:
            if path not in self._fetched and path in self._index.files:
                self._fetch(path)
            self._made[path] = self._make(path, self._fetched.pop(path, []))
        return self._made[path]

    def _fetch(self, path: str) -> None:
        """All the rest, once single queries have cost as much as that would."""
        self._queries += 1
        files = self._index.files
        is_time = self._index.lines < min(self._queries * _LINES_A_QUERY, _MOST_LINES)
        wanted = files.keys() if is_time else {path, *self._expected, *self._index.likely}
        paths = sorted(wanted - self._made.keys() - self._fetched.keys())
        found = defaultdict(list)
        for row in self._index.context.db.tuples(self._query, paths=json.dumps(paths), first=paths[0], last=paths[-1]):
            found[row[0]].append(row)
        self._fetched |= {one: found[one] for one in paths}
        self._expected.clear()
