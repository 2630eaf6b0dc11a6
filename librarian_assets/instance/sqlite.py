"""Dagster's SQLite event log, with pooled connections. The file format is unchanged.

Dagster creates an engine for every statement, so it compiles the SQL and checkpoints the file each time. With this many
assets, that is most of a run's time.
"""

import functools
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import sqlalchemy
from dagster._core.storage.event_log import SqliteEventLogStorage
from dagster._core.storage.event_log.sqlite.sqlite_event_log import INDEX_SHARD_NAME
from dagster._core.storage.sqlite import SQLITE_BUSY_TIMEOUT_SECONDS

_ENGINES_KEPT = 8  # One for each database file: the index, runless events, and the runs being written or watched.


@functools.lru_cache(_ENGINES_KEPT)
def _engine(address: str) -> sqlalchemy.Engine:
    engine = sqlalchemy.create_engine(address, connect_args={"timeout": SQLITE_BUSY_TIMEOUT_SECONDS}, max_overflow=-1)

    @sqlalchemy.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA synchronous = NORMAL")  # A power cut can lose only the last events.
        connection.execute("PRAGMA wal_autocheckpoint = 100")  # Pages. Few, as a run leaves its WAL file on disk.

    return engine


class PooledSqliteEventLog(SqliteEventLogStorage):
    def has_table(self, table_name: str) -> bool:
        # Does not take `_db_lock`, because Dagster calls this while holding it.
        with _engine(self.conn_string_for_shard(INDEX_SHARD_NAME)).connect() as connection:
            return connection.dialect.has_table(connection, table_name)

    @contextmanager
    def _connect(self, shard: str) -> Iterator[sqlalchemy.Connection]:
        with self._db_lock:
            engine = _engine(self.conn_string_for_shard(shard))
            if shard not in self._initialized_dbs:
                self._initdb(engine)
                self._initialized_dbs.add(shard)
            with engine.begin() as connection:
                yield connection
                has_written = connection.connection.in_transaction
            if has_written and shard != INDEX_SHARD_NAME:
                # The UI watches the database file for new events, but the write only changed the WAL file.
                with suppress(FileNotFoundError):
                    os.utime(self.path_for_shard(shard))
