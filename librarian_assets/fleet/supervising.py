"""A worker's part in a run: it takes the lease, starts the run's process, and renews the lease while that lives.

dagster-celery's task would run the steps in the worker itself. There a step that holds the GIL would stop the
renewals, and Celery's processes may not start the pool that parses files.
"""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import dagster as dg
import redis
from dagster._grpc.types import ExecuteRunArgs
from dagster._serdes import serialize_value

from librarian.store.home import Home
from librarian_assets.fleet.leases import Lease, Leases
from librarian_assets.runs import TASK_TAG, WORKER_TAG, fail_unless_finished

_LAUNCHER_SECONDS, _POLL_SECONDS = 5, 0.05


def wait_for_launcher(instance: dg.DagsterInstance, run_id: str, task_id: str) -> None:
    """It tags the run after sending the task. Dagster rewrites a run whole, so that would undo an earlier write."""
    deadline = time.monotonic() + _LAUNCHER_SECONDS
    while (run := instance.get_run_by_id(run_id)) and run.tags.get(TASK_TAG) != task_id and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)


def execute(instance: dg.DagsterInstance, leases: Leases, home: Home, run_id: str, worker: str) -> None:
    if not leases.take(run_id, worker):
        return
    run = instance.get_run_by_id(run_id)
    if not (run and run.job_code_origin and run.status == dg.DagsterRunStatus.STARTING):
        return  # It was cancelled, failed or deleted while it waited.
    instance.add_run_tags(run_id, {WORKER_TAG: worker})
    arguments = serialize_value(ExecuteRunArgs(job_origin=run.job_code_origin, run_id=run_id, instance_ref=None))
    with subprocess.Popen(
        [sys.executable, "-m", "librarian_assets.tethered", "api", "execute_run", arguments],
        cwd=home.dagster,
        env=os.environ | {"DAGSTER_HOME": str(home.dagster), "LIBRARIAN_HOME": str(home.path)},
        stdin=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        is_held = supervise(process, leases, run_id)
    fail_unless_finished(instance, run_id, f"Its process on {worker} is gone." if is_held else "Its lease has lapsed.")


def supervise(process: "subprocess.Popen[bytes]", leases: Leases, run_id: str) -> bool:
    """Returns once the process and its group have ended, and whether the lease held until then."""
    renewed = time.monotonic()
    try:
        while True:
            asked = time.monotonic()
            try:
                lease, renewed = leases.renew(run_id), asked
            except redis.RedisError:
                lease = Lease.HELD if time.monotonic() - renewed < leases.seconds else Lease.LAPSED
            if lease == Lease.LAPSED:
                return False  # A retry may be waiting for the repository's lock.
            if lease == Lease.STOPPING and process.stdin:
                process.stdin.close()  # Its tether interrupts it, and Dagster then records the cancellation.
            with suppress(subprocess.TimeoutExpired):
                process.wait(leases.renewal_seconds)
                return True
    finally:
        with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for a group that has ended.
            os.killpg(process.pid, signal.SIGKILL)
