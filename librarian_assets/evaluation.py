"""`eval` in Dagster: an asset whose metadata is the figures, and a sensor for the recalibration triggers."""

import json
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import dagster as dg

from librarian.engine.step import Stage
from librarian.errors import LibrarianError
from librarian.features.evaluation import runs, triggers
from librarian.model.reply import Row
from librarian.model.staleness import STALENESS, Domain, duration
from librarian.repositories.reading import Reading
from librarian.shipped import code_version
from librarian.store.home import Repository
from librarian.store.snapshots import open_snapshot
from librarian_assets.assets import PARTITIONS, SNAPSHOT, window
from librarian_assets.sensors import RUNS_A_TICK
from librarian_resources.repositories import Repositories

EVALUATION = "evaluation"
TICK_SECONDS = 60
DOMAIN = Domain.QUALITY
_MARGIN_SECONDS = 5 * TICK_SECONDS  # A report is due this long before the policy's window ends.
_TREND_ROWS = 20
_TURN_SECONDS = 3  # For one tick. Each evaluated repository's snapshot is opened and sampled.


@dg.asset(
    name=EVALUATION,
    group_name=Stage.VALIDATE.value,
    deps=[SNAPSHOT],
    partitions_def=PARTITIONS,
    kinds={"python"},
    freshness_policy=dg.FreshnessPolicy.time_window(fail_window=window(DOMAIN)),
    metadata={"domain": DOMAIN.value, "staleness_limit": duration(STALENESS[DOMAIN].limit)},
)
def evaluation(context: dg.AssetExecutionContext, repositories: Repositories) -> dg.MaterializeResult:  # type: ignore[type-arg]
    """Recall, precision, nDCG, latency and calibration on the repository's own history, kept in the ledger."""
    repository = repositories.named(context.partition_key)
    with open_snapshot(repository) as snapshot:
        reply = runs.evaluate(Reading(repository, snapshot), runs.COMMITS, None, context.log.info)
    gaps = {"gaps": " ".join(gap.missing for gap in reply.gaps)} if reply.gaps else {}
    return dg.MaterializeResult(metadata=_metadata(runs.recorded_runs(repository), reply.extra["triggers"]) | gaps)


evaluate = dg.define_asset_job(
    "evaluate", [evaluation], description="Measures one repository's answers.", executor_def=dg.in_process_executor
)


@dg.sensor(job=evaluate, minimum_interval_seconds=TICK_SECONDS, default_status=dg.DefaultSensorStatus.RUNNING)
def recalibration(context: dg.SensorEvaluationContext, repositories: Repositories) -> dg.SensorResult:
    """Reports what `librarian eval` measured, and measures again when a trigger holds. It starts no first one.

    While no repository needs measuring again, it repeats a result often enough to keep the freshness policy passing.
    """
    partitions = set(context.instance.get_dynamic_partitions(PARTITIONS.name or ""))
    requests, events, standing = list[dg.RunRequest](), list[Any](), list[tuple[str, Row]]()
    started, first, cursor = time.monotonic(), json.loads(context.cursor or '""'), ""
    for name, repository in sorted(repositories.all().items()):
        if name < first:
            continue
        if len(requests) >= RUNS_A_TICK or (standing and time.monotonic() - started > _TURN_SECONDS):
            cursor = name  # The next tick goes on from here.
            break
        with suppress(LibrarianError):  # The build sensors meet the same error, and their run shows it.
            if name in partitions and (recorded := runs.recorded_runs(repository)):
                fired, last = _fired(repository, recorded), recorded[-1]["id"]
                if _last_reported(context.instance, name) != last:
                    events.append(dg.AssetMaterialization(EVALUATION, None, _metadata(recorded, fired), name))
                # Drift is what the last runs found. One more would find it again.
                if causes := [each["trigger"] for each in fired if each["trigger"] != triggers.DRIFT]:
                    tags = {"librarian/triggers": ".".join(causes)}
                    requests.append(dg.RunRequest(f"{name}:{last}", partition_key=name, tags=tags))
                else:
                    standing.append((name, _metadata(recorded, fired) | {"verified": True}))
    if standing and not (requests or events) and _is_report_due(context.instance):
        name, metadata = standing[0]
        events.append(dg.AssetMaterialization(EVALUATION, "No trigger calls for another run.", metadata, name))
    return dg.SensorResult(requests, cursor=json.dumps(cursor), asset_events=events)


def _fired(repository: Repository, recorded: Sequence[Row]) -> list[Row]:
    with open_snapshot(repository) as snapshot:
        if snapshot.manifest.code != code_version():
            return []
        return triggers.triggers(recorded, triggers.conditions(Reading(repository, snapshot)))


def _is_report_due(instance: dg.DagsterInstance) -> bool:
    last = instance.get_latest_materialization_event(dg.AssetKey(EVALUATION))
    return not last or time.time() - last.timestamp >= window(DOMAIN).total_seconds() - _MARGIN_SECONDS


def _last_reported(instance: dg.DagsterInstance, repository: str) -> object:
    wanted = dg.AssetRecordsFilter(dg.AssetKey(EVALUATION), asset_partitions=[repository])
    last = next((record.asset_materialization for record in instance.fetch_materializations(wanted, 1).records), None)
    return last.metadata["entry"].value if last and "entry" in last.metadata else None


def _metadata(recorded: Sequence[Row], fired: Sequence[Row]) -> dict[str, Any]:
    """Dagster plots each number. Its events are pruned, so the whole trend comes from the ledger, as a table."""
    if not recorded:
        return {}
    metadata: dict[str, Any] = {"entry": recorded[-1]["id"], "triggers": dg.MetadataValue.json(list(fired))}
    for result in recorded[-1]["results"]:
        latency = {f"{name} ms": time for name, time in result["latency_ms"].items()}
        numbers = {"cases": result["cases"], **result["figures"], **latency}
        metadata |= {f"{result['task']} {name}": value for name, value in numbers.items()}
        metadata[f"{result['task']} bands"] = dg.MetadataValue.json(result["bands"])
    rows = [
        {name: row[name] for name in ("at", "commit", "task", "cases")} | row["figures"]
        for row in runs.trend_rows(recorded)[:_TREND_ROWS]
    ]
    schema = dg.TableSchema([dg.TableColumn(name) for name in rows[0]])
    return metadata | {"trend": dg.MetadataValue.table([dg.TableRecord(row) for row in rows], schema)}
