"""The results of checks that `verify` reports.

The UI shows a result as not evaluated once its asset has a later materialization, unless both come from the same run
or both from none. So a result that still holds is reported again.
"""

import json
from collections.abc import Collection, Iterator, Mapping

import dagster as dg

from librarian.engine import graph
from librarian.store.snapshots import Snapshot
from librarian_assets.build import REBUILD_MATCHES, check_result
from librarian_assets.checks import BEHIND
from librarian_assets.instance.internals import last_check_results
from librarian_assets.jobs import LLM_MANDATE


def behind_results(
    instance: dg.DagsterInstance,
    results: Mapping[str, dg.AssetCheckResult],
    latest: Mapping[str, dg.EventLogEntry],
    repeat: bool,
) -> Iterator[dg.AssetCheckEvaluation]:
    """Those that changed or are hidden, so an idle deployment writes none. With `repeat`, also all failures."""
    keys = {asset: dg.AssetCheckKey(dg.AssetKey(asset), BEHIND) for asset in results}
    recorded = last_check_results(instance, keys.values())
    for asset, result in results.items():
        last, made = recorded.get(keys[asset]), latest.get(asset)
        is_same = last and (last.evaluation.severity, last.evaluation.description) == (
            result.severity,
            result.description,
        )
        is_hidden = last and (last.run_id or (made and made.run_id and made.timestamp >= last.at))
        if not is_same or is_hidden or (repeat and not result.passed):
            yield _runless(result)


def held_results(
    instance: dg.DagsterInstance, repository: str, snapshot: Snapshot, assets: set[str], registered: Collection[str]
) -> Iterator[dg.AssetCheckEvaluation]:
    """For assets that are being reported again: data checks as the build recorded them, and other checks.

    A check has one result for all repositories, so a pass in this one does not replace another's failure.
    """
    checks = {
        dg.AssetCheckKey(dg.AssetKey(each.step), each.name): each for each in graph.checks() if each.step in assets
    }
    others = [key for key in (REBUILD_MATCHES, LLM_MANDATE) if key.asset_key.to_user_string() in assets]
    recorded = last_check_results(instance, [*checks, *others])
    failed = dict(snapshot.db.tuples("SELECT step, failed_checks FROM build_log")) if checks else {}
    for key, check in checks.items():
        result, last = check_result(check, json.loads(failed[check.step]), repository), recorded.get(key)
        where = last and not last.evaluation.passed and last.evaluation.metadata.get("repository")
        if result.passed and where and where.value != repository and where.value in registered:
            others.append(key)
        elif not last or last.run_id or last.evaluation.passed != result.passed:
            yield _runless(result)
    for key in others:
        if (last := recorded.get(key)) and last.run_id:
            said = last.evaluation
            description = f"From run {last.run_id[:8]}. {said.description or ''}".strip()
            yield dg.AssetCheckEvaluation(
                key.asset_key, key.name, said.passed, said.metadata, severity=said.severity, description=description
            )


def _runless(result: dg.AssetCheckResult) -> dg.AssetCheckEvaluation:
    assert result.asset_key and result.check_name
    return dg.AssetCheckEvaluation(
        result.asset_key,
        result.check_name,
        result.passed,
        result.metadata,
        severity=result.severity,
        description=result.description,
    )
