"""Executes a run on a worker: takes the lease, starts the run's process, and renews the lease until that exits.

dagster-celery would run the steps inside the worker. There, a step that holds the GIL would block the renewals, and
Celery does not allow the child processes that parse files.
"""

import os
import signal
import subprocess
import time
from contextlib import suppress

import dagster as dg
import redis

from librarian.store.home import Home
from librarian_assets.fleet.leases import Lease, Leases
from librarian_assets.instance.internals import ExecuteRunArgs
from librarian_assets.instance.process import start_dagster
from librarian_assets.runs import TASK_TAG, WORKER_TAG, fail_unless_finished

_LAUNCHER_SECONDS, _POLL_SECONDS = 5, 0.05


def wait_for_launcher(instance: dg.DagsterInstance, run_id: str, task_id: str) -> None:
    """The launcher tags the run after it sends the task. That rewrites the whole run, and would undo our writes."""
    deadline = time.monotonic() + _LAUNCHER_SECONDS
    while (run := instance.get_run_by_id(run_id)) and run.tags.get(TASK_TAG) != task_id and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)


def execute(instance: dg.DagsterInstance, leases: Leases, home: Home, run_id: str, worker: str) -> None:
    if not leases.take(run_id, worker):
        return
    run = instance.get_run_by_id(run_id)
    if not (run and run.job_code_origin and run.status == dg.DagsterRunStatus.STARTING):
        return  # The run was cancelled, failed or deleted while it was queued.
    instance.add_run_tags(run_id, {WORKER_TAG: worker})
    arguments = dg.serialize_value(ExecuteRunArgs(job_origin=run.job_code_origin, run_id=run_id, instance_ref=None))
    with start_dagster(home, "api", "execute_run", arguments) as process:
        is_held = supervise(process, leases, run_id)
    cause = f"The run's process on {worker} died." if is_held else "The run's lease has lapsed."
    fail_unless_finished(instance, run_id, cause)


def supervise(process: "subprocess.Popen[bytes]", leases: Leases, run_id: str) -> bool:
    """Renews the lease until the process exits, and returns True. If the lease lapses, kills the process group."""
    renewed = time.monotonic()
    try:
        while True:
            asked = time.monotonic()
            try:
                lease, renewed = leases.renew(run_id), asked
            except redis.RedisError:
                lease = Lease.HELD if time.monotonic() - renewed < leases.seconds else Lease.LAPSED
            if lease == Lease.LAPSED:
                return False  # Kill it now: a retry may be waiting for the repository's lock.
            if lease == Lease.STOPPING and process.stdin:
                process.stdin.close()  # This interrupts the process, and Dagster records the cancellation.
            with suppress(subprocess.TimeoutExpired):
                process.wait(leases.renewal_seconds)
                return True
    finally:
        with suppress(ProcessLookupError, PermissionError):  # macOS raises PermissionError if the group has exited.
            os.killpg(process.pid, signal.SIGKILL)
