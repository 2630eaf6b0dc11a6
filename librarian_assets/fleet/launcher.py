"""dagster-celery's run launcher, judging runs by their leases.

Its own health check reads the state of the Celery task, which stays STARTED for ever once a worker has been killed.
"""

import warnings
from typing import Any

import dagster as dg
from dagster._core.launcher import CheckRunHealthResult, LaunchRunContext, WorkerStatus
from dagster._core.storage.tags import RETRY_STRATEGY_TAG
from dagster_celery.defaults import task_default_queue
from dagster_celery.launcher import CeleryRunLauncher

from librarian.errors import BadInput
from librarian_assets.fleet.leases import Lease, Leases
from librarian_assets.runs import TASK_TAG

LEASE_SECONDS = 60  # Outlasts a restart of Redis or a machine that swaps, and still frees a repository soon.
SHORTEST_LEASE_SECONDS = 3

# dagster-celery declares its task anew for each launch, and Celery keeps the first, which is the same.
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
            # So a worker reserves nothing beyond what it runs. And if it dies before it has taken the lease, Celery
            # hands the message to another. It does that to a long run's message too, and the lease turns that away.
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
            "lease_seconds": dg.Field(dg.IntSource, LEASE_SECONDS, description="Then a silent worker's run fails."),
        }

    def launch_run(self, context: LaunchRunContext) -> None:
        # Finished steps cost a retry little. By default it would leave them out, and refuse a run that had no others.
        self._instance.add_run_tags(context.dagster_run.run_id, {RETRY_STRATEGY_TAG: "ALL_STEPS"})
        super().launch_run(context)

    @property
    def supports_resume_run(self) -> bool:
        return False

    def check_run_worker_health(self, run: dg.DagsterRun) -> CheckRunHealthResult:
        """Dagster asks about runs that have started. Those of `librarian index` never pass through a worker."""
        is_launched = TASK_TAG in run.tags or run.remote_job_origin is not None
        if is_launched and self.leases.look(run.run_id)[0] in (Lease.LAPSED, Lease.UNTAKEN):
            return CheckRunHealthResult(WorkerStatus.FAILED, "Its lease has lapsed.")
        return CheckRunHealthResult(WorkerStatus.RUNNING)

    def has_lapsed(self, run: dg.DagsterRun) -> bool:
        """Never for a run that waits in Celery's queue."""
        return self.leases.look(run.run_id)[0] == Lease.LAPSED

    def get_run_worker_debug_info(self, run: dg.DagsterRun, include_container_logs: bool | None = True) -> str:
        lease, worker = self.leases.look(run.run_id)
        return f"{worker} took the run, and {lease.value}." if worker else "Redis knows of no worker that took the run."

    def terminate(self, run_id: str) -> bool:
        run = self._instance.get_run_by_id(run_id)
        if run is None or run.is_finished:
            return False
        if run.status != dg.DagsterRunStatus.CANCELING:
            self._instance.report_run_canceling(run)
        if not self.leases.ask_to_stop(run_id):
            self._instance.report_run_canceled(run, "No worker holds the run.")
        return True
