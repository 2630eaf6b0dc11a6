"""dagster-postgres's storage, with its connections kept.

Its own connects for every statement, and a build makes thousands. The tables are the same.
"""

import functools
import os
import re
import time
from typing import Any

import dagster as dg
import sqlalchemy
from dagster_postgres import DagsterPostgresStorage, PostgresEventLogStorage

_CONNECTIONS_KEPT = 2  # In each process. Dagster nests some statements, and so uses two at once.
_KNOWN_SECONDS = 5  # As long as the sensor that removes a partition may take anyway.


@functools.cache
def _engine(url: str, _process: int) -> sqlalchemy.Engine:
    """A forked process must not share its parent's connections. Each sensor tick opens the storage anew."""
    return sqlalchemy.create_engine(
        url, isolation_level="AUTOCOMMIT", pool_size=_CONNECTIONS_KEPT, max_overflow=-1, pool_pre_ping=True
    )


class _EventLog(PostgresEventLogStorage):
    """Dagster asks these two questions for each dependency of each asset, which is half of a run's statements."""

    def __init__(self, url: str) -> None:
        self._tables: set[str] = set()
        self._partitions: dict[tuple[str, str], float] = {}
        super().__init__(url, should_autocreate_tables=False)

    def has_table(self, table_name: str) -> bool:
        if table_name not in self._tables and super().has_table(table_name):
            self._tables.add(table_name)
        return table_name in self._tables

    def has_dynamic_partition(self, partitions_def_name: str, partition_key: str) -> bool:
        key, now = (partitions_def_name, partition_key), time.monotonic()
        if now >= self._partitions.get(key, now) and super().has_dynamic_partition(*key):
            self._partitions[key] = now + _KNOWN_SECONDS
        return now < self._partitions.get(key, now)


@functools.cache
def _create_tables(url: str) -> None:
    DagsterPostgresStorage(url)


class Storage(DagsterPostgresStorage):
    @classmethod
    def config_type(cls) -> Any:
        return {"postgres_url": dg.Field(dg.StringSource)}

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> "Storage":
        # dagster-postgres installs this driver, and SQLAlchemy's default is now another.
        url = re.sub(r"^postgres(ql)?://", "postgresql+psycopg2://", config_value["postgres_url"])
        _create_tables(url)
        storage = cls(url, should_autocreate_tables=False, inst_data=inst_data)
        storage._event_log_storage = _EventLog(url)
        for part in (storage._run_storage, storage._event_log_storage, storage._schedule_storage):
            part._engine = _engine(url, os.getpid())
        return storage
