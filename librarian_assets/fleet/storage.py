"""dagster-postgres's storage, with its connections kept.

Its own connects for every statement, and a build makes thousands. The tables are the same.
"""

import functools
import os
import re
from typing import Any

import dagster as dg
import sqlalchemy
from dagster_postgres import DagsterPostgresStorage, PostgresEventLogStorage

from librarian_resources.remembering import Remembering

_CONNECTIONS_KEPT = 2  # In each process. Dagster nests some statements, and so uses two at once.


@functools.cache
def _engine(url: str, _process: int) -> sqlalchemy.Engine:
    """A forked process must not share its parent's connections. Each sensor tick opens the storage anew."""
    engine = sqlalchemy.create_engine(
        url, isolation_level="AUTOCOMMIT", pool_size=_CONNECTIONS_KEPT, max_overflow=-1, pool_pre_ping=True
    )
    sqlalchemy.event.listen(engine, "connect", _commit_without_waiting)
    return engine


def _commit_without_waiting(connection: Any, _record: object) -> None:
    """Creating a run is hundreds of commits. A crash of Postgres may then lose the last ones, and corrupts nothing."""
    with connection.cursor() as cursor:
        cursor.execute("SET synchronous_commit = off")


class _EventLog(Remembering, PostgresEventLogStorage):
    pass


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
        storage._event_log_storage = _EventLog(url, should_autocreate_tables=False)
        for part in (storage._run_storage, storage._event_log_storage, storage._schedule_storage):
            part._engine = _engine(url, os.getpid())
        return storage
