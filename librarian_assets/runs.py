"""Which repositories have a run under way."""

import time

import dagster as dg

from librarian.store.files import Busy, exclusive_lock
from librarian.store.home import Home
from librarian_resources.store import lease_file

PARTITION_TAG = "dagster/partition"
JOBS = frozenset(
    {"build", "embed", "summarize", "narrate", "rebuild", "__ASSET_JOB"}
)  # The last is what the UI materializes with.
_STARTING_SECONDS = 180  # For a run to take its lease. Dagster's own monitoring allows as long.
_STATUS = dg.DagsterRunStatus
_UNFINISHED = [_STATUS.QUEUED, _STATUS.NOT_STARTED, _STATUS.STARTING, _STATUS.STARTED, _STATUS.CANCELING]


def busy_repositories(instance: dg.DagsterInstance, home: Home) -> set[str]:
    """Fails any run whose process has died, since Dagster would count it as running for ever."""
    busy = set()
    for record in instance.get_run_records(dg.RunsFilter(statuses=_UNFINISHED)):
        run = record.dagster_run
        if run.job_name not in JOBS or PARTITION_TAG not in run.tags:
            continue
        if not _has_died(record, home, is_owned(instance, home)):
            busy.add(run.tags[PARTITION_TAG])
        elif (latest := instance.get_run_by_id(run.run_id)) and not latest.is_finished:
            instance.report_run_failed(latest, "Its process is gone. The last snapshot stays.")
            lease_file(home, run.run_id).unlink(missing_ok=True)
    return busy


def is_owned(instance: dg.DagsterInstance, home: Home) -> bool:
    """Whether this is Librarian's own instance, and not a deployment that holds other people's work too."""
    return instance.root_directory == str(home.dagster)


def _has_died(record: dg.RunRecord, home: Home, is_ours: bool) -> bool:
    lease = lease_file(home, record.dagster_run.run_id)
    waited = time.time() - record.update_timestamp.timestamp()
    if not lease.exists():
        return is_ours and record.dagster_run.status != _STATUS.QUEUED and waited > _STARTING_SECONDS
    try:
        with exclusive_lock(lease, patience=0):
            return waited > 1  # The run creates the file an instant before it locks it.
    except Busy:
        return False
