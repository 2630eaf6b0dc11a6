"""Dagster's SQLite storages, with pooled connections. The file formats are unchanged.

The originals create an engine for every statement, so they compile the SQL and checkpoint the file each time. They also
load every migration script whenever they are opened, which each tick of a sensor does.
"""

import functools
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self

import sqlalchemy
from dagster._core.storage.event_log import SqliteEventLogStorage
from dagster._core.storage.event_log.schema import AssetKeyTable
from dagster._core.storage.event_log.sqlite.sqlite_event_log import INDEX_SHARD_NAME
from dagster._core.storage.runs import SqliteRunStorage
from dagster._core.storage.schedules import SqliteScheduleStorage
from dagster._core.storage.sqlite import SQLITE_BUSY_TIMEOUT_SECONDS, create_db_conn_string
from sqlalchemy.dialects import sqlite

_ENGINES_KEPT = 12  # One for each database file: runs, ticks, the index, and the runs being written or watched.
_SHARED_SHARDS = (INDEX_SHARD_NAME, "")  # The second has the events of no run.


@functools.lru_cache(_ENGINES_KEPT)
def _engine(address: str) -> sqlalchemy.Engine:
    engine = sqlalchemy.create_engine(address, connect_args={"timeout": SQLITE_BUSY_TIMEOUT_SECONDS}, max_overflow=-1)

    @sqlalchemy.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA synchronous = NORMAL")  # A power cut can lose only the last events.

    return engine


@functools.cache
def _created(original: Any, folder: str) -> str:
    """Has Dagster create or check the tables, once in a process. Returns the database's address."""
    return str(original.from_local(folder)._conn_string)


class PooledSqliteRuns(SqliteRunStorage):
    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> Self:
        return cls(_created(SqliteRunStorage, config_value["base_dir"]), inst_data)

    def connect(self) -> Any:
        return _engine(self._conn_string).begin()


class PooledSqliteSchedules(SqliteScheduleStorage):
    """Its tables are created on first use, which `index` never makes."""

    _folder: str

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> Self:
        storage = cls(create_db_conn_string(config_value["base_dir"], "schedules"), inst_data)
        storage._folder = config_value["base_dir"]
        return storage

    def connect(self) -> Any:
        return _engine(_created(SqliteScheduleStorage, self._folder)).begin()


class PooledSqliteEventLog(SqliteEventLogStorage):
    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> Self:
        return cls(inst_data=inst_data, **config_value)

    def has_table(self, table_name: str) -> bool:
        # Does not take `_db_lock`, because Dagster calls this while holding it.
        with _engine(self.conn_string_for_shard(INDEX_SHARD_NAME)).connect() as connection:
            return connection.dialect.has_table(connection, table_name)

    def dispose(self) -> None:
        super().dispose()
        for shard in self._initialized_dbs.difference(_SHARED_SHARDS):  # Closing a run's file removes its WAL file.
            _engine(self.conn_string_for_shard(shard)).dispose()

    def _store_asset_event(self, conn: sqlalchemy.Connection, event: Any, event_id: int) -> None:
        """One prepared statement. The original builds an insert, lets it fail, and builds an update."""
        key, is_indexed = event.dagster_event.asset_key, self._has_asset_key_index_cols_on_connection(conn)
        if key and (values := self._get_asset_entry_values(event, event_id, is_indexed)):
            conn.execute(_asset_upsert(*values), {"asset_key": key.to_string(), **values})

    @contextmanager
    def _connect(self, shard: str) -> Iterator[sqlalchemy.Connection]:
        with self._db_lock:
            engine = _engine(self.conn_string_for_shard(shard))
            if shard not in self._initialized_dbs:
                if not _is_stamped(engine):
                    self._initdb(engine)
                self._initialized_dbs.add(shard)
            with engine.begin() as connection:
                yield connection
                has_written = connection.connection.in_transaction
            if has_written and shard != INDEX_SHARD_NAME:
                # The UI watches the database file for new events, but the write only changed the WAL file.
                with suppress(FileNotFoundError):
                    os.utime(self.path_for_shard(shard))


@functools.cache
def _asset_upsert(*columns: str) -> sqlalchemy.Executable:
    insert = sqlite.insert(AssetKeyTable)
    return insert.on_conflict_do_update(["asset_key"], set_={name: insert.excluded[name] for name in columns})


def _is_stamped(engine: sqlalchemy.Engine) -> bool:
    """Dagster records the schema's version last, once it has created a file's tables."""
    with engine.connect() as connection:
        return connection.dialect.has_table(connection, "alembic_version")
