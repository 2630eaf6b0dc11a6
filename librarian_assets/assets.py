"""One Dagster asset for each build step, partitioned by repository.

An asset's group is the step's stage, its data version is its content's hash, and its domain sets its freshness policy.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from typing import Any

import dagster as dg

from librarian.digest import digest
from librarian.engine import graph
from librarian.engine.step import Check, Stage, Step
from librarian.features.llm import describing
from librarian.features.search import embeddings as embedding
from librarian.model.reply import plain
from librarian.model.staleness import STALENESS, Domain, duration
from librarian.store.snapshots import Manifest
from librarian_assets.preview import preview
from librarian_resources.embeddings import Embeddings
from librarian_resources.llm import Llm
from librarian_resources.store import Store

REPOSITORY = "repository"
PARTITIONS = dg.DynamicPartitionsDefinition(name=REPOSITORY)
SNAPSHOT, EMBEDDINGS = "snapshot", "embeddings"
SUMMARIES, NARRATIVES = "llm_summaries", "llm_narratives"
DOC_REVIEW = "doc_review"
SLOW = (EMBEDDINGS, SUMMARIES, NARRATIVES, DOC_REVIEW)
SHORTEST_WINDOW = timedelta(minutes=1)  # Dagster refuses a freshness policy with a shorter window.


def domains() -> dict[str, Domain]:
    """The staleness domain of every asset that a build or a slow step produces."""
    return {name: step.domain for name, step in graph.steps().items()} | {
        SNAPSHOT: Domain.IDENTITY,
        EMBEDDINGS: embedding.DOMAIN,
        SUMMARIES: describing.DOMAIN,
        NARRATIVES: describing.DOMAIN,
        DOC_REVIEW: Domain.QUALITY,
    }


def window(domain: Domain) -> timedelta:
    return max(STALENESS[domain].limit, SHORTEST_WINDOW)


def table_metadata(rows: int, columns: Mapping[str, str]) -> dict[str, Any]:
    schema = dg.TableSchema([dg.TableColumn(name, kind) for name, kind in columns.items()])
    return {"dagster/row_count": rows, "dagster/column_schema": schema}


def published(manifest: Manifest, name: str) -> tuple[str, dict[str, Any]]:
    """The data version and metadata of a published step, or of the whole snapshot."""
    if name != SNAPSHOT:
        step = manifest.steps[name]
        return step.version, table_metadata(step.rows, step.columns)
    rows = sum(step.rows for step in manifest.steps.values())
    tables = {name: "table" for name, step in manifest.steps.items() if step.columns}
    version = digest([step.version for step in manifest.steps.values()])
    return version, table_metadata(rows, tables) | {"commit": manifest.commit or "none"}


def repository_asset(
    name: str,
    stage: Stage,
    deps: Sequence[str],
    kinds: set[str],
    description: str | None = None,
    checks: Sequence[Check] = (),
    domain: Domain | None = None,
) -> Callable[[Callable[..., Any]], dg.AssetsDefinition]:
    domain = domain or domains()[name]
    return dg.asset(
        name=name,
        group_name=stage.value,
        description=description,
        deps=deps,
        kinds=kinds,
        partitions_def=PARTITIONS,
        freshness_policy=dg.FreshnessPolicy.time_window(fail_window=window(domain)),
        metadata={"domain": domain.value, "staleness_limit": duration(STALENESS[domain].limit)},
        check_specs=[
            dg.AssetCheckSpec(check.name, asset=name, description=check.description, blocking=check.blocking)
            for check in checks
        ],
    )


def _step_asset(step: Step) -> dg.AssetsDefinition:
    checks = graph.checks_of(step.name)
    kinds = {"duckdb" if step.has_table else "tantivy", "sql" if step.sql else "python"}

    @repository_asset(step.name, step.stage, step.reads, kinds, step.description, checks)
    def materialize(context: dg.AssetExecutionContext, store: Store) -> dg.MaterializeResult:  # type: ignore[type-arg]
        result = store.build(context).run(step.name)
        metadata = table_metadata(result.rows, result.columns) | {"work": dict(result.work)}
        if step.is_map:
            metadata["preview"] = preview(result.preview)
        return dg.MaterializeResult(
            data_version=dg.DataVersion(result.version),
            metadata=metadata,
            check_results=[
                dg.AssetCheckResult(
                    check_name=check.name,
                    passed=check.name not in result.failed_checks,
                    severity=dg.AssetCheckSeverity.ERROR if check.blocking else dg.AssetCheckSeverity.WARN,
                    metadata={"bad_rows": json.dumps(result.failed_checks.get(check.name, {"count": 0}))},
                )
                for check in checks
            ],
        )

    return materialize


def _last_steps() -> list[str]:
    """The steps that no other step reads. By depending on these, the snapshot depends on every step."""
    read = {name for step in graph.steps().values() for name in step.reads}
    return [name for name in graph.steps() if name not in read]


@repository_asset(SNAPSHOT, Stage.SERVE, _last_steps(), {"duckdb"})
def snapshot(context: dg.AssetExecutionContext, store: Store) -> dg.MaterializeResult:  # type: ignore[type-arg]
    """The published tables and text index that queries read. Any outdated step is rebuilt first."""
    version, metadata = published(store.build(context).publish(), SNAPSHOT)
    return dg.MaterializeResult(data_version=dg.DataVersion(version), metadata=metadata)


@repository_asset(EMBEDDINGS, Stage.SERVE, [SNAPSHOT], {"qdrant", "onnx"})
def embeddings(context: dg.AssetExecutionContext, store: Store, embedder: Embeddings) -> dg.MaterializeResult:  # type: ignore[type-arg]
    """Vectors of the snapshot's texts, saved to Qdrant and listed in `vectors` by the next build."""
    done = embedder.embed(context, store)
    metadata = table_metadata(done.stored, {"text_hash": "UUID", "vector": "FLOAT[]"})
    metadata |= {"work": {"embedded": done.added}} | ({"gap": done.problem} if done.problem else {})
    return dg.MaterializeResult(data_version=dg.DataVersion(done.version), metadata=metadata)


