"""dagster-postgres's storage, with pooled connections. The tables are unchanged.

The original opens a connection for every statement, and a build runs thousands of statements.
"""

import functools
import os
import re
from typing import Any

import dagster as dg
import sqlalchemy
from dagster_postgres import DagsterPostgresStorage, PostgresEventLogStorage

from librarian_assets.instance.internals import replace_connections
from librarian_assets.instance.schema_cache import SchemaCache

_CONNECTIONS_KEPT = 2  # In each process. Dagster nests some statements, and so uses two at once.


@functools.cache
def _engine(url: str, _process: int) -> sqlalchemy.Engine:
    """Cached, as each sensor tick reopens the storage. One for each process, as a fork cannot share connections."""
    engine = sqlalchemy.create_engine(
        url, isolation_level="AUTOCOMMIT", pool_size=_CONNECTIONS_KEPT, max_overflow=-1, pool_pre_ping=True
    )
    sqlalchemy.event.listen(engine, "connect", _commit_without_waiting)
    return engine


def _commit_without_waiting(connection: Any, _record: object) -> None:
    """Creating a run takes hundreds of commits. A Postgres crash can now lose the last few, but corrupts nothing."""
    with connection.cursor() as cursor:
        cursor.execute("SET synchronous_commit = off")


class _EventLog(SchemaCache, PostgresEventLogStorage):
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
        # dagster-postgres installs psycopg2, which is no longer SQLAlchemy's default driver.
        url = re.sub(r"^postgres(ql)?://", "postgresql+psycopg2://", config_value["postgres_url"])
        _create_tables(url)
        storage = cls(url, should_autocreate_tables=False, inst_data=inst_data)
        replace_connections(storage, _EventLog(url, should_autocreate_tables=False), _engine(url, os.getpid()))
        return storage
