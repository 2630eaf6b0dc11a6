"""Reads Dagster's run history: which repositories are busy, which runs died or failed, and what was last reported."""

import time
from datetime import UTC, datetime, timedelta
from typing import Any

import dagster as dg

from librarian.store.files import Busy, exclusive_lock
from librarian.store.home import Home
from librarian_assets import jobs
from librarian_assets.build import BUILD, BUILD_OP, REBUILD, build_index
from librarian_assets.instance.home import is_owned
from librarian_assets.instance.internals import AUTO_RETRY_RUN_ID_TAG, UI_JOB, WILL_RETRY_TAG
from librarian_resources.store import lease_file

PARTITION_TAG = "dagster/partition"
TASK_TAG = "dagster-celery/task_id"
WORKER_TAG = "librarian/worker"
JOB_NAMES = frozenset({*(job.name for job in jobs.JOBS), UI_JOB})
_BY_SENSOR = {"dagster/sensor_name": "new_commits"}  # The only sensor that starts a rebuild.
_FAILURE_DAYS = 7  # A repository that stays broken fails again every hour, so no older run matters.
_STARTING_SECONDS = 180  # How long a run may take to lock its lease file. Dagster's run monitoring allows the same.
_RETRY_SECONDS = 300  # Dagster retries within seconds. If it has not by now, the sensors take over.
_STATUS = dg.DagsterRunStatus
_IN_PROGRESS = [_STATUS.NOT_STARTED, _STATUS.STARTING, _STATUS.STARTED, _STATUS.CANCELING]


def busy_repositories(instance: dg.DagsterInstance, home: Home) -> set[str]:
    """Those with a run that is queued, running or about to be retried. Also fails runs whose process has died.

    Dagster would show such a run as running for ever. The statuses are queried in the order that a run passes through
    them, so a run that advances between two queries is still seen.
    """
    busy = set[str]()
    if instance.get_runs_count(dg.RunsFilter(statuses=[_STATUS.QUEUED])):
        for job in sorted(JOB_NAMES - {REBUILD}):  # A queued nightly rebuild must not delay a commit's build.
            busy |= _latest(instance, job, [_STATUS.QUEUED]).keys()
        # A repeated one counts, or its sensor would take the failure for mended and forget to back off.
        repeated = dg.RunsFilter(job_name=REBUILD, statuses=[_STATUS.QUEUED], tags=_BY_SENSOR)
        busy |= {run.partition for run in instance.get_run_partition_data(repeated)}
    for record in instance.get_run_records(dg.RunsFilter(statuses=_IN_PROGRESS)):
        run = record.dagster_run
        if run.job_name not in JOB_NAMES or PARTITION_TAG not in run.tags:
            continue
        if TASK_TAG in run.tags and _lost_while_starting(instance, run):
            fail_unless_finished(instance, run.run_id, "The worker's lease lapsed before the run started.")
        elif TASK_TAG not in run.tags and _has_died(record, home, is_owned(instance, home)):
            fail_unless_finished(instance, run.run_id, "The run's process died.")
            lease_file(home, run.run_id).unlink(missing_ok=True)
        else:
            busy.add(run.tags[PARTITION_TAG])
    return busy | _being_retried(instance)


def failed_builds(instance: dg.DagsterInstance) -> dict[str, str]:
    """The repositories whose assets a failed run has left red, each with the job that will make them green again."""
    since = datetime.now(UTC) - timedelta(days=_FAILURE_DAYS)
    if not instance.get_runs_count(dg.RunsFilter(statuses=[_STATUS.FAILURE], updated_after=since)):
        return {}
    built, failed = dict[str, float](), {}
    for job in (BUILD, REBUILD):
        for name, run in _latest(instance, job, [_STATUS.SUCCESS], since).items():
            built[name] = max(built.get(name, 0.0), run.end_time or 0.0)
    for job in (BUILD, UI_JOB):
        for name, run in _latest(instance, job, [_STATUS.FAILURE], since).items():
            if name not in built or built[name] < (run.end_time or 0.0):
                failed[name] = BUILD
    for name, run in _latest(instance, REBUILD, None, since).items():
        if run.status == _STATUS.FAILURE and not _only_slow_steps_failed(instance, run.run_id):
            failed[name] = REBUILD
    return failed


def _latest(
    instance: dg.DagsterInstance, job: str, statuses: list[dg.DagsterRunStatus] | None, since: datetime | None = None
) -> dict[str, Any]:
    """By repository. This reads a few columns of each run, and not its whole record."""
    wanted = dg.RunsFilter(job_name=job, statuses=statuses, updated_after=since)
    return {run.partition: run for run in instance.get_run_partition_data(wanted)}


def _only_slow_steps_failed(instance: dg.DagsterInstance, run_id: str) -> bool:
    """Whether the run published, or left the build out, as re-executing from a failure does. No rebuild would help."""
    if run := instance.get_run_by_id(run_id):
        ops, assets = run.step_keys_to_execute, run.asset_selection
        if (ops and BUILD_OP not in ops) or (assets and assets.isdisjoint(build_index.keys)):
            return True
    wanted = dg.DagsterEventType.STEP_SUCCESS
    return any(event.step_key == BUILD_OP for event in instance.all_logs(run_id, wanted))


def fail_unless_finished(instance: dg.DagsterInstance, run_id: str, cause: str) -> None:
    if (run := instance.get_run_by_id(run_id)) and not run.is_finished:
        # Do not mark a cancelled run as failed, or Dagster would retry it.
        report = instance.report_run_canceled if run.status == _STATUS.CANCELING else instance.report_run_failed
        report(run, f"{cause} The previous snapshot is kept.")


def last_materialization(instance: dg.DagsterInstance, asset: str, repository: str) -> dg.AssetMaterialization | None:
    wanted = dg.AssetRecordsFilter(dg.AssetKey(asset), asset_partitions=[repository])
    return next((record.asset_materialization for record in instance.fetch_materializations(wanted, 1).records), None)


def _being_retried(instance: dg.DagsterInstance) -> set[str]:
    """The repositories whose failed run Dagster will retry. A sensor must not start a second run for them."""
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


def _lost_while_starting(instance: dg.DagsterInstance, run: dg.DagsterRun) -> bool:
    """Whether a fleet's worker died before it started the run. Dagster checks the health of started runs only."""
    has_lapsed = getattr(instance.run_launcher, "has_lapsed", None)  # Importing `Launcher` needs the fleet extra.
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
