"""Caches the queries that Dagster repeats against its event log.

For each dependency of each asset, Dagster asks which tables and partitions exist and what was last materialized. With
this many assets that is most of a run's statements.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import dagster as dg
from dagster._core.storage.event_log.base import AssetRecord
from dagster._core.storage.event_log.sql_event_log import SqlEventLogStorage


class QueryCache(SqlEventLogStorage):
    """A mixin. List it before the storage class among the bases."""

    # Query results by asset, kept during one run. An asset's event clears its entry. Other runs' events do not matter,
    # because a repository has one run at a time.
    _results: dict[dg.AssetKey | None, dict[str, Any]] | None = None

    @contextmanager
    def cached_for_run(self) -> Iterator[None]:
        self._results = {}
        try:
            yield
        finally:
            self._results = None

    def store_event(self, event: dg.EventLogEntry) -> None:
        super().store_event(event)
        self._invalidate(event)

    def store_event_batch(self, events: Sequence[dg.EventLogEntry]) -> None:
        super().store_event_batch(events)
        for event in events:
            self._invalidate(event)

    def has_table(self, table_name: str) -> bool:
        return self._exists(("table", table_name), super().has_table)  # type: ignore[safe-super]

    def has_secondary_index(self, name: str) -> bool:
        return self._exists(("index", name), super().has_secondary_index)

    def _has_asset_key_col_on_connection(self, conn: Any, column_name: str) -> bool:
        ask = super()._has_asset_key_col_on_connection
        return self._exists(("column", column_name), lambda name: ask(conn, name))

    def has_dynamic_partition(self, partitions_def_name: str, partition_key: str) -> bool:
        return bool(self._cached(None, super().has_dynamic_partition, partitions_def_name, partition_key))

    def get_latest_tags_by_partition(
        self, asset_key: dg.AssetKey, *arguments: Any, **options: Any
    ) -> Mapping[str, Mapping[str, str]]:
        return dict(self._cached(asset_key, super().get_latest_tags_by_partition, asset_key, *arguments, **options))

    def get_asset_records(self, asset_keys: Sequence[dg.AssetKey] | None = None) -> Sequence[AssetRecord]:
        ask = super().get_asset_records
        if self._results is None or asset_keys is None:
            return ask(asset_keys)
        return [record for key in asset_keys for record in self._cached(key, ask, [key])]

    @cached_property
    def _found(self) -> set[tuple[str, str]]:
        return set()

    def _exists(self, part: tuple[str, str], ask: Callable[[str], bool]) -> bool:
        """Caches only a yes: migrations add to the schema, and never remove from it."""
        if part not in self._found and ask(part[1]):
            self._found.add(part)
        return part in self._found

    def _cached(self, asset: dg.AssetKey | None, ask: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        if self._results is None:
            return ask(*arguments, **options)
        results, query = self._results.setdefault(asset, {}), repr((ask.__name__, arguments, options))
        if query not in results:
            results[query] = ask(*arguments, **options)
        return results[query]

    def _invalidate(self, event: dg.EventLogEntry) -> None:
        if self._results and event.dagster_event and (asset := event.dagster_event.asset_key):
            self._results.pop(asset, None)
