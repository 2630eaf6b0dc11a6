"""Keeps the storage of Librarian's own Dagster instance from growing without end.

Each partition's last materialization stays. With many repositories, reporting them all again would take many ticks.
"""

import time
from typing import Any

import dagster as dg
from sqlalchemy import bindparam, text

from librarian.batches import batches
from librarian.shipped import sql
from librarian.store import registry
from librarian.store.home import Home
from librarian_assets.assets import domains
from librarian_assets.evaluation import EVALUATION, evaluate
from librarian_assets.runs import JOBS, is_owned

RUN_DAYS = 7
RUNS_KEPT = 100  # A build takes about 3 MB.
CHECK_RESULTS_KEPT = 50
TIDY_SECONDS = 1.5  # For deleting runs, in one sensor tick.
_EVENTS_AT_ONCE = 5_000
_FINISHED = [dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.CANCELED]


def tidy(instance: dg.DagsterInstance, home: Home) -> bool:
    """Deletes old runs, and old events that belong to no run. Returns False if it has left some for another go."""
    # Settings in Librarian's home can still name a database that others use.
    assets = {key.to_user_string() for key in instance.all_asset_keys()}
    if not is_owned(instance, home) or assets - {*domains(), EVALUATION}:
        return True
    # Dagster has no public way to find or delete these. Tests guard them against a change in its storage.
    storage: Any = instance.event_log_storage
    names: Any = bindparam("repositories", ["", *registry.registered(home)], expanding=True)
    with storage.index_connection() as index:
        shown = set(index.scalars(text(sql("queries/dagster/runs_still_shown")).bindparams(names)))
        superseded = list(index.scalars(text(sql("queries/dagster/superseded_reports")).bindparams(names)))
    for batch in batches(superseded, _EVENTS_AT_ONCE):
        events: Any = bindparam("events", list(batch), expanding=True)
        with storage.index_connection() as index:
            index.execute(text("DELETE FROM asset_event_tags WHERE event_id IN :events").bindparams(events))
            index.execute(text("DELETE FROM event_logs WHERE id IN :events").bindparams(events))
    with storage.index_connection() as index:
        index.execute(text(sql("queries/dagster/trim_check_history")), {"kept": CHECK_RESULTS_KEPT})
    if storage.is_run_sharded:  # SQLite has a second copy of them, which nothing reads.
        with storage.run_connection("") as shard:
            storage.delete_events_for_run(shard, "")
    return _delete_old_runs(instance, home, shown)


def _delete_old_runs(instance: dg.DagsterInstance, home: Home, spared: set[str]) -> bool:
    oldest = time.time() - RUN_DAYS * 86400
    records = instance.get_run_records(dg.RunsFilter(statuses=_FINISHED))  # The newest first.
    old = [
        record.dagster_run
        for age, record in enumerate(records)
        if age >= RUNS_KEPT or record.update_timestamp.timestamp() < oldest
    ]
    doomed = [run.run_id for run in old if run.job_name in {*JOBS, evaluate.name} and run.run_id not in spared]
    started = time.monotonic()
    while doomed and time.monotonic() - started < TIDY_SECONDS:
        instance.delete_run(run_id := doomed.pop())
        for shard in (home.dagster / "history" / "runs").glob(f"{run_id}.db*"):  # Dagster empties it, and leaves it.
            shard.unlink()
    return not doomed
