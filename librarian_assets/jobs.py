"""The jobs, and the schedule."""

import os
import zoneinfo

import dagster as dg

from librarian_assets.assets import ASSETS, DOC_REVIEW, EMBEDDINGS, NARRATIVES, PARTITIONS, SLOW, SUMMARIES
from librarian_assets.checks import behind, llm_mandate, rebuild_matches
from librarian_resources.embeddings import COMPLETE_TAG
from librarian_resources.repositories import Repositories
from librarian_resources.store import FETCH_TAG, REBUILD_TAG

# The `behind` checks look at every repository, so a sensor evaluates them, and not each run.
_ALL = dg.AssetSelection.assets(*ASSETS) - dg.AssetSelection.checks(behind)
_AFTER_OTHERS = {"dagster/priority": "-1"}  # In the run queue, which the night fills with every repository.


def _only(*assets: str) -> dg.AssetSelection:
    return dg.AssetSelection.assets(*assets).without_checks()


build = dg.define_asset_job(
    "build",
    _ALL - _only(*SLOW) - dg.AssetSelection.checks(rebuild_matches, llm_mandate),
    description="Brings one repository's snapshot up to date.",
    executor_def=dg.in_process_executor,
)
embed = dg.define_asset_job(
    "embed", _only(EMBEDDINGS), description="Embeds the texts that are waiting.", executor_def=dg.in_process_executor
)
summarize = dg.define_asset_job(
    "summarize",
    _only(SUMMARIES),
    description="Asks the model for the summaries that are waiting.",
    executor_def=dg.in_process_executor,
)
narrate = dg.define_asset_job(
    "narrate",
    _only(NARRATIVES) | dg.AssetSelection.checks(llm_mandate),
    description="Asks the model for the narratives that are waiting, and audits all that it has said.",
    executor_def=dg.in_process_executor,
)
review_docs = dg.define_asset_job(
    "review_docs",
    _only(DOC_REVIEW),
    description="Asks the model to review the required documents.",
    executor_def=dg.in_process_executor,
)
rebuild = dg.define_asset_job(
    "rebuild",
    _ALL,
    description="Builds one repository again from its sources, compares, and runs the slow steps.",
    run_tags=dict.fromkeys((FETCH_TAG, REBUILD_TAG, COMPLETE_TAG), "true") | _AFTER_OTHERS,
    executor_def=dg.in_process_executor,
)


def nightly_schedule(hour: int) -> dg.ScheduleDefinition:
    @dg.schedule(
        job=rebuild,
        cron_schedule=f"0 {hour} * * *",
        execution_timezone=_local_zone(),
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def nightly(context: dg.ScheduleEvaluationContext, repositories: Repositories) -> list[dg.RunRequest]:
        """Rebuilds every repository. The ledger and the vectors are kept."""
        names = list(repositories.all())
        context.instance.add_dynamic_partitions(PARTITIONS.name or "", names)
        return [dg.RunRequest(run_key=name, partition_key=name) for name in names]

    return nightly


def _local_zone() -> str:
    name = os.environ.get("TZ", "").lstrip(":") or os.path.realpath("/etc/localtime").partition("zoneinfo/")[2]
    try:
        return zoneinfo.ZoneInfo(name).key
    except (ValueError, OSError, zoneinfo.ZoneInfoNotFoundError):
        return "UTC"
