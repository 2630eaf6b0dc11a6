"""Deletes rows and files from Dagster's event log directly, because Dagster has no public API for them."""

from collections.abc import Iterable
from typing import Any

import dagster as dg
from sqlalchemy import bindparam, text

from librarian.batches import batches
from librarian.shipped import sql
from librarian.store.home import Home
from librarian_assets.instance.home import event_log_folder

_EVENTS_AT_ONCE = 5_000


def prune_events(instance: dg.DagsterInstance, repositories: Iterable[str], check_results_kept: int) -> set[str]:
    """Deletes old runless events and check results. Returns the runs that hold a partition's last materialization."""
    storage: Any = instance.event_log_storage
    names: Any = bindparam("repositories", ["", *repositories], expanding=True)
    with storage.index_connection() as index:
        shown = set(index.scalars(text(sql("queries/dagster/runs_still_shown")).bindparams(names)))
        superseded = list(index.scalars(text(sql("queries/dagster/superseded_reports")).bindparams(names)))
    for batch in batches(superseded, _EVENTS_AT_ONCE):
        events: Any = bindparam("events", list(batch), expanding=True)
        with storage.index_connection() as index:
            index.execute(text("DELETE FROM asset_event_tags WHERE event_id IN :events").bindparams(events))
            index.execute(text("DELETE FROM event_logs WHERE id IN :events").bindparams(events))
    with storage.index_connection() as index:
        index.execute(text(sql("queries/dagster/trim_check_history")), {"kept": check_results_kept})
    if storage.is_run_sharded:  # SQLite keeps a second copy of runless events, which nothing reads.
        with storage.run_connection("") as shard:
            storage.delete_events_for_run(shard, "")
    return shown


def delete_run(instance: dg.DagsterInstance, home: Home, run_id: str) -> None:
    instance.delete_run(run_id)
    for shard in event_log_folder(home).glob(f"{run_id}.db*"):  # Dagster empties the run's database, but leaves it.
        shard.unlink()
