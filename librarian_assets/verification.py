"""The sensor that tells Dagster what is fresh, without starting a run.

A freshness policy looks only at an asset's last materialization, in any partition. So while every repository is
current for an asset, this reports one marked as verified, just often enough to keep the policy passing.
"""

import functools
import json
import time
from collections.abc import Iterator
from typing import Any

import dagster as dg

from librarian.pipeline.execution import first_rows
from librarian.store.home import Repository
from librarian.store.snapshots import Manifest, open_snapshot, published_at
from librarian_assets.assets import SLOW, domains, published, window
from librarian_assets.checks import BEHIND, behind_result
from librarian_assets.housekeeping import tidy
from librarian_assets.lag import Survey, survey
from librarian_assets.preview import preview
from librarian_resources.repositories import Repositories

TICK_SECONDS = 10
MARGIN_SECONDS = 30  # A report is due this long before its window ends: two ticks, and the time that they take.
TIDY_SECONDS = 3600
_PREVIEWS_KEPT = 500
_VERSION_TAG = "dagster/data_version"


@dg.sensor(minimum_interval_seconds=TICK_SECONDS, default_status=dg.DefaultSensorStatus.RUNNING)
def verify(context: dg.SensorEvaluationContext, repositories: Repositories) -> dg.SensorResult:
    """Compares every snapshot with its sources. Reports what is current, what is behind, and what `refresh` built."""
    instance, now, registered = context.instance, time.time(), repositories.all()
    cursor = json.loads(context.cursor or json.dumps({"looked_at": 0, "tidied_at": now}))
    was_emptied = False
    if now - cursor["tidied_at"] >= TIDY_SECONDS:
        cursor["tidied_at"], was_emptied = now, tidy(instance, repositories.open_home())
    found = survey(registered.values())
    refreshed = {
        name
        for name, manifest in found.manifests.items()
        if not manifest.by_dagster and published_at(registered[name]) > cursor["looked_at"]
    }
    events: list[Any] = [
        *_materializations(instance, registered, found, refreshed, was_emptied),
        *_checks(instance, found, was_emptied),
    ]
    return dg.SensorResult(asset_events=events, cursor=json.dumps(cursor | {"looked_at": now}))


def _materializations(
    instance: dg.DagsterInstance,
    registered: dict[str, Repository],
    found: Survey,
    refreshed: set[str],
    report_all: bool,
) -> Iterator[dg.AssetMaterialization]:
    latest = instance.get_latest_materialization_events([dg.AssetKey(asset) for asset in domains()])
    for asset, domain in domains().items():
        last = latest.get(dg.AssetKey(asset))
        verified = list(found.manifests) if not found.lags[asset] else []
        if not report_all:
            is_due = not last or time.time() - last.timestamp >= window(domain).total_seconds() - MARGIN_SECONDS
            verified = verified[:1] if is_due else []
        if asset in SLOW:
            yield from (_repeated(instance, asset, name) for name in verified)
            continue
        for name in sorted({*verified, *refreshed}):
            how = "refresh" if name in refreshed else "verified"
            yield _reported(asset, registered[name], found.manifests[name], how)


def _reported(asset: str, repository: Repository, manifest: Manifest, how: str) -> dg.AssetMaterialization:
    version, metadata = published(manifest, asset)
    if (step := manifest.steps.get(asset)) and step.is_map:
        metadata["preview"] = _preview(repository, asset, step.order, version)
    description = "Built by `librarian refresh`." if how == "refresh" else "Verified against its sources."
    return dg.AssetMaterialization(asset, description, metadata | {how: True}, repository.name, {_VERSION_TAG: version})


@functools.lru_cache(_PREVIEWS_KEPT)
def _preview(repository: Repository, name: str, order: str, _version: str) -> dg.MarkdownMetadataValue:
    with open_snapshot(repository) as snapshot:
        return preview(first_rows(snapshot.db, name, order))


def _repeated(instance: dg.DagsterInstance, asset: str, repository: str) -> dg.AssetMaterialization:
    """For a slow step that has done its quota or is switched off: what its last run reported, if it had one."""
    wanted = dg.AssetRecordsFilter(dg.AssetKey(asset), asset_partitions=[repository])
    last = next((record.asset_materialization for record in instance.fetch_materializations(wanted, 1).records), None)
    metadata: dict[str, Any] = {key: value for key, value in last.metadata.items() if key != "work"} if last else {}
    tags = {_VERSION_TAG: (last.tags or {}).get(_VERSION_TAG, "none") if last else "none"}
    return dg.AssetMaterialization(asset, "Nothing is waiting.", metadata | {"verified": True}, repository, tags)


def _checks(instance: dg.DagsterInstance, found: Survey, repeat_failures: bool) -> Iterator[dg.AssetCheckEvaluation]:
    """Only those whose outcome has changed, so that an idle deployment writes none."""
    keys = {asset: dg.AssetCheckKey(dg.AssetKey(asset), BEHIND) for asset in domains()}
    latest = instance.event_log_storage.get_latest_asset_check_execution_by_key(list(keys.values()))
    for asset, key in keys.items():
        result = behind_result(asset, found.lags[asset])
        last = latest[key].evaluation if key in latest else None
        is_same = isinstance(last, dg.AssetCheckEvaluation) and (last.severity, last.metadata) == (
            result.severity,
            result.metadata,
        )
        if not is_same or (repeat_failures and not result.passed):
            yield dg.AssetCheckEvaluation(
                key.asset_key,
                BEHIND,
                result.passed,
                result.metadata,
                severity=result.severity,
                description=result.description,
            )
