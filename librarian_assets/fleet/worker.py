"""The app for `celery --app librarian_assets.fleet.worker worker`. Its settings come from the home's dagster.yaml."""

import sys
from typing import Any

from celery import Celery
from dagster_celery.config import TASK_EXECUTE_JOB_NAME

from librarian.errors import BadInput, LibrarianError
from librarian.store.home import Home
from librarian_assets.fleet.launcher import Launcher
from librarian_assets.fleet.supervisor import execute, wait_for_launcher
from librarian_assets.instance.home import open_instance
from librarian_assets.instance.internals import ExecuteRunArgs, unpack_value


def create_app(home: Home) -> Celery:
    vectors = home.settings.vectors
    if vectors.enabled and not vectors.url:
        raise BadInput("A fleet needs a Qdrant server for vectors. Set vectors.url, or set vectors.enabled to false")
    instance = open_instance(home)
    launcher = instance.run_launcher
    if not isinstance(launcher, Launcher):
        raise BadInput(f"{home.path} is not set up for a fleet. Copy deploy/dagster.yaml into {home.dagster}")
    home.mark_shared()

    def execute_job(task: Any, execute_job_args_packed: Any) -> None:
        run_id = unpack_value(execute_job_args_packed, ExecuteRunArgs).run_id
        wait_for_launcher(instance, run_id, task.request.id)
        execute(instance, launcher.leases, home, run_id, task.request.hostname)

    app = launcher.celery
    app.conf.worker_concurrency = 1  # A build uses every core.
    app.task(execute_job, name=TASK_EXECUTE_JOB_NAME, bind=True, shared=False)
    return app


try:
    app = create_app(Home.from_environment())
except LibrarianError as error:
    print(f"error: {error}", file=sys.stderr)
    sys.exit(error.exit_status)
