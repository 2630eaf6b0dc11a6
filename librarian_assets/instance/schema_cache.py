"""Remembers which tables, indexes and columns an event log has. Dagster asks again for nearly every event."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from dagster._core.storage.event_log.sql_event_log import SqlEventLogStorage


class SchemaCache(SqlEventLogStorage):
    """A mixin. List it before the storage class among the bases."""

    def has_table(self, table_name: str) -> bool:
        return self._exists(("table", table_name), super().has_table)  # type: ignore[safe-super]

    def has_secondary_index(self, name: str) -> bool:
        return self._exists(("index", name), super().has_secondary_index)

    def _has_asset_key_col_on_connection(self, conn: Any, column_name: str) -> bool:
        ask = super()._has_asset_key_col_on_connection
        return self._exists(("column", column_name), lambda name: ask(conn, name))

    @cached_property
    def _found(self) -> set[tuple[str, str]]:
        return set()

    def _exists(self, part: tuple[str, str], ask: Callable[[str], bool]) -> bool:
        """Caches only a yes: migrations add to the schema, and never remove from it."""
        if part not in self._found and ask(part[1]):
            self._found.add(part)
        return part in self._found