@repository_asset(SUMMARIES, Stage.SERVE, [SNAPSHOT], {"anthropic"})
def summaries(context: dg.AssetExecutionContext, store: Store, llm: Llm) -> dg.MaterializeResult:  # type: ignore[type-arg]
    """LLM summaries and outlines of the code, saved to the ledger and loaded by the next build."""
    return _llm_result(llm.summarize(context, store))


@repository_asset(NARRATIVES, Stage.SERVE, [SUMMARIES], {"anthropic"})
def narratives(context: dg.AssetExecutionContext, store: Store, llm: Llm) -> dg.MaterializeResult:  # type: ignore[type-arg]
    """LLM narratives of modules, topics, workflows and features, saved to the ledger and loaded by the next build."""
    return _llm_result(llm.narrate(context, store))


@repository_asset(DOC_REVIEW, Stage.SERVE, [SNAPSHOT], {"anthropic"})
def doc_review(context: dg.AssetExecutionContext, store: Store, llm: Llm) -> dg.MaterializeResult:  # type: ignore[type-arg]
    """An LLM review of the required documents. With `docs.write_feedback`, it is saved and loaded as `doc_feedback`."""
    done = llm.review_docs(context, store)
    feedback = done.feedback
    metadata = table_metadata(len(feedback.docs), dict.fromkeys(("name", "one_liner", "paragraph"), "VARCHAR"))
    metadata |= {"review": dg.MetadataValue.json(plain(feedback)), "written": done.is_written}
    metadata |= {"gap": done.gaps[0].missing} if done.gaps else {}
    return dg.MaterializeResult(data_version=dg.DataVersion(digest(feedback)), metadata=metadata)


def _llm_result(done: describing.Described) -> dg.MaterializeResult:  # type: ignore[type-arg]
    metadata = table_metadata(done.stored, {"subject": "VARCHAR", "body": "JSON"})
    metadata |= {"work": {"described": done.added, "rejected": done.rejected}}
    metadata |= {"gap": done.gap.missing, "action": done.gap.action} if done.gap else {}
    return dg.MaterializeResult(data_version=dg.DataVersion(done.version), metadata=metadata)


ASSETS = [*map(_step_asset, graph.steps().values()), snapshot, embeddings, summaries, narratives, doc_review]
