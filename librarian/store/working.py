"""The working database: a checkout's tables while they are being built. Its one writer holds the checkout's lock.

It starts as a copy of the last snapshot, and becomes the next one. So it needs no write-ahead log: one that was not
saved is thrown away.
"""

import copy
import itertools
import os
import shutil
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb

from librarian.digest import digest
from librarian.shipped import engine_version, sql
from librarian.store.database import CONFIG, DATABASE_FILE, TEXT_FOLDER, Database, literal, quoted
from librarian.store.files import sync
from librarian.store.home import Repository
from librarian.store.marks import is_intact, mark_of, write_mark

MEMORY_LIMIT = "512MB"  # DuckDB spills to disk beyond this. Its default is most of the machine's memory.
_BATCH_ROWS = 50_000
_CATALOG = Path(DATABASE_FILE).stem

Rows = Iterable[Sequence[Any]]


def working_folder(repository: Repository) -> Path:
    return repository.folder / f"work-{engine_version()[:12]}"


def prepare(repository: Repository, seed: Path | None) -> None:
    """Unless the last build saved its work, starts from the snapshot in the folder `seed`, or else from nothing."""
    folder = working_folder(repository)
    for found in repository.folder.glob("work-*"):
        if not is_intact(found):
            shutil.rmtree(found)
    if not folder.exists():
        folder.mkdir(parents=True)
        if seed and is_intact(seed):
            try:
                _copy(seed, folder)
            except OSError:
                shutil.rmtree(folder)
                folder.mkdir()


def refuse_as_seed(repository: Repository) -> None:
    """The next build starts from nothing, as the free blocks of a copied database still hold what was deleted."""
    for mark in repository.folder.glob("snapshots/*/saved-*"):
        mark.unlink()
    for folder in repository.folder.glob("work-*"):
        shutil.rmtree(folder)


def _copy(seed: Path, folder: Path) -> None:
    shutil.copyfile(seed / DATABASE_FILE, folder / DATABASE_FILE)
    shutil.copytree(seed / TEXT_FOLDER, folder / TEXT_FOLDER, copy_function=_link_or_copy)
    shutil.copyfile(mark_of(seed), mark_of(folder))
    threading.Thread(target=_flush, args=[folder / DATABASE_FILE], daemon=True).start()


def _flush(file: Path) -> None:
    """Early, so that saving has only the changes to wait for. If it fails, so will that."""
    with suppress(OSError):
        sync(file)


def _link_or_copy(source: str, target: str) -> None:
    """The text index's files are replaced and never edited, so snapshots can share them."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


class WorkingDatabase(Database):
    def __init__(self, repository: Repository, threads: int = 1, seed: Path | None = None) -> None:
        """Starts again where the file was built by other code, or is damaged."""
        self.folder = working_folder(repository)
        self._in_parts: set[str] = set()
        prepare(repository, seed)
        mark_of(self.folder).unlink(missing_ok=True)
        sync(self.folder)
        try:
            super().__init__(self._connect(threads))
        except duckdb.Error:
            shutil.rmtree(self.folder)
            self.folder.mkdir()
            super().__init__(self._connect(threads))
        self.is_open = True

    def _connect(self, threads: int) -> duckdb.DuckDBPyConnection:
        limits: dict[str, Any] = {
            "memory_limit": MEMORY_LIMIT,
            "threads": threads,
            "temp_directory": str(self.folder / "spilled"),
        }
        connection = duckdb.connect(config=CONFIG | limits)
        try:
            file = literal(str(self.folder / DATABASE_FILE))
            connection.execute(f"ATTACH {file} AS {_CATALOG} (RECOVERY_MODE no_wal_writes)")
            _enter(connection)
            if not connection.execute("SELECT 1 FROM duckdb_tables() WHERE table_name = 'build_log'").fetchall():
                connection.execute(f"BEGIN; {sql('schema/_types')} {sql('schema/_bookkeeping')} COMMIT")
        except duckdb.Error:
            connection.close()
            raise
        return connection

    def beside(self) -> "WorkingDatabase":
        """The same database, for another thread."""
        other = copy.copy(self)
        other.connection = self.connection.cursor()
        _enter(other.connection)
        return other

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
        for _ in self._appending(table, rows):
            pass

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
            rows = f"DELETE FROM {quoted(table)} WHERE {quoted(column)} IN (SELECT unnest($parts::VARCHAR[]))"
            records = "DELETE FROM build.parts WHERE name = $table AND part IN (SELECT unnest($parts::VARCHAR[]))"
            self.tuples(rows, parts=outdated)
            self.tuples(records, table=table, parts=outdated)
        if stale:
            totals = dict.fromkeys(stale, (0, 0))
            # Rows are hashed as JSON because hash() gives [], [NULL] and NULL alike.
            # They are summed because XOR misses swaps.
            by_part = f"SELECT {quoted(column)}, count(*), sum(hash(to_json(incoming))) FROM incoming GROUP BY ALL"
            for _ in self._appending(table, produce(stale)):
                for part, count, hashes in self.tuples(by_part):
                    totals[part] = (totals[part][0] + count, totals[part][1] + hashes)
            parts = [(table, part, keys[part], count, str(hashes)) for part, (count, hashes) in totals.items()]
            with self.offering("SELECT * REPLACE ('' AS row_hashes) FROM build.parts", parts):
                self.connection.execute("INSERT INTO build.parts FROM incoming")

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

    def save(self) -> None:
        self.connection.execute(f"CHECKPOINT {_CATALOG}")
        self.close()
        write_mark(self.folder)

    def close(self) -> None:
        self.is_open = False
        super().close()

    def discard(self) -> None:
        with suppress(duckdb.Error):
            self.connection.execute("PRAGMA disable_checkpoint_on_shutdown")
        with suppress(duckdb.Error):
            self.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def disown(self) -> None:
        """The damage may have come from the snapshot, so the next build starts from nothing."""
        self.discard()
        with suppress(OSError):
            self.folder.mkdir()
            write_mark(self.folder)

    def _appending(self, table: str, rows: Rows) -> Iterator[None]:
        """Pauses after each batch, while that is still `incoming`."""
        remaining = iter(rows)
        while batch := list(itertools.islice(remaining, _BATCH_ROWS)):
            with self.offering(f"SELECT * FROM {quoted(table)}", batch):
                self.connection.execute(f"INSERT INTO {quoted(table)} SELECT * FROM incoming")
                yield

    @contextmanager
    def offering(self, shape: str, rows: Sequence[Sequence[Any]]) -> Iterator[None]:
        """Offers the rows as the table `incoming`, with the columns of the query `shape`."""
        import pyarrow  # A review that builds nothing comes through this module too.

        schema = self.connection.sql(shape).limit(0).to_arrow_table().schema
        columns = [
            pyarrow.array(values, field.type) for values, field in zip(zip(*rows, strict=True), schema, strict=True)
        ]
        self.connection.register("incoming", pyarrow.Table.from_arrays(columns, schema=schema))
        yield
        self.connection.unregister("incoming")


def _enter(connection: duckdb.DuckDBPyConnection) -> None:
    connection.execute(f"USE {_CATALOG}; SET enable_progress_bar = false")
