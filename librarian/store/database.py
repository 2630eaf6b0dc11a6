"""Reading a DuckDB file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from librarian.errors import Damaged
from librarian.model.reply import Row

DATABASE_FILE = "librarian.duckdb"
TEXT_FOLDER = "text"  # Beside it.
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


class Database:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection

    @classmethod
    def read_only(cls, path: Path) -> "Database":
        with opening_damage_named():
            connection = duckdb.connect(str(path), read_only=True, config=CONFIG)
        connection.execute("SET enable_progress_bar = false")
        return cls(connection)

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
        return self.column("SELECT table_name FROM information_schema.tables WHERE table_schema = 'main' ORDER BY 1")

    def columns(self, table: str) -> dict[str, str]:
        relation = self.connection.sql(f"FROM {quoted(table)}")
        return dict(zip(relation.columns, map(str, relation.types), strict=True))

    def close(self) -> None:
        self.connection.close()
