"""Dagster's SQLite event log, with its connections kept.

Dagster's own makes a new engine for every statement, and so compiles the SQL and checkpoints the file each time. For a
run of this many assets that is most of the time. The files are the same, so either class opens them.
"""

import functools
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import sqlalchemy
from dagster._core.storage.event_log import SqliteEventLogStorage
from dagster._core.storage.event_log.sqlite.sqlite_event_log import INDEX_SHARD_NAME
from dagster._core.storage.sqlite import SQLITE_BUSY_TIMEOUT_SECONDS

from librarian_resources.remembering import Remembering

_ENGINES_KEPT = 8  # The index, the events of no run, and the runs that are being written or watched.


@functools.lru_cache(_ENGINES_KEPT)
def _engine(address: str) -> sqlalchemy.Engine:
    engine = sqlalchemy.create_engine(address, connect_args={"timeout": SQLITE_BUSY_TIMEOUT_SECONDS}, max_overflow=-1)

    @sqlalchemy.event.listens_for(engine, "connect")
    def relax(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA synchronous = NORMAL")  # A power cut may lose the last events, and no more.
        connection.execute("PRAGMA wal_autocheckpoint = 100")  # Pages. A run's process leaves its log file behind.

    return engine


class _Connected(SqliteEventLogStorage):
    def has_table(self, table_name: str) -> bool:
        # Without the lock: Dagster asks this while it holds that.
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
                # The UI follows a run by watching this file, and the write went to the log beside it.
                with suppress(FileNotFoundError):
                    os.utime(self.path_for_shard(shard))


class EventLog(Remembering, _Connected):
    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> "EventLog":
        return cls(inst_data=inst_data, **config_value)
