"""Deletes old runs and events from Librarian's own Dagster instance, so that its storage stays bounded.

Each partition's last materialization is kept: with many repositories, reporting them all again would take many ticks.
"""

import time

import dagster as dg

from librarian.store import registry
from librarian.store.home import Home
from librarian_assets.assets import EVALUATION, domains
from librarian_assets.instance.home import is_owned
from librarian_assets.instance.pruning import delete_run, prune_events
from librarian_assets.runs import JOB_NAMES

RUN_DAYS = 7
RUNS_KEPT = 100  # A build's run takes about 3 MB.
CHECK_RESULTS_KEPT = 50
_DELETE_SECONDS = 1.5  # The time that one sensor tick may spend deleting runs.
_FINISHED = [dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.CANCELED]


def clean_up(instance: dg.DagsterInstance, home: Home) -> bool:
    """Returns False if it ran out of time, and should be called again."""
    # Even the instance in Librarian's home can be configured with a database that other projects use.
    assets = {key.to_user_string() for key in instance.all_asset_keys()}
    if not is_owned(instance, home) or assets - {*domains(), EVALUATION}:
        return True
    in_use = prune_events(instance, registry.registered(home), CHECK_RESULTS_KEPT)
    oldest = time.time() - RUN_DAYS * 86400
    records = instance.get_run_records(dg.RunsFilter(statuses=_FINISHED))  # Newest first.
    old = [
        record.dagster_run
        for age, record in enumerate(records)
        if age >= RUNS_KEPT or record.update_timestamp.timestamp() < oldest
    ]
    to_delete = [run.run_id for run in old if run.job_name in JOB_NAMES and run.run_id not in in_use]
    started = time.monotonic()
    while to_delete and time.monotonic() - started < _DELETE_SECONDS:
        delete_run(instance, home, to_delete.pop())
    return not to_delete
