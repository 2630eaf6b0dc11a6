"""Marks files that the library has deprecated. It reads the current `library.yaml`, so no refresh is needed."""

from collections.abc import Iterable
from pathlib import Path

from librarian.model.defeater import Defeater
from librarian.model.reply import Row
from librarian.store.library_file.catalog import FILE, Catalog, read_catalog
from librarian.store.library_file.content import path_in

MARK = "deprecated"  # The key that is true in a row from such a file.


def deprecated_paths(root: Path, catalog: Catalog | None = None) -> frozenset[str]:
    """Those that only deprecated entries name."""
    catalog = catalog or read_catalog(root)
    retired = [entry.location for entry in catalog.entries if entry.status == "deprecated"]

    def paths(locations: Iterable[str | None]) -> frozenset[str]:
        return frozenset(filter(None, (path_in(root, location) for location in locations if location)))

    return paths(retired) - paths(entry.location for entry in catalog.active) if retired else frozenset()


def marked(row: Row, deprecated: frozenset[str]) -> Row:
    return row | {MARK: True} if row["path"] in deprecated else row


def deprecation_doubts(rows: Iterable[Row]) -> list[Defeater]:
    paths = dict.fromkeys(row["path"] for row in rows if row.get(MARK))
    return [Defeater("user_override", "high", path, f"{FILE} marks this source as deprecated.") for path in paths]
