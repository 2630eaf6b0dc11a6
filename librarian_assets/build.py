"""The multi-asset of every step and the snapshot. The engine orders the steps, and each is reported as it ends."""

import json
from collections.abc import Iterator
from typing import Any

import dagster as dg
from pydantic import Field

from librarian.engine import graph
from librarian.engine.execution import Result
from librarian.engine.step import Check, Stage, Step
from librarian.store.snapshots import current_manifest
from librarian.text import counted
from librarian_assets.assets import SNAPSHOT, domains, spec
from librarian_assets.materializations import (
    materialization,
    snapshot_metadata,
    step_metadata,
    tags_of,
    versions_in,
)
from librarian_resources.store import Store

BUILD_OP = "build_index"
REBUILD = "rebuild"  # The job. Its name tells its steps what to do, as every way to launch it keeps that.
REBUILD_MATCHES = dg.AssetCheckKey(dg.AssetKey(SNAPSHOT), "rebuild_matches")


class BuildConfig(dg.Config):
    fetch: bool = Field(True, description="First fetch the repository, if it was registered by URL.")


def _step_spec(step: Step) -> dg.AssetSpec:
    kinds = {"duckdb" if step.has_table else "tantivy", "sql" if step.sql else "python", *["map"] * step.is_map}
    return spec(step.name, step.stage, step.domain, kinds, step.description)


@dg.multi_asset(
    name=BUILD_OP,
    specs=[
        *map(_step_spec, graph.steps().values()),
        spec(SNAPSHOT, Stage.SERVE, domains()[SNAPSHOT], {"duckdb"}, "The published index, which queries read."),
    ],
    check_specs=[
        *(
            dg.AssetCheckSpec(check.name, asset=check.step, description=check.description, blocking=check.blocking)
            for check in graph.checks()
        ),
        dg.AssetCheckSpec(
            REBUILD_MATCHES.name,
            asset=SNAPSHOT,
            description="A full rebuild equals the incrementally built index. It runs in `rebuild`, or by itself.",
        ),
    ],
    can_subset=True,
)
def build_index(context: dg.AssetExecutionContext, config: BuildConfig, store: Store) -> Iterator[Any]:
    """Brings every step up to date and publishes, whatever is selected: a snapshot's tables must agree.

    It reports the selected steps, and any others that changed.
    """
    selected, checks = {key.to_user_string() for key in context.selected_asset_keys}, context.selected_asset_check_keys
    repository, versions, ran = context.partition_key, dict[str, str](), 0
    with store.one_line_failures():
        build = store.build(repository, config.fetch)
        before = versions_in(last) if (last := current_manifest(build.repository)) else {}
        is_rebuild = context.job_name == REBUILD or (REBUILD_MATCHES in checks and not selected)
        if is_rebuild:
            refreshed = build.run_all()
            build.start_again()
        for name, result in build.each():
            versions[name], ran = result.version, ran + (result.seconds is not None)
            if name in selected or result.version != before.get(name):
                yield materialization(name, repository, versions, *_described(name, result))
            for check in graph.checks_of(name):
                if dg.AssetCheckKey(dg.AssetKey(name), check.name) in checks:
                    yield _check_result(check, result, repository)
        manifest = build.publish()
    published = versions_in(manifest)
    metadata = snapshot_metadata(manifest) | {"steps_run": ran, "steps_reused": len(versions) - ran}
    if SNAPSHOT in selected:  # An output, because the slow steps wait for it.
        yield dg.MaterializeResult(asset_key=SNAPSHOT, metadata=metadata, tags=tags_of(SNAPSHOT, published))
    elif published != before:
        yield materialization(SNAPSHOT, repository, published, f"Published after {counted(ran, 'step')} ran.", metadata)
    if is_rebuild and REBUILD_MATCHES in checks:
        yield _comparison([name for name, version in versions.items() if version != refreshed[name]], repository)


def _described(name: str, result: Result) -> tuple[str, dict[str, Any]]:
    metadata: dict[str, Any] = {"seconds": round(result.seconds or 0.0, 3), "reused": result.seconds is None}
    metadata |= step_metadata(name, result.rows, result.columns, result.preview)
    metadata |= {"work": dict(result.work)} if result.work else {}
    return (
        "Reused, as its inputs are unchanged." if result.seconds is None else f"Ran for {result.seconds:.2f} s.",
        metadata,
    )


def _check_result(check: Check, result: Result, repository: str) -> dg.AssetCheckResult:
    failure = result.failed_checks.get(check.name)
    return dg.AssetCheckResult(
        asset_key=check.step,
        check_name=check.name,
        passed=not failure,
        severity=dg.AssetCheckSeverity.ERROR if check.blocking else dg.AssetCheckSeverity.WARN,
        metadata={"repository": repository, "bad_rows": json.dumps(failure or {"count": 0})},
    )


def _comparison(differing: list[str], repository: str) -> dg.AssetCheckResult:
    return dg.AssetCheckResult(
        asset_key=SNAPSHOT,
        check_name=REBUILD_MATCHES.name,
        passed=not differing,
        description=f"These steps differed, and were replaced: {', '.join(differing)}" if differing else None,
        metadata={"repository": repository, "steps": differing},
    )
