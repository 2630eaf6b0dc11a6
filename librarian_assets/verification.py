"""The sensor that tells Dagster what is fresh, without starting a run.

A freshness policy looks only at an asset's last materialization, in any partition. So while every repository is
current for an asset, this reports one marked as verified, just often enough to keep the policy passing.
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
from librarian_assets.housekeeping import tidy
from librarian_assets.lag import Survey, survey
from librarian_assets.looks import LOOK_SECONDS
from librarian_assets.preview import preview
from librarian_resources.repositories import Repositories

TICK_SECONDS = 8  # Every second round of the daemon.
MARGIN_SECONDS = 30  # A report is due this long before its window ends: two ticks, and the time that they take.
TIDY_SECONDS = 3600
REFRESHES_A_TICK = 2  # Each is an event for every asset, which the daemon writes within the tick.
_VERSION_TAG = "dagster/data_version"


@dg.sensor(minimum_interval_seconds=TICK_SECONDS, default_status=dg.DefaultSensorStatus.RUNNING)
def verify(context: dg.SensorEvaluationContext, repositories: Repositories) -> dg.SensorResult:
    """Compares every snapshot with its sources. Reports what is current, what is behind, and what `refresh` built."""
    instance, now, registered = context.instance, time.time(), repositories.all()
    cursor = json.loads(context.cursor or json.dumps({"looked_at": 0, "tidied_at": now}))
    was_tidied = now - cursor["tidied_at"] >= TIDY_SECONDS and tidy(instance, repositories.open_home())
    if was_tidied:
        cursor["tidied_at"] = now
    found = survey(registered.values(), LOOK_SECONDS)
    events: list[Any] = list(_checks(instance, found, was_tidied))
    if found.is_complete and found.built:
        refreshed, cursor["looked_at"] = _refreshed(found, cursor["looked_at"], now)
        for name in refreshed:
            events += _reported(registered[name], [asset for asset in domains() if asset not in SLOW], "refresh")
        witness, due = min(found.built), _due(instance, found)
        events += [_repeated(instance, asset, witness) for asset in due if asset in SLOW]
        if not refreshed and (steps := [asset for asset in due if asset not in SLOW]):
            events += _reported(registered[witness], steps, "verified")
    return dg.SensorResult(asset_events=events, cursor=json.dumps(cursor))


def _refreshed(found: Survey, since: float, now: float) -> tuple[list[str], float]:
    """The next few that were built without Dagster, and the time up to which all have then been reported."""
    times = {name: look.published_at for name, look in found.built.items() if not look.by_dagster}
    until = max(sorted(at for at in times.values() if at > since)[:REFRESHES_A_TICK], default=since)
    return [name for name, at in times.items() if since < at <= until], min(until, now)


def _due(instance: dg.DagsterInstance, found: Survey) -> list[str]:
    """The assets that are current everywhere, and whose policy would soon fail."""
    current = {asset: domain for asset, domain in domains().items() if not found.lags[asset]}
    latest = instance.get_latest_materialization_events([dg.AssetKey(asset) for asset in current]) if current else {}
    return [
        asset
        for asset, domain in current.items()
        if not (last := latest.get(dg.AssetKey(asset)))
        or time.time() - last.timestamp >= window(domain).total_seconds() - MARGIN_SECONDS
    ]


def _reported(repository: Repository, assets: Sequence[str], how: str) -> Iterator[dg.AssetMaterialization]:
    description = "Built by `librarian refresh`." if how == "refresh" else "Verified against its sources."
    with suppress(NotIndexed), open_snapshot(repository) as snapshot:  # It may just have been removed.
        for asset in assets:
            version, metadata = published(snapshot.manifest, asset)
            if (step := snapshot.manifest.steps.get(asset)) and step.is_map:
                metadata["preview"] = preview(first_rows(snapshot.db, asset, step.order))
            tags = {_VERSION_TAG: version}
            yield dg.AssetMaterialization(asset, description, metadata | {how: True}, repository.name, tags)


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
