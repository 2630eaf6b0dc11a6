"""Reads the parts of a snapshot as one database.

A part is a DuckDB file with the tables that one build wrote. A name is looked up in the newest part first.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from librarian.digest import digest
from librarian.errors import Damaged
from librarian.model.reply import Row

PART_SUFFIX = ".duckdb"
TEXT_FOLDER = "text"  # Beside the parts.
# No downloads, and no table named after a Python variable.
CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}
_STREAM_ROWS = 2048


def quoted(name: str) -> str:
    """A table's or column's name, which cannot be bound as a value can."""
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    """For the few statements that take no bound value."""
    return "'" + text.replace("'", "''") + "'"


@contextmanager
def damage_named() -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        if "Corrupt database file" in str(error):  # A failed checksum has no class of its own.
            raise Damaged(error) from error
        raise


@contextmanager
def opening_damage_named() -> Iterator[None]:
    try:
        yield
    except (duckdb.IOException, duckdb.SerializationException) as error:
        raise Damaged(error) from error


def part_file(folder: Path, part: str) -> Path:
    return folder / f"{part}{PART_SUFFIX}"


def attach(connection: duckdb.DuckDBPyConnection, folder: Path, parts: Iterable[str]) -> None:
    """They are hidden, so that a user's list of tables has each name once."""
    with opening_damage_named():
        for part in parts:
            file = literal(str(part_file(folder, part)))
            connection.execute(f"ATTACH IF NOT EXISTS {file} AS {quoted(part)} (READ_ONLY, HIDDEN true)")


def look_in(connection: duckdb.DuckDBPyConnection, parts: Iterable[str], before: Sequence[str] = ()) -> None:
    """`parts` has the newest first. Views are in `main` and tables are not, or a view would prefer its own part's."""
    schemas = [*before, *(f"{part}.{schema}" for part in parts for schema in ("data", "main"))]
    connection.execute(f"SET search_path = {literal(','.join(schemas))}; SET enable_progress_bar = false")


class Database:
    def __init__(self, connection: duckdb.DuckDBPyConnection, tables: Iterable[str]) -> None:
        self.connection, self._tables = connection, tables

    @classmethod
    def read_only(cls, folder: Path, parts: Sequence[str], tables: Iterable[str]) -> "Database":
        """A process's readers of one snapshot share what DuckDB has loaded."""
        connection = duckdb.connect(f":memory:{digest(str(folder))}", config=CONFIG)
        attach(connection, folder, parts)
        look_in(connection, parts)
        return cls(connection, tables)

    def tuples(self, query: str, **values: Any) -> list[tuple[Any, ...]]:
        return self.connection.execute(query, values).fetchall()

    def rows(self, query: str, **values: Any) -> list[Row]:
        return list(self.stream(query, **values))

    def column(self, query: str, **values: Any) -> list[Any]:
        return [row[0] for row in self.tuples(query, **values)]

    def value(self, query: str, **values: Any) -> Any:
        return next(iter(self.column(query, **values)), None)

    def stream(self, query: str, **values: Any) -> Iterator[Row]:
        """Run no other query on this database until the rows have all been read."""
        result = self.connection.execute(query, values)
        names = [column[0] for column in result.description]
        while batch := result.fetchmany(_STREAM_ROWS):
            yield from (dict(zip(names, row, strict=True)) for row in batch)

    def tables(self) -> list[str]:
        return sorted(self._tables)

    def columns(self, table: str) -> dict[str, str]:
        relation = self.connection.sql(f"FROM {quoted(table)}")
        return dict(zip(relation.columns, map(str, relation.types), strict=True))

    def close(self) -> None:
        self.connection.close()
