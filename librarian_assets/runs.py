"""Which repositories have a run under way, or one to come."""

import time
from datetime import UTC, datetime

import dagster as dg
from dagster._core.storage.tags import AUTO_RETRY_RUN_ID_TAG, WILL_RETRY_TAG

from librarian.store.files import Busy, exclusive_lock
from librarian.store.home import Home
from librarian_resources.store import lease_file

PARTITION_TAG = "dagster/partition"
TASK_TAG = "dagster-celery/task_id"
WORKER_TAG = "librarian/worker"
JOBS = frozenset(
    {"build", "embed", "summarize", "narrate", "rebuild", "__ASSET_JOB"}
)  # The last is what the UI materializes with.
_STARTING_SECONDS = 180  # For a run to take its lease. Dagster's own monitoring allows as long.
_RETRY_SECONDS = 300  # Dagster retries within seconds. If it has not by now, the sensors take over.
_STATUS = dg.DagsterRunStatus
_UNDER_WAY = [_STATUS.NOT_STARTED, _STATUS.STARTING, _STATUS.STARTED, _STATUS.CANCELING]


def busy_repositories(instance: dg.DagsterInstance, home: Home) -> set[str]:
    """Fails any run whose process has died, since Dagster would count it as running for ever.

    The queries follow a run's life, so one that moves on between two of them is still seen.
    """
    busy = set()
    for job in sorted(JOBS - {"rebuild"}):  # A commit need not wait for the night's queue: its build goes first.
        if instance.get_runs_count(queued := dg.RunsFilter(job_name=job, statuses=[_STATUS.QUEUED])):
            busy |= {run.partition for run in instance.get_run_partition_data(queued)}  # It inspects the schema first.
    for record in instance.get_run_records(dg.RunsFilter(statuses=_UNDER_WAY)):
        run = record.dagster_run
        if run.job_name not in JOBS or PARTITION_TAG not in run.tags:
            continue
        if TASK_TAG in run.tags and _was_dropped(instance, run):
            fail_unless_finished(instance, run.run_id, "Its lease lapsed before it had started.")
        elif TASK_TAG not in run.tags and _has_died(record, home, is_owned(instance, home)):
            fail_unless_finished(instance, run.run_id, "Its process is gone.")
            lease_file(home, run.run_id).unlink(missing_ok=True)
        else:
            busy.add(run.tags[PARTITION_TAG])
    return busy | _being_retried(instance)


def fail_unless_finished(instance: dg.DagsterInstance, run_id: str, cause: str) -> None:
    if (run := instance.get_run_by_id(run_id)) and not run.is_finished:
        # A run that someone has cancelled must not fail, or it would be retried.
        report = instance.report_run_canceled if run.status == _STATUS.CANCELING else instance.report_run_failed
        report(run, f"{cause} The last snapshot stays.")


def is_owned(instance: dg.DagsterInstance, home: Home) -> bool:
    """Whether this is Librarian's own instance, and not a deployment that holds other people's work too."""
    return instance.root_directory == str(home.dagster)


def _being_retried(instance: dg.DagsterInstance) -> set[str]:
    """Those with a lost run that Dagster restarts. A sensor's run would be a second retry."""
    if not instance.run_retries_enabled:
        return set()
    since, found = datetime.fromtimestamp(time.time() - _RETRY_SECONDS, UTC), set()
    for run in instance.get_runs(dg.RunsFilter(statuses=[_STATUS.FAILURE], updated_after=since)):
        # The tag is written an instant after the status. Only a run from the daemon or the UI can be retried.
        if run.tags.get(WILL_RETRY_TAG) != "false" and run.remote_job_origin and PARTITION_TAG in run.tags:
            retry = instance.get_run_by_id(run.tags.get(AUTO_RETRY_RUN_ID_TAG, ""))
            if not (retry and retry.is_finished):
                found.add(run.tags[PARTITION_TAG])
    return found


def _was_dropped(instance: dg.DagsterInstance, run: dg.DagsterRun) -> bool:
    """Of a fleet's run, which no lock on this machine says anything about. Dagster checks only those that started."""
    has_lapsed = getattr(instance.run_launcher, "has_lapsed", None)  # Importing the fleet's launcher needs its extra.
    return run.status == _STATUS.STARTING and has_lapsed is not None and has_lapsed(run)


def _has_died(record: dg.RunRecord, home: Home, is_ours: bool) -> bool:
    lease = lease_file(home, record.dagster_run.run_id)
    waited = time.time() - record.update_timestamp.timestamp()
    if not lease.exists():
        return is_ours and waited > _STARTING_SECONDS
    try:
        with exclusive_lock(lease, patience=0):
            return waited > 1  # The run creates the file an instant before it locks it.
    except Busy:
        return False
