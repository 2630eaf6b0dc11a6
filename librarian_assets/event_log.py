"""The event log of a single machine. Each home's dagster.yaml names this class, so it must keep its path."""

from librarian_assets.instance.schema_cache import SchemaCache
from librarian_assets.instance.sqlite import PooledSqliteEventLog


class EventLog(SchemaCache, PooledSqliteEventLog):
    pass
