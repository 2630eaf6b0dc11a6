"""What a framework's code can ask about the repository. Each read is recorded, so there must be no other way in."""

import json
import re
from collections.abc import Callable, Hashable, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, TypeVar

from librarian.frameworks.wiring.index import Rows
from librarian.frameworks.wiring.lookup import Lookup, Site
from librarian.frameworks.wiring.memory import FOLDER, PATHS, ROLE, SCAN, SITES, Memory, Reads, RecordedQueries
from librarian.frameworks.wiring.strings import Strings
from librarian.shipped import sql

T = TypeVar("T")


class Roles:
    """The role of each file that is read and not vendored. `Project.paths` lists them."""

    def __init__(self, roles: dict[str, str], reads: Reads) -> None:
        self._roles, self._answers = roles, reads.answers

    def get(self, path: str, default: str = "") -> str:
        role = self._answers[ROLE, path] = self._roles.get(path)
        return role or default

    def __contains__(self, path: str) -> bool:
        return bool(self.get(path))


class Project:
    def __init__(self, memory: Memory, reads: Reads) -> None:
        self._memory, self._reads = memory, reads
        self.db = RecordedQueries(memory.index, reads)
        self.lookup = Lookup(memory.index, reads)
        self.roles = Roles(memory.index.roles, reads)
        self.strings = Strings(self.lookup)
        self.unfinished: set[str] = set()  # The files of routes in which an interpreter reached a limit.
        self._sites: dict[tuple[str, bool, str], list[Site]] = {}

    def part(
        self, name: Hashable, find: Callable[["Project"], T], given: str = "", holds: Callable[[T], bool] | None = None
    ) -> T:
        """What `find` makes of a project of its own, or made in an earlier build if what it read is unchanged.

        `given` is a digest of all else that it depends on, or `holds` checks an earlier result against that.
        """
        return self._memory.part(name, given, lambda reads: find(Project(self._memory, reads)), self._reads, holds)

    def has_part(self, name: Hashable, given: str) -> bool:
        return self._memory.has_part(name, given)

    def texts(self, paths: Sequence[str]) -> dict[str, str]:
        self._reads.paths.update(paths)
        return self._memory.index.texts(paths)

    def scan(self, name: str, **values: Any) -> Rows:
        """Searches texts with a query of `sql/queries/maps`. A row starts with a path, and rests on that file alone.

        The query is given the files to search as `$paths`, `$first` and `$last`.
        """
        question = (SCAN, sql(f"queries/maps/{name}"), json.dumps(values))
        self._reads.answers[question] = self._memory.version(question)
        return self._memory.scan(question)

    def sites(self, kinds: str, with_tests: bool = False, table: str = "sites") -> list[Site]:
        """Those of some kinds, separated by spaces, in the order of the code. Vendored files have none."""
        if (key := (kinds, with_tests, table)) not in self._sites:
            questions = [(SITES, table, kind, in_tests) for kind in kinds.split() for in_tests in {False, with_tests}]
            versions = {question: self._memory.version(question) for question in questions}
            self._reads.answers |= versions
            query = sql("queries/maps/sites_of_kinds").format(table=table)
            values = json.dumps({"kinds": kinds.split(), "with_tests": with_tests})
            # Most frameworks find nothing in a given repository, and this spares each its query.
            rows = self._memory.index.rows(query, values) if any(versions.values()) else []
            self._sites[key] = [Site(*row) for row in rows]
        return self._sites[key]

    def paths(self, pattern: str | re.Pattern[str]) -> dict[str, str]:
        """The files in `roles` whose paths have a match, in order, each with its role."""
        found, self._reads.answers[PATHS, re.compile(pattern)] = self._memory.index.paths(re.compile(pattern))
        return dict(found)

    def is_folder(self, path: str) -> bool:
        self._reads.answers[FOLDER, path] = found = path in self._memory.index.folders
        return found

    def folders_using(self, package: str) -> list[str]:
        """The folders, with `.` for the root, whose manifests depend on a package that fits a shell glob."""
        return sorted({folder for folder, key in self._dependencies if fnmatchcase(key.lower(), package)})

    @cached_property
    def _dependencies(self) -> list[tuple[str, str]]:
        return self.db.tuples("SELECT directory, unnest(dependencies).key FROM manifests")
