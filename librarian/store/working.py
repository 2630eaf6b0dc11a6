"""The working database: a checkout's tables while they are being built. Its one writer holds the checkout's lock."""

import itertools
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb

from librarian.digest import digest
from librarian.shipped import engine_version, sql
from librarian.store.database import CONFIG, Database, quoted
from librarian.store.home import Repository

DATABASE_FILE = "librarian.duckdb"
TEXT_FOLDER = "text"
MEMORY_LIMIT = "768MB"  # DuckDB spills to disk beyond this. Its default is most of the machine's memory.
_BATCH_ROWS = 50_000

Rows = Iterable[Sequence[Any]]


def working_folder(repository: Repository) -> Path:
    return repository.folder / f"work-{engine_version()[:12]}"


class WorkingDatabase(Database):
    def __init__(self, repository: Repository, afresh: bool = False) -> None:
        """Starts again where the file was built by other code, or is damaged."""
        self.folder = working_folder(repository)
        self._in_parts: set[str] = set()
        for folder in repository.folder.glob("work-*"):
            if afresh or folder != self.folder:
                shutil.rmtree(folder)
        try:
            super().__init__(self._connect())
        except duckdb.Error:
            shutil.rmtree(self.folder)
            super().__init__(self._connect())

    def _connect(self) -> duckdb.DuckDBPyConnection:
        self.folder.mkdir(parents=True, exist_ok=True)
        connection = duckdb.connect(str(self.folder / DATABASE_FILE), config=CONFIG | {"memory_limit": MEMORY_LIMIT})
        try:
            connection.execute("SET enable_progress_bar = false")
            if not connection.execute("SELECT 1 FROM duckdb_tables() WHERE table_name = 'build_log'").fetchall():
                connection.execute(f"BEGIN; {sql('schema/_types')} {sql('schema/_bookkeeping')} COMMIT")
        except duckdb.Error:
            connection.close()
            raise
        return connection

    @property
    def text_folder(self) -> Path:
        return self.folder / TEXT_FOLDER

    def replace_with_query(self, table: str, query: str, **values: Any) -> None:
        self.connection.execute(f"CREATE OR REPLACE TABLE {quoted(table)} AS {query}", values)

    def replace_with_view(self, name: str, query: str) -> None:
        self.connection.execute(f"CREATE OR REPLACE VIEW {quoted(name)} AS {query}")

    def replace(self, table: str, rows: Rows) -> None:
        """Rows have the columns of `sql/schema/TABLE.sql`, in order."""
        self.connection.execute(f"DROP TABLE IF EXISTS {quoted(table)}; {sql(f'schema/{table}')}")
        self._append(table, rows)

    def replace_parts(
        self, table: str, column: str, keys: Mapping[str, str], produce: Callable[[list[str]], Rows]
    ) -> None:
        """Rewrites only the parts (files or commits, named in `column`) whose key has changed, and drops those gone.

        A part's key must cover all that its rows depend on. `produce` gives the rows of the parts that it is asked
        for, in the order of `keys`, and may correct their keys meanwhile.
        """
        self._in_parts.add(table)
        stored = dict(self.tuples("SELECT part, key FROM build.parts WHERE name = $table", table=table))
        if not stored:
            self.replace(table, [])
        stale = [part for part, key in keys.items() if stored.get(part) != key]
        if outdated := [part for part, key in stored.items() if keys.get(part) != key]:
            among = "IN (SELECT unnest($parts::VARCHAR[]))"
            self.tuples(f"DELETE FROM {quoted(table)} WHERE {quoted(column)} {among}", parts=outdated)
            self.tuples(f"DELETE FROM build.parts WHERE name = $table AND part {among}", table=table, parts=outdated)
        if stale:
            self._append(table, produce(stale))
            with self.offering("SELECT '' AS part, '' AS key", [(part, keys[part]) for part in stale]):
                written = f"SELECT * FROM {quoted(table)} WHERE {quoted(column)} IN (SELECT part FROM incoming)"
                self.tuples(sql("steps/record_parts").format(written=written, column=quoted(column)), table=table)

    def version(self, table: str) -> tuple[str, int]:
        """A digest of the table's content, whatever the order of its rows, and their number."""
        if table in self._in_parts:
            by_parts = "SELECT coalesce(sum(row_count), 0), sum(row_hashes) FROM build.parts WHERE name = $table"
            count, hashes = self.tuples(by_parts, table=table)[0]
        else:
            whole = f"SELECT count(*), sum(hash(to_json(whole_row))) FROM {quoted(table)} AS whole_row"
            count, hashes = self.tuples(whole)[0]
        return digest(count, hashes or 0), count

    def drop(self, table: str) -> None:
        is_view = self.value(
            "SELECT count(*) FROM duckdb_views() WHERE view_name = $table AND NOT internal", table=table
        )
        self.connection.execute(f"DROP {'VIEW' if is_view else 'TABLE'} IF EXISTS {quoted(table)}")
        self.tuples("DELETE FROM build.parts WHERE name = $table", table=table)

    def discard(self) -> None:
        with suppress(duckdb.Error):
            self.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _append(self, table: str, rows: Rows) -> None:
        remaining = iter(rows)
        while batch := list(itertools.islice(remaining, _BATCH_ROWS)):
            with self.offering(f"SELECT * FROM {quoted(table)}", batch):
                self.connection.execute(f"INSERT INTO {quoted(table)} SELECT * FROM incoming")

    @contextmanager
    def offering(self, shape: str, rows: Sequence[Sequence[Any]]) -> Iterator[None]:
        """Offers the rows as the table `incoming`, with the columns of the query `shape`."""
        import pyarrow

        schema = self.connection.sql(f"{shape} LIMIT 0").to_arrow_table().schema
        columns = zip(zip(*rows, strict=True), schema, strict=True)
        arrays = [pyarrow.array(values, field.type) for values, field in columns]
        self.connection.register("incoming", pyarrow.Table.from_arrays(arrays, schema=schema))
        yield
        self.connection.unregister("incoming")
