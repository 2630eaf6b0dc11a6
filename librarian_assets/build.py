"""The multi-asset of every step and the snapshot. The engine orders the steps, and each is reported as it ends."""

import json
from collections.abc import Iterator
from typing import Any

import dagster as dg
from pydantic import Field

from librarian.engine import graph
from librarian.engine.execution import Result
from librarian.engine.step import Check, Stage, Step
from librarian.model.reply import Row
from librarian.store.snapshots import current_manifest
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
BUILD, REBUILD = "build", "rebuild"  # Jobs. A job's name tells its ops what to do, as the UI drops a job's tags.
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
    # Another op can wait only for an output, which costs three times as much as a plain materialization.
    awaited = selected & {BUILD: set(), REBUILD: {SNAPSHOT}}.get(context.job_name, selected)
    versions, ran = dict[str, str](), dict[str, float]()

    def report(name: str, description: str, metadata: dict[str, Any]) -> Iterator[Any]:
        if name in awaited:
            version, tags = dg.DataVersion(versions[name]), tags_of(name, versions)
            yield dg.MaterializeResult(asset_key=name, metadata=metadata, data_version=version, tags=tags)
        elif name in selected or versions[name] != before.get(name):
            yield materialization(name, repository.name, versions, description, metadata)

    with store.one_line_failures(), store.build(repository := store.repository(context), config.fetch) as build:
        before = versions_in(last) if (last := current_manifest(repository)) else {}
        is_rebuild = context.job_name == REBUILD or (REBUILD_MATCHES in checks and not selected)
        if is_rebuild:
            refreshed = build.run_all()
            build.start_again()
        for name, result in build.each():
            versions[name] = result.version
            ran |= {} if result.seconds is None else {name: result.seconds}
            yield from report(name, *_described(name, result))
            for check in graph.checks_of(name):
                if dg.AssetCheckKey(dg.AssetKey(name), check.name) in checks:
                    yield check_result(check, result.failed_checks, repository.name)
        manifest = build.publish()
    versions[SNAPSHOT] = versions_in(manifest)[SNAPSHOT]
    times = ", ".join(f"{name} {ran[name]:.2f} s" for name in sorted(ran, key=ran.__getitem__, reverse=True))
    work = {"steps_reused": len(manifest.steps) - len(ran), "steps_run": times or "none"}
    yield from report(SNAPSHOT, "Published.", snapshot_metadata(manifest) | work)
    if is_rebuild and REBUILD_MATCHES in checks:
        yield _comparison([name for name, version in refreshed.items() if version != versions[name]], repository.name)


def _described(name: str, result: Result) -> tuple[str, dict[str, Any]]:
    metadata: dict[str, Any] = {"seconds": round(result.seconds or 0.0, 3), "reused": result.seconds is None}
    metadata |= step_metadata(name, result.rows, result.columns, result.preview)
    metadata |= {"work": dict(result.work)} if result.work else {}
    return (
        "Reused, as its inputs are unchanged." if result.seconds is None else f"Ran for {result.seconds:.2f} s.",
        metadata,
    )


def check_result(check: Check, failed: dict[str, Row], repository: str) -> dg.AssetCheckResult:
    failure = failed.get(check.name)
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
