"""The `evaluation` asset: it runs `librarian eval`, and shows the figures as metadata."""

from collections.abc import Iterator, Sequence
from typing import Any

import dagster as dg

from librarian.engine.step import Stage
from librarian.features.evaluation import runs
from librarian.model.reply import Row
from librarian.model.staleness import Domain
from librarian.repositories.reading import Reading
from librarian.store.snapshots import open_snapshot
from librarian_assets.assets import EVALUATION, spec
from librarian_assets.materializations import tags_of
from librarian_resources.store import Store

DOMAIN = Domain.QUALITY
_TREND_ROWS = 20
_DESCRIPTION = "Recall, precision, nDCG, latency and calibration, measured on the repository's commits."


@dg.multi_asset(name=EVALUATION, specs=[spec(EVALUATION, Stage.SERVE, DOMAIN, {"python"}, _DESCRIPTION)])
def evaluation(context: dg.AssetExecutionContext, store: Store) -> Iterator[Any]:
    with store.one_line_failures():
        repository = store.repository(context)
        with open_snapshot(repository) as snapshot:
            reply = runs.evaluate(Reading(repository, snapshot), runs.COMMITS, None, context.log.info)
    gaps = {"gaps": " ".join(gap.missing for gap in reply.gaps)} if reply.gaps else {}
    if recorded := runs.recorded_runs(repository):
        metadata = result_metadata(recorded, reply.extra["triggers"])
        yield dg.MaterializeResult(metadata=metadata | gaps, tags=result_tags(recorded))
    else:
        yield dg.AssetObservation(EVALUATION, "There was nothing to measure.", gaps, repository.name)


def result_tags(recorded: Sequence[Row]) -> dict[str, str]:
    return tags_of(EVALUATION, {EVALUATION: str(recorded[-1]["id"])})


def result_metadata(recorded: Sequence[Row], fired: Sequence[Row]) -> dict[str, Any]:
    """The latest figures, which Dagster plots. Old events get deleted, so a table adds the trend from the ledger."""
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
