"""dagster-celery's run launcher, changed to check a run's health by its lease.

The original check reads the state of the Celery task, which stays STARTED for ever once a worker has been killed.
"""

import warnings
from typing import Any

import dagster as dg
from dagster_celery.defaults import task_default_queue
from dagster_celery.launcher import CeleryRunLauncher

from librarian.errors import BadInput
from librarian_assets.fleet.leases import Lease, Leases
from librarian_assets.instance import internals
from librarian_assets.instance.internals import CheckRunHealthResult, LaunchRunContext, WorkerStatus, instance_of
from librarian_assets.runs import TASK_TAG

LEASE_SECONDS = 60  # Long enough to survive a Redis restart or swapping, and short enough to retry a lost run soon.
SHORTEST_LEASE_SECONDS = 3

# dagster-celery registers the same task again on each launch. That is harmless, as Celery keeps the first.
warnings.filterwarnings("ignore", message="Task name 'execute_job' is already registered")


class Launcher(CeleryRunLauncher):
    def __init__(self, broker: str, lease_seconds: int, inst_data: Any = None) -> None:
        if not broker.startswith(("redis://", "rediss://")):
            raise BadInput("The run launcher's broker must be a Redis URL, such as redis://:PASSWORD@host:6379/0")
        if lease_seconds < SHORTEST_LEASE_SECONDS:
            raise BadInput(f"The run launcher's lease_seconds must be at least {SHORTEST_LEASE_SECONDS}")
        self.leases = Leases(broker, lease_seconds)
        settings = {
            "task_ignore_result": True,
            # A worker reserves only the task that it runs. If it dies before taking the lease, Celery redelivers the
            # message. Celery also redelivers a long run's message, but the second worker cannot take the lease.
            "task_acks_late": True,
            "worker_prefetch_multiplier": 1,
            "broker_transport_options": {"visibility_timeout": lease_seconds, "max_retries": 3},
            "broker_connection_retry_on_startup": True,
            "broker_connection_max_retries": None,
            "worker_cancel_long_running_tasks_on_connection_loss": False,
        }
        super().__init__(task_default_queue, broker, config_source=settings, inst_data=inst_data)

    @classmethod
    def config_type(cls) -> Any:
        return {
            "broker": dg.Field(dg.StringSource, description="The URL of Redis, which holds the queue and the leases."),
            "lease_seconds": dg.Field(dg.IntSource, LEASE_SECONDS, description="Time until a lost worker's run fails."),
        }

    def launch_run(self, context: LaunchRunContext) -> None:
        # By default a retry skips finished steps, and is refused if all had finished. Repeating them is cheap.
        instance_of(self).add_run_tags(context.dagster_run.run_id, {internals.RETRY_STRATEGY_TAG: "ALL_STEPS"})
        super().launch_run(context)

    @property
    def supports_resume_run(self) -> bool:
        return False

    def check_run_worker_health(self, run: dg.DagsterRun) -> CheckRunHealthResult:
        """Called for started runs. A run of `librarian index` has no worker and no lease, and counts as healthy."""
        is_launched = TASK_TAG in run.tags or run.remote_job_origin is not None
        if is_launched and self.leases.read(run.run_id)[0] in (Lease.LAPSED, Lease.UNTAKEN):
            return CheckRunHealthResult(WorkerStatus.FAILED, "The run's lease has lapsed.")
        return CheckRunHealthResult(WorkerStatus.RUNNING)

    def has_lapsed(self, run: dg.DagsterRun) -> bool:
        """False for a run that is still in Celery's queue, because it has no lease yet."""
        return self.leases.read(run.run_id)[0] == Lease.LAPSED

    def get_run_worker_debug_info(self, run: dg.DagsterRun, include_container_logs: bool | None = True) -> str:
        lease, worker = self.leases.read(run.run_id)
        return f"{worker} took the run, and {lease.value}." if worker else "Redis has no record of the run's worker."

    def terminate(self, run_id: str) -> bool:
        instance = instance_of(self)
        run = instance.get_run_by_id(run_id)
        if run is None or run.is_finished:
            return False
        if run.status != dg.DagsterRunStatus.CANCELING:
            instance.report_run_canceling(run)
        if not self.leases.ask_to_stop(run_id):
            instance.report_run_canceled(run, "No worker is executing the run.")
        return True
