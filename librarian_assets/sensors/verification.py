"""The `verify` sensor, which tells Dagster which assets are fresh without starting a run.

A freshness policy sees only an asset's last materialization, in any partition. So while an asset is up to date in every
repository, the sensor reports a materialization marked `verified`, just often enough to keep the policy passing.
"""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import dagster as dg

from librarian.engine.execution import first_rows
from librarian.errors import NotIndexed
from librarian.store.home import Repository
from librarian.store.snapshots import open_snapshot
from librarian_assets.assets import SLOW, domains, published, window
from librarian_assets.checks import BEHIND, behind_result
from librarian_assets.preview import preview
from librarian_assets.runs import last_materialization
from librarian_assets.sensors.cleanup import clean_up
from librarian_assets.status.cache import INSPECT_SECONDS
from librarian_assets.status.delays import Delays, find_delays
from librarian_resources.repositories import Repositories

TICK_SECONDS = 8  # The daemon polls every 5 s, so this ticks on every second poll.
MARGIN_SECONDS = 30  # Report this long before a policy's window ends. It allows for two ticks and their duration.
CLEANUP_SECONDS = 3600
REFRESHES_A_TICK = 2  # Reporting a refresh writes an event for every asset, which lengthens the tick.
_VERSION_TAG = "dagster/data_version"


@dg.sensor(minimum_interval_seconds=TICK_SECONDS, default_status=dg.DefaultSensorStatus.RUNNING)
def verify(context: dg.SensorEvaluationContext, repositories: Repositories) -> dg.SensorResult:
    """Reports which assets are up to date, which are behind their sources, and what `librarian refresh` built."""
    instance, now, registered = context.instance, time.time(), repositories.all()
    # The times of the last reported refresh and the last cleanup. Existing instances have stored these keys.
    cursor = json.loads(context.cursor or json.dumps({"looked_at": 0, "tidied_at": now}))
    was_cleaned = now - cursor["tidied_at"] >= CLEANUP_SECONDS and clean_up(instance, repositories.open_home())
    if was_cleaned:
        cursor["tidied_at"] = now
    found = find_delays(registered.values(), INSPECT_SECONDS)
    events: list[Any] = list(_changed_checks(instance, found, was_cleaned))
    if found.is_complete and found.built:
        refreshed, cursor["looked_at"] = _unreported_refreshes(found, cursor["looked_at"], now)
        for name in refreshed:
            events += _from_snapshot(registered[name], [asset for asset in domains() if asset not in SLOW], "refresh")
        example, due = min(found.built), _due(instance, found)
        events += [_repeat_last(instance, asset, example) for asset in due if asset in SLOW]
        if not refreshed and (steps := [asset for asset in due if asset not in SLOW]):
            events += _from_snapshot(registered[example], steps, "verified")
    return dg.SensorResult(asset_events=events, cursor=json.dumps(cursor))


def _unreported_refreshes(found: Delays, since: float, now: float) -> tuple[list[str], float]:
    """Returns the next few repositories that were built outside Dagster, and the `since` for the next call."""
    times = {name: status.published_at for name, status in found.built.items() if not status.by_dagster}
    until = max(sorted(at for at in times.values() if at > since)[:REFRESHES_A_TICK], default=since)
    return [name for name, at in times.items() if since < at <= until], min(until, now)


def _due(instance: dg.DagsterInstance, found: Delays) -> list[str]:
    """The assets that are up to date in every repository, but whose freshness policy is about to fail."""
    current = {asset: domain for asset, domain in domains().items() if not found.by_asset[asset]}
    latest = instance.get_latest_materialization_events([dg.AssetKey(asset) for asset in current]) if current else {}
    return [
        asset
        for asset, domain in current.items()
        if not (last := latest.get(dg.AssetKey(asset)))
        or time.time() - last.timestamp >= window(domain).total_seconds() - MARGIN_SECONDS
    ]


def _from_snapshot(repository: Repository, assets: Sequence[str], how: str) -> Iterator[dg.AssetMaterialization]:
    description = "Built by `librarian refresh`." if how == "refresh" else "Verified against its sources."
    with suppress(NotIndexed), open_snapshot(repository) as snapshot:  # The repository may just have been removed.
        for asset in assets:
            version, metadata = published(snapshot.manifest, asset)
            if (step := snapshot.manifest.steps.get(asset)) and step.is_map:
                metadata["preview"] = preview(first_rows(snapshot.db, asset, step.order))
            tags = {_VERSION_TAG: version}
            yield dg.AssetMaterialization(asset, description, metadata | {how: True}, repository.name, tags)


def _repeat_last(instance: dg.DagsterInstance, asset: str, repository: str) -> dg.AssetMaterialization:
    """Repeats the last materialization, if there is one, of a slow step that is disabled or has no work pending."""
    last = last_materialization(instance, asset, repository)
    metadata: dict[str, Any] = {key: value for key, value in last.metadata.items() if key != "work"} if last else {}
    tags = {_VERSION_TAG: (last.tags or {}).get(_VERSION_TAG, "none") if last else "none"}
    return dg.AssetMaterialization(asset, "No work is pending.", metadata | {"verified": True}, repository, tags)


def _changed_checks(instance: dg.DagsterInstance, found: Delays, repeat: bool) -> Iterator[dg.AssetCheckEvaluation]:
    """The `behind` results that changed, so an idle deployment writes no events. With `repeat`, also all failures."""
    keys = {asset: dg.AssetCheckKey(dg.AssetKey(asset), BEHIND) for asset in domains()}
    latest = instance.event_log_storage.get_latest_asset_check_execution_by_key(list(keys.values()))
    for asset, key in keys.items():
        result = behind_result(asset, found.by_asset[asset])
        last = latest[key].evaluation if key in latest else None
        before = (last.severity, last.metadata) if isinstance(last, dg.AssetCheckEvaluation) else None
        if before != (result.severity, result.metadata) or (repeat and not result.passed):
            yield dg.AssetCheckEvaluation(
                key.asset_key,
                BEHIND,
                result.passed,
                result.metadata,
                severity=result.severity,
                description=result.description,
            )
