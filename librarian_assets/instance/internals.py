"""The private parts of Dagster that code outside this package needs."""

from typing import Any

import dagster as dg
from dagster._core.errors import DagsterAssetCheckFailedError as DagsterAssetCheckFailedError
from dagster._core.launcher import CheckRunHealthResult as CheckRunHealthResult
from dagster._core.launcher import LaunchRunContext as LaunchRunContext
from dagster._core.launcher import RunLauncher
from dagster._core.launcher import WorkerStatus as WorkerStatus
from dagster._core.storage.tags import AUTO_RETRY_RUN_ID_TAG as AUTO_RETRY_RUN_ID_TAG
from dagster._core.storage.tags import RETRY_STRATEGY_TAG as RETRY_STRATEGY_TAG
from dagster._core.storage.tags import WILL_RETRY_TAG as WILL_RETRY_TAG
from dagster._grpc.types import ExecuteRunArgs as ExecuteRunArgs
from dagster._serdes import unpack_value as unpack_value


def instance_of(launcher: RunLauncher) -> dg.DagsterInstance:
    return launcher._instance


def replace_connections(storage: Any, event_log: Any, engine: Any) -> None:
    """Gives a dagster-postgres storage another event log, and makes all of its parts use one SQLAlchemy engine."""
    storage._event_log_storage = event_log
    for part in (storage._run_storage, event_log, storage._schedule_storage):
        part._engine = engine
