"""Query-independent search data for a snapshot (files, paths, change counts), cached between queries."""

import functools
import math
import weakref
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from librarian.features.search.mentions import Paths, module_of, squashed
from librarian.repositories.reading import Reading
from librarian.shipped import sql
from librarian.store.database import Database
from librarian.store.text_index import Corpus


class File(NamedTuple):
    role: str
    language: str
    is_code: bool
    lines: int

    @property
    def is_source(self) -> bool:
        return self.role == "source" and self.is_code


class Changes(NamedTuple):
    recent: float
    ever: float  # Each commit is shared among its files.


class Catalog:
    def __init__(self, reading: Reading) -> None:
        self._db: Database = weakref.proxy(reading.db)  # So that this is dropped with the snapshot.
        folder = reading.snapshot.text_folder
        rows = self._db.tuples("SELECT path, role, language, is_code, lines FROM files WHERE skipped IS NULL")
        self.files = {path: File(*rest) for path, *rest in rows}
        self.corpus = functools.cache(lambda name: Corpus(folder / name))

    @cached_property
    def paths(self) -> Paths:
        return Paths(self.files)

    @cached_property
    def changes(self) -> dict[str, Changes]:
        return {path: Changes(*rest) for path, *rest in self._db.tuples(sql("queries/search/recent_changes"))}

    @cached_property
    def guides(self) -> list[str]:
        return self._db.column("SELECT DISTINCT path FROM guide_passages")

    @cached_property
    def places(self) -> dict[str, tuple[str, list[str]]]:
        """Each file's name and its folders, as `squashed` writes them."""
        folders = functools.cache(lambda folder: [squashed(part) for part in folder.split("/")])
        modules = {path: module_of(path).rpartition("/") for path in self.files}
        return {path: (squashed(name), folders(folder)) for path, (folder, _, name) in modules.items()}

    @cached_property
    def namesakes(self) -> Counter[str]:
        """How many source files have each name."""
        return Counter(self.places[path][0] for path, file in self.files.items() if file.is_source)

    def narrowness(self, folder: str) -> float:
        """From 0 for a folder that has all the source, to 1 for one that has none."""
        return 1 - math.log1p(self._below[folder] + self.namesakes[folder]) / math.log(2 * self.namesakes.total() + 2)

    @cached_property
    def _below(self) -> Counter[str]:
        source = (path for path, file in self.files.items() if file.is_source)
        return Counter(folder for path in source for folder in set(self.places[path][1]))


_catalogs = weakref.WeakKeyDictionary[Database, Catalog]()


def catalog_of(reading: Reading) -> Catalog:
    if reading.db not in _catalogs:
        _catalogs[reading.db] = Catalog(reading)
    return _catalogs[reading.db]
