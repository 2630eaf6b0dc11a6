"""The `evaluation` asset: it runs `librarian eval`, and shows the figures as metadata."""

from collections.abc import Sequence
from typing import Any

import dagster as dg

from librarian.engine.step import Stage
from librarian.features.evaluation import runs
from librarian.model.reply import Row
from librarian.model.staleness import Domain
from librarian.repositories.reading import Reading
from librarian.store.snapshots import open_snapshot
from librarian_assets.assets import SNAPSHOT, repository_asset
from librarian_resources.repositories import Repositories

EVALUATION = "evaluation"
DOMAIN = Domain.QUALITY
_TREND_ROWS = 20


@repository_asset(EVALUATION, Stage.SERVE, [SNAPSHOT], {"python"}, domain=DOMAIN)
def evaluation(context: dg.AssetExecutionContext, repositories: Repositories) -> dg.MaterializeResult:  # type: ignore[type-arg]
    """Recall, precision, nDCG, latency and calibration, measured on the repository's commits. Saved to the ledger."""
    repository = repositories.named(context.partition_key)
    with open_snapshot(repository) as snapshot:
        reply = runs.evaluate(Reading(repository, snapshot), runs.COMMITS, None, context.log.info)
    gaps = {"gaps": " ".join(gap.missing for gap in reply.gaps)} if reply.gaps else {}
    metadata = result_metadata(runs.recorded_runs(repository), reply.extra["triggers"])
    return dg.MaterializeResult(metadata=metadata | gaps)


def result_metadata(recorded: Sequence[Row], fired: Sequence[Row]) -> dict[str, Any]:
    """The latest figures, which Dagster plots. Old events get deleted, so a table adds the trend from the ledger."""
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
