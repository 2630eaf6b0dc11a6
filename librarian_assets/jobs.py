"""The jobs, and the nightly schedule."""

import os
import zoneinfo
from functools import partial

import dagster as dg

from librarian_assets.assets import DOC_REVIEW, EMBEDDINGS, EVALUATION, NARRATIVES, REPOSITORY, SLOW, SUMMARIES
from librarian_assets.build import BUILD, REBUILD, REBUILD_MATCHES, build_index
from librarian_resources.repositories import Repositories

LLM_MANDATE = dg.AssetCheckKey(dg.AssetKey(NARRATIVES), "llm_mandate")
_LOW_PRIORITY = {"dagster/priority": "-1"}  # The nightly schedule queues every repository, and other runs go first.

_job = partial(dg.define_asset_job, executor_def=dg.in_process_executor)


def _only(*assets: str | dg.AssetsDefinition) -> dg.AssetSelection:
    """The `behind` checks cover every repository, so the `verify` sensor evaluates them instead of each run."""
    return dg.AssetSelection.assets(*assets).without_checks()


_checks = dg.AssetSelection.checks

build = _job(
    BUILD,
    _only(build_index) | _checks(*build_index.check_keys - {REBUILD_MATCHES}),
    description="Brings one repository's snapshot up to date.",
)
embed = _job("embed", _only(EMBEDDINGS), description="Embeds the texts that have no vector yet.")
summarize = _job("summarize", _only(SUMMARIES), description="Has the LLM write missing and outdated summaries.")
narrate = _job(
    "narrate",
    _only(NARRATIVES) | _checks(LLM_MANDATE),
    description="Has the LLM write missing and outdated narratives, then audits all LLM text.",
)
review_docs = _job("review_docs", _only(DOC_REVIEW), description="Has the LLM review the required documents.")
evaluate = _job("evaluate", _only(EVALUATION), description="Measures the quality of one repository's answers.")
rebuild = _job(
    REBUILD,
    _only(build_index, *SLOW) | _checks(build_index, LLM_MANDATE),
    description="Rebuilds one repository from scratch, compares that with its index, then runs embedding and the LLM.",
)
JOBS = [build, embed, summarize, narrate, review_docs, rebuild, evaluate]


def nightly_schedule(hour: int) -> dg.ScheduleDefinition:
    @dg.schedule(
        job=rebuild,
        description="Rebuilds every repository. The ledger and the vectors are kept.",
        cron_schedule=f"0 {hour} * * *",
        execution_timezone=_local_zone(),
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def nightly(context: dg.ScheduleEvaluationContext, repositories: Repositories) -> list[dg.RunRequest]:
        names = list(repositories.all())
        context.instance.add_dynamic_partitions(REPOSITORY, names)
        return [dg.RunRequest(run_key=name, partition_key=name, tags=_LOW_PRIORITY) for name in names]

    return nightly


def _local_zone() -> str:
    name = os.environ.get("TZ", "").lstrip(":") or os.path.realpath("/etc/localtime").partition("zoneinfo/")[2]
    try:
        return zoneinfo.ZoneInfo(name).key
    except (ValueError, OSError, zoneinfo.ZoneInfoNotFoundError):
        return "UTC"
