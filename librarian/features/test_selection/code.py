"""A snapshot's entities and file texts, loaded into memory for test selection."""

import re
from collections import defaultdict
from collections.abc import Iterator
from posixpath import dirname, join
from typing import Any, NamedTuple

import duckdb

from librarian.shipped import sql
from librarian.sources.documents import Malformed, from_json, from_toml
from librarian.store.database import Database


class Part(NamedTuple):
    id: str
    name: str
    kind: str
    path: str
    parent: str | None
    start_line: int
    line: int
    end_line: int
    is_function: bool


class File(NamedTuple):
    language: str
    role: str
    is_code: bool


class Code:
    def __init__(self, db: Database) -> None:
        self.db = db
        self.files = {
            path: File(*rest)
            for path, *rest in db.tuples("SELECT path, language, role, is_code FROM files ORDER BY path")
        }
        self.parts = {row[0]: Part(*row) for row in db.tuples(sql("queries/test_selection/selection_parts"))}
        self.members: dict[str | None, list[Part]] = defaultdict(list)
        for part in self.parts.values():
            self.members[part.parent].append(part)
        self.bases: dict[str, list[str]] = defaultdict(list)  # Ids, or names for those from outside the repository.
        for source, base in db.tuples(sql("queries/test_selection/selection_bases")):
            self.bases[source].append(base)
        # A route, table, column, setting or template; or a file, with those that it declares.
        self.linked: dict[str, list[str]] = dict(db.tuples(sql("queries/test_selection/selection_linked")))
        self._texts: dict[str, str] = dict(db.tuples(sql("queries/test_selection/selection_texts")))
        self._lines: dict[str, list[str]] = {}
        self._documents: dict[str, dict[str, Any]] = {}
        self._matching: dict[str, frozenset[str] | None] = {}

    def document(self, path: str) -> dict[str, Any]:
        """A manifest in JSON or TOML. Empty if it is missing or broken, which its own tool reports."""
        if path not in self._documents:
            try:
                self._documents[path] = (from_toml if path.endswith(".toml") else from_json)(self.text(path) or "{}")
            except Malformed:
                self._documents[path] = {}
        return self._documents[path]

    def matching(self, pattern: str) -> frozenset[str] | None:
        """The files in whose `/path` a repository's pattern is found, by RE2, which never backtracks.

        None for a pattern that RE2 cannot read.
        """
        if pattern not in self._matching:
            query = "SELECT path FROM files WHERE is_code AND regexp_matches('/' || path, $pattern)"
            try:
                self._matching[pattern] = frozenset(self.db.column(query, pattern=pattern))
            except duckdb.InvalidInputException:
                self._matching[pattern] = None
        return self._matching[pattern]

    def text(self, path: str) -> str:
        if path not in self._texts:
            query = "SELECT text FROM contents WHERE path = $path"
            self._texts[path] = (path in self.files and self.db.value(query, path=path)) or ""
        return self._texts[path]

    def lines(self, path: str, first: int, last: int) -> str:
        if path not in self._lines:
            self._lines[path] = self.text(path).split("\n")
        return "\n".join(self._lines[path][first - 1 : last])

    def source(self, part: Part) -> str:
        return self.lines(part.path, part.start_line, part.end_line)

    def heading(self, part: Part) -> str:
        """Its decorators or annotations, and the line of its name."""
        return self.lines(part.path, part.start_line, part.line)

    def within(self, outer: str) -> Iterator[Part]:
        for part in self.members.get(outer, ()):
            yield part
            yield from self.within(part.id)

    def lineage(self, class_id: str) -> list[str]:
        """The class, then its ancestors, the nearest first."""
        found = [class_id]
        for each in found:
            found += [base for base in self.bases.get(each, ()) if base not in found]
        return found

    def matches(self, path: str, pattern: re.Pattern[str]) -> Iterator[tuple[str, int]]:
        """The innermost entity around each match, and the line."""
        text, line, position = self.text(path), 1, 0
        for match in pattern.finditer(text):
            line, position, holder = line + text.count("\n", position, match.start()), match.start(), path
            while inner := [each for each in self.members.get(holder, ()) if each.start_line <= line <= each.end_line]:
                holder = inner[0].id
            yield holder, line

    def nearest(self, path: str, *names: str) -> str | None:
        """The closest file with one of these names, in the path's folder or above."""
        return next((at for folder in above(path) for name in names if (at := join(folder, name)) in self.files), None)


def above(path: str) -> Iterator[str]:
    """The folders that hold it, from the innermost to the root, which is the empty string."""
    while path:
        yield (path := dirname(path))


def is_under(path: str, folder: str) -> bool:
    return not folder or path.startswith(f"{folder}/")
