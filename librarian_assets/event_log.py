"""The event log of a single machine. Each home's dagster.yaml names this class, so it must keep its path."""

from typing import Any

from librarian_assets.instance.query_cache import QueryCache
from librarian_assets.instance.sqlite import PooledSqliteEventLog


class EventLog(QueryCache, PooledSqliteEventLog):
    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> "EventLog":
        return cls(inst_data=inst_data, **config_value)
