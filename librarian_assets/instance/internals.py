"""The private parts of Dagster that code outside this package needs."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import dagster as dg
from dagster._core.definitions import data_version
from dagster._core.definitions.assets.job.asset_job import IMPLICIT_ASSET_JOB_NAME
from dagster._core.launcher import CheckRunHealthResult as CheckRunHealthResult
from dagster._core.launcher import LaunchRunContext as LaunchRunContext
from dagster._core.launcher import RunLauncher
from dagster._core.launcher import WorkerStatus as WorkerStatus
from dagster._core.storage.tags import AUTO_RETRY_RUN_ID_TAG as AUTO_RETRY_RUN_ID_TAG
from dagster._core.storage.tags import RETRY_STRATEGY_TAG as RETRY_STRATEGY_TAG
from dagster._core.storage.tags import WILL_RETRY_TAG as WILL_RETRY_TAG
from dagster._grpc.types import ExecuteRunArgs as ExecuteRunArgs
from dagster._serdes import unpack_value as unpack_value

from librarian.shipped import code_version

UI_JOB = IMPLICIT_ASSET_JOB_NAME  # Of the runs that the UI starts for a selection of assets.


def version_tags(version: str, inputs: Mapping[str, str]) -> dict[str, str]:
    """The tags that give a materialization its data version and its inputs' versions.

    Without them, Dagster calls a partition unsynced once an input is reported again, even with the same version. Its
    own would point at each input's last event, which can be another repository's, or one that gets pruned.
    """
    tags = {data_version.DATA_VERSION_TAG: version, data_version.CODE_VERSION_TAG: code_version()}
    for name, read in inputs.items():
        tags[f"{data_version.INPUT_DATA_VERSION_TAG_PREFIX}/{name}"] = read
        tags[f"{data_version.INPUT_EVENT_POINTER_TAG_PREFIX}/{name}"] = data_version.NULL_EVENT_POINTER
    return tags


class LastResult(NamedTuple):
    evaluation: dg.AssetCheckEvaluation
    run_id: str  # Empty if no run reported it.
    at: float


def last_check_results(
    instance: dg.DagsterInstance, keys: Iterable[dg.AssetCheckKey]
) -> dict[dg.AssetCheckKey, LastResult]:
    """Without the checks whose last run has not evaluated them."""
    latest = instance.event_log_storage.get_latest_asset_check_execution_by_key(list(keys))
    return {
        key: LastResult(last.evaluation, last.run_id, last.create_timestamp)
        for key, last in latest.items()
        if isinstance(last.evaluation, dg.AssetCheckEvaluation)
    }


def instance_of(launcher: RunLauncher) -> dg.DagsterInstance:
    return launcher._instance


def replace_connections(storage: Any, event_log: Any, engine: Any) -> None:
    """Gives a dagster-postgres storage another event log, and makes all of its parts use one SQLAlchemy engine."""
    storage._event_log_storage = event_log
    for part in (storage._run_storage, event_log, storage._schedule_storage):
        part._engine = engine
