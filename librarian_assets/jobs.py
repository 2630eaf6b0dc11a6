"""The jobs, and the nightly schedule."""

import os
import zoneinfo
from functools import partial

import dagster as dg

from librarian_assets.assets import ASSETS, DOC_REVIEW, EMBEDDINGS, NARRATIVES, REPOSITORY, SLOW, SUMMARIES
from librarian_assets.checks import behind, llm_mandate, rebuild_matches
from librarian_assets.evaluation import EVALUATION
from librarian_resources.repositories import Repositories
from librarian_resources.store import COMPLETE_TAG, FETCH_TAG, REBUILD_TAG

# The `behind` checks cover every repository, so the `verify` sensor evaluates them instead of each run.
_ALL = dg.AssetSelection.assets(*ASSETS) - dg.AssetSelection.checks(behind)
_LOW_PRIORITY = {"dagster/priority": "-1"}  # The nightly schedule queues every repository, and other runs go first.

_job = partial(dg.define_asset_job, executor_def=dg.in_process_executor)


def _only(*assets: str) -> dg.AssetSelection:
    return dg.AssetSelection.assets(*assets).without_checks()


build = _job(
    "build",
    _ALL - _only(*SLOW) - dg.AssetSelection.checks(rebuild_matches, llm_mandate),
    description="Brings one repository's snapshot up to date.",
)
embed = _job("embed", _only(EMBEDDINGS), description="Embeds the texts that have no vector yet.")
summarize = _job("summarize", _only(SUMMARIES), description="Has the LLM write missing and outdated summaries.")
narrate = _job(
    "narrate",
    _only(NARRATIVES) | dg.AssetSelection.checks(llm_mandate),
    description="Has the LLM write missing and outdated narratives, then audits all LLM text.",
)
review_docs = _job("review_docs", _only(DOC_REVIEW), description="Has the LLM review the required documents.")
evaluate = _job("evaluate", _only(EVALUATION), description="Measures the quality of one repository's answers.")
rebuild = _job(
    "rebuild",
    _ALL,
    description="Rebuilds one repository from scratch, compares that with its index, then runs embedding and the LLM.",
    run_tags=dict.fromkeys((FETCH_TAG, REBUILD_TAG, COMPLETE_TAG), "true") | _LOW_PRIORITY,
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
        context.instance.add_dynamic_partitions(REPOSITORY, names)
        return [dg.RunRequest(run_key=name, partition_key=name) for name in names]

    return nightly


def _local_zone() -> str:
    name = os.environ.get("TZ", "").lstrip(":") or os.path.realpath("/etc/localtime").partition("zoneinfo/")[2]
    try:
        return zoneinfo.ZoneInfo(name).key
    except (ValueError, OSError, zoneinfo.ZoneInfoNotFoundError):
        return "UTC"
