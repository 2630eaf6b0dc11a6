"""The `verify` sensor, which tells Dagster which assets are fresh without starting a run.

A freshness policy sees only an asset's last materialization, in any partition. So while an asset is up to date in every
repository, the sensor repeats its materializations, marked `verified`, just often enough to keep the policy passing.
"""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import dagster as dg

from librarian.digest import digest
from librarian.engine.execution import first_rows
from librarian.errors import NotIndexed
from librarian.store.home import Repository
from librarian.store.snapshots import Snapshot, open_snapshot
from librarian_assets.assets import DOC_REVIEW, NARRATIVES, SHORTEST_WINDOW, SLOW, SNAPSHOT, domains, window
from librarian_assets.checks import behind_result
from librarian_assets.materializations import materialization, snapshot_metadata, step_metadata, versions_in
from librarian_assets.runs import last_materialization
from librarian_assets.sensors.changes import every
from librarian_assets.sensors.check_results import behind_results, held_results
from librarian_assets.sensors.cleanup import clean_up
from librarian_assets.slow_steps import off_observation, why_off
from librarian_assets.status.cache import INSPECT_SECONDS
from librarian_assets.status.delays import Delays, find_delays
from librarian_resources.repositories import Repositories

MARGIN_SECONDS = 30  # Report this long before a policy's window ends. It allows for two ticks and their duration.
CLEANUP_SECONDS = 3600
REFRESHES_A_TICK = 2  # Reporting a refresh writes an event for every asset, which lengthens the tick.
_LONGEST_WAIT = SHORTEST_WINDOW.total_seconds() - MARGIN_SECONDS


@dg.sensor(
    description="Reports which assets are up to date, behind their sources or off, and what `librarian refresh` built.",
    minimum_interval_seconds=every(polls=2),
    default_status=dg.DefaultSensorStatus.RUNNING,
)
def verify(context: dg.SensorEvaluationContext, repositories: Repositories) -> dg.SensorResult:
    instance, now, registered = context.instance, time.time(), repositories.all()
    # The times of the last reported refresh and the last cleanup. Existing instances have stored these keys.
    cursor = json.loads(context.cursor or json.dumps({"looked_at": 0, "tidied_at": now}))
    was_cleaned = now - cursor["tidied_at"] >= CLEANUP_SECONDS and clean_up(instance, repositories.open_home())
    if was_cleaned:
        cursor["tidied_at"] = now
    found = find_delays(registered.values(), INSPECT_SECONDS)
    results = {asset: behind_result(asset, found.by_asset[asset], found.off.get(asset)) for asset in domains()}
    # Reading every asset's last events is most of a tick, so that waits until something has changed or can be due.
    state = digest([(each.severity.value, each.description) for each in results.values()])
    is_quiet = state == cursor.get("state") and 0 < cursor.get("due_at", 0) - now <= _LONGEST_WAIT and not was_cleaned
    latest = {} if is_quiet else _last_materializations(instance)
    events: list[Any] = [] if is_quiet else list(behind_results(instance, results, latest, was_cleaned))
    cursor["state"] = state
    if found.is_complete and found.built:
        names, cursor["looked_at"] = _unreported_refreshes(found, cursor["looked_at"], now)
        how, assets = "refresh", [asset for asset in domains() if asset not in SLOW]
        if not (names or is_quiet):
            times = _due_times(latest, found)
            cursor["due_at"] = min([now + _LONGEST_WAIT, *(at for at in times.values() if at > now)])
            if assets := [asset for asset, at in times.items() if at <= now]:
                # Repositories take turns, so an idle deployment writes no more events for having more of them.
                cursor["verified"] = min(found.built, key=lambda name: (name <= cursor.get("verified", ""), name))
                how, names = "verified", [cursor["verified"]]
        for repository in map(registered.__getitem__, names):
            with suppress(NotIndexed), open_snapshot(repository) as snapshot:  # It may just have been removed.
                steps = _steps(repository, snapshot, [asset for asset in assets if asset not in SLOW], how)
                reported = [*steps, *_slow_steps(instance, repository, snapshot, assets)]
                made = {e.asset_key.to_user_string() for e in reported if isinstance(e, dg.AssetMaterialization)}
                events += [*reported, *held_results(instance, repository.name, snapshot, made, registered)]
    return dg.SensorResult(asset_events=events, cursor=json.dumps(cursor))


def _unreported_refreshes(found: Delays, since: float, now: float) -> tuple[list[str], float]:
    """Returns the next few repositories that were built outside Dagster, and the `since` for the next call."""
    times = {name: status.published_at for name, status in found.built.items() if not status.by_dagster}
    until = max(sorted(at for at in times.values() if at > since)[:REFRESHES_A_TICK], default=since)
    return [name for name, at in times.items() if since < at <= until], min(until, now)


def _last_materializations(instance: dg.DagsterInstance) -> dict[str, dg.EventLogEntry]:
    latest = instance.get_latest_materialization_events([dg.AssetKey(asset) for asset in domains()])
    return {key.to_user_string(): event for key, event in latest.items() if event}


def _due_times(latest: dict[str, dg.EventLogEntry], found: Delays) -> dict[str, float]:
    """For each asset that is up to date in every repository, when its freshness policy will be about to fail."""
    return {
        asset: latest[asset].timestamp + window(domain).total_seconds() - MARGIN_SECONDS if asset in latest else 0.0
        for asset, domain in domains().items()
        if not (found.by_asset[asset] or asset in found.off) and (asset in latest or asset not in SLOW)
    }


def _steps(repository: Repository, snapshot: Snapshot, assets: Sequence[str], how: str) -> Iterator[Any]:
    description = (
        "Built outside Dagster, as by `librarian refresh`." if how == "refresh" else "Verified: it still holds."
    )
    manifest, versions = snapshot.manifest, versions_in(snapshot.manifest)
    for asset in assets:
        if asset == SNAPSHOT:
            metadata = snapshot_metadata(manifest)
        else:
            step = manifest.steps[asset]
            rows = first_rows(snapshot.db, asset, step.order) if step.is_map and step.rows else []
            metadata = step_metadata(asset, step.rows, step.columns, rows)
        yield materialization(asset, repository.name, versions, description, {how: True} | metadata)


def _slow_steps(
    instance: dg.DagsterInstance, repository: Repository, snapshot: Snapshot, due: Sequence[str]
) -> Iterator[Any]:
    """Says once that a step is off. Repeats the last materialization of one that is due, if it had any here."""
    for asset in SLOW:
        if off := why_off(asset, repository.home.settings, repository):
            wanted = dg.AssetRecordsFilter(dg.AssetKey(asset), asset_partitions=[repository.name])
            said, made = (
                ask(wanted, 1).records for ask in (instance.fetch_observations, instance.fetch_materializations)
            )
            if not said or (made and made[0].storage_id > said[0].storage_id):
                yield off_observation(asset, repository.name, off)
        elif asset in due and (last := last_materialization(instance, asset, repository.name)):
            # No sensor knows whether these two have work waiting, so they hold only for the commit that they ran on.
            commit = last.metadata["commit"].value if "commit" in last.metadata else None
            if commit and (asset not in (NARRATIVES, DOC_REVIEW) or commit == (snapshot.manifest.commit or "none")):
                metadata: dict[str, Any] = {key: value for key, value in last.metadata.items() if key != "work"}
                yield dg.AssetMaterialization(
                    asset, "Verified: it still holds.", metadata | {"verified": True}, repository.name, last.tags
                )
