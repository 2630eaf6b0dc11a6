"""Reasons to evaluate again: calibration drift, a new model, much changed code, or a new language or framework."""

from collections.abc import Iterator, Sequence

from librarian.digest import digest_files
from librarian.features.search.ranking import WEIGHTS_FILE
from librarian.model.reply import Row
from librarian.repositories.reading import Reading
from librarian.shipped import sql
from librarian.store.embedding_model import known_model
from librarian.store.ledger import Ledger

DRIFT = "calibration_drift"
DRIFTING_RUNS = 3  # This and CHANGED_SHARE are chosen thresholds, not fitted ones.
CHANGED_SHARE = 0.3
_SAMPLE = 400  # Entities. The share that has changed is then known to within five points.


def conditions(reading: Reading) -> Row:
    """What an evaluation was made under. It is stored with it, to be compared later."""
    repository = reading.repository
    models = {"search weights": digest_files([WEIGHTS_FILE])[:12]}
    for entry in Ledger(repository).entries(kind="model_selection"):
        models[entry.subject] = " ".join(str(value) for _, value in sorted(entry.body.items()))
    # The ledger holds each selection once, so it does not show a return to an earlier one.
    model = known_model(repository.home) if repository.wants_vectors else None
    models["embeddings"] = f"{model.name} {model.digest[:12]}" if model else "none"
    return {
        "models": models,
        "entities": dict(reading.db.tuples(sql("queries/evaluation/entity_sample"), size=_SAMPLE)),
        "technologies": reading.db.column(sql("queries/evaluation/technologies")),
    }


def triggers(runs: Sequence[Row], now: Row) -> list[Row]:
    """Those that hold, given the evaluations so far, the oldest first, and today's conditions."""
    if not runs:
        return []
    then = runs[-1]["conditions"]
    found = [(DRIFT, f"The last {DRIFTING_RUNS} {task} evaluations were miscalibrated.") for task in _drifting(runs)]
    if changed := sorted({name for name, _ in then["models"].items() ^ now["models"].items()}):
        found.append(("model_change", f"Since the last evaluation these have changed: {', '.join(changed)}."))
    if (share := _changed_share(then["entities"], now["entities"])) > CHANGED_SHARE:
        found.append(("codebase_change", f"About {share:.0%} of entities have changed since the last evaluation."))
    if new := sorted(set(now["technologies"]) - set(then["technologies"])):
        found.append(("domain_shift", f"New since the last evaluation: {', '.join(new[:10])}."))
    return [{"trigger": name, "description": description} for name, description in found]


def _drifting(runs: Sequence[Row]) -> Iterator[str]:
    """Runs on one commit ask the same questions, so they count once."""
    for task in sorted({result["task"] for run in runs for result in run["results"]}):
        by_commit = {run["commit"]: its["bands"] for run in runs for its in run["results"] if its["task"] == task}
        is_off = [any(band["holds"] is False for band in bands) for bands in by_commit.values()]
        if is_off[-DRIFTING_RUNS:] == [True] * DRIFTING_RUNS:
            yield task


def _changed_share(then: dict[str, str], now: dict[str, str]) -> float:
    """Each sample is the entities whose ids hash lowest, so the lowest of both are a fair sample of all."""
    sample = sorted(then.keys() | now.keys())[:_SAMPLE]
    return sum(then.get(key) != now.get(key) for key in sample) / max(1, len(sample))
