"""Keeps the storage of Librarian's own Dagster instance from growing without end."""

import sqlite3
import time
from contextlib import closing

import dagster as dg

from librarian.shipped import sql
from librarian.store.home import Home
from librarian_assets.runs import is_owned

RUN_DAYS = 7
RUNS_KEPT = 100  # A build takes about 3 MB.
CHECK_RESULTS_KEPT = 50
_DELETIONS_AT_ONCE = 400  # More than an hour can add, and few enough for one sensor tick.
_FINISHED = [dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.CANCELED]


def tidy(instance: dg.DagsterInstance, home: Home) -> bool:
    """Deletes old runs, and all events that belong to no run. Returns whether it did: those must be reported again."""
    if not is_owned(instance, home):
        return False
    shards, oldest = home.dagster / "history" / "runs", time.time() - RUN_DAYS * 86400
    records = instance.get_run_records(dg.RunsFilter(statuses=_FINISHED))  # The newest first.
    old = [
        record for age, record in enumerate(records) if age >= RUNS_KEPT or record.update_timestamp.timestamp() < oldest
    ]
    for record in old[-_DELETIONS_AT_ONCE:]:
        instance.delete_run(record.dagster_run.run_id)
        for shard in shards.glob(f"{record.dagster_run.run_id}.db*"):  # Dagster empties it, and leaves the file.
            shard.unlink()
    # Dagster has no public way to delete either of these. Tests guard both against a change in its storage.
    instance.event_log_storage.delete_events("")
    if (shards / "index.db").exists():
        with closing(sqlite3.connect(shards / "index.db", timeout=30)) as index, index:
            index.execute(sql("queries/trim_check_history"), (CHECK_RESULTS_KEPT,))
    return True
