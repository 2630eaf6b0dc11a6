"""What a framework's code can ask about the repository. A step that makes a `Project` reads `READS`."""

from fnmatch import fnmatchcase
from functools import cached_property

from librarian.engine.context import Context
from librarian.frameworks.wiring.lookup import Lookup, Site
from librarian.frameworks.wiring.strings import Strings
from librarian.shipped import sql

READS = ("sites", "files", "contents", "entities", "imports", "resolutions", "manifests")


class Project:
    def __init__(self, context: Context) -> None:
        self.db, self.texts = context.db, context.texts
        self.lookup = Lookup(context)
        self.strings = Strings(self.lookup)
        self.unfinished: set[str] = set()  # The files of routes in which an interpreter reached a limit.
        self._sites: dict[tuple[str, bool, str], list[Site]] = {}

    def sites(self, kinds: str, with_tests: bool = False, table: str = "sites") -> list[Site]:
        """Those of some kinds, separated by spaces, in the order of the code. Vendored files have none."""
        if (key := (kinds, with_tests, table)) not in self._sites:
            query = sql("queries/maps/sites_of_kinds").format(table=table)
            rows = self.db.tuples(query, kinds=kinds.split(), with_tests=with_tests) if self._has(kinds, table) else []
            self._sites[key] = [Site(*row) for row in rows]
        return self._sites[key]

    def _has(self, kinds: str, table: str) -> bool:
        """Most frameworks find nothing in a given repository, and this spares each its query."""
        return table != "sites" or not self._kinds.isdisjoint(kinds.split())

    @cached_property
    def _kinds(self) -> set[str]:
        return set(self.db.column("SELECT DISTINCT kind FROM sites"))

    @cached_property
    def roles(self) -> dict[str, str]:
        """The role of each file that is read and not vendored, in the order of their paths."""
        query = "SELECT path, role FROM files WHERE skipped IS NULL AND role <> 'vendored' ORDER BY path"
        return dict(self.db.tuples(query))

    def folders_using(self, package: str) -> list[str]:
        """The folders, with `.` for the root, whose manifests depend on a package that fits a shell glob."""
        return sorted({folder for folder, key in self._dependencies if fnmatchcase(key.lower(), package)})

    @cached_property
    def _dependencies(self) -> list[tuple[str, str]]:
        return self.db.tuples("SELECT directory, unnest(dependencies).key FROM manifests")
