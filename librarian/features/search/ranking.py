"""Combines signals into a score, with the weights that benchmarks/search/fit.py wrote to weights.json."""

import functools
import json
import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from librarian.features.search.matches import Matches, Scores
from librarian.features.search.signals import ENTITY_SIGNALS, FILE_SIGNALS, Signal
from librarian.model.confidence import Confidence, measured

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
OF_FILE = "file"  # The weight that an entity gives its file's score.

Parts = dict[str, Scores]  # For each file or entity, what each signal adds to its score.


@dataclass(frozen=True)
class Model:
    weights: Scores  # A signal that is not here is off.
    cases: int
    calibration: tuple[float, float] | None = None  # Slope and offset, from a file's odds against the rest.

    @property
    def total(self) -> float:
        return math.fsum(self.weights.values())


@functools.cache
def _models() -> dict[str, Model]:
    return {name: Model(**fields) for name, fields in json.loads(WEIGHTS_FILE.read_bytes()).items()}


def model_name(ranked: str, with_vectors: bool) -> str:
    return ranked if with_vectors else f"{ranked}, text alone"


def models_for(matches: Matches, is_exact: bool) -> tuple[Model, Model]:
    """For files and for entities. Where a definition has the very name, loading the embedding model gains nothing."""
    with_vectors = not is_exact and matches.nearness.gap is None
    return _models()[model_name(matches.query.kind, with_vectors)], _models()[model_name("entity", with_vectors)]


def file_parts(matches: Matches, model: Model) -> Parts:
    return {path: parts for path, parts in _weighted(matches, FILE_SIGNALS, model).items() if path in matches.files}


def entity_parts(matches: Matches, model: Model) -> Parts:
    """What each has of its own. `with_file` adds the rest."""
    return _weighted(matches, ENTITY_SIGNALS, model)


def with_file(own: Scores, of_file: Scores, model: Model) -> Scores:
    return own | {name: part * model.weights[OF_FILE] / model.total for name, part in of_file.items()}


def confidences(files: Parts, model: Model) -> dict[str, Confidence]:
    """For each file, the chance that the change which the query describes will touch it."""
    if not model.calibration:
        return {}
    slope, offset = model.calibration
    odds = {path: math.exp(math.fsum(parts.values()) * model.total) for path, parts in files.items()}
    total = math.fsum(odds.values())
    chances = {path: 1 / (1 + math.exp(-slope * log_odds(each / total) - offset)) for path, each in odds.items()}
    dataset = "issues and commits of public repositories"
    return {path: measured(round(chance, 3), model.cases, dataset) for path, chance in chances.items()}


def log_odds(share: float) -> float:
    share = min(max(share, 1e-9), 0.99)  # A file that has no rival is still not certain.
    return math.log(share / (1 - share))


def _weighted(matches: Matches, signals: Mapping[str, Signal], model: Model) -> Parts:
    """The parts of one score add up to at most 1."""
    found: Parts = defaultdict(dict)
    total = model.total
    for name in sorted(model.weights.keys() & signals.keys(), key=lambda name: (not signals[name].finds, name)):
        for key, value in signals[name].values(matches).items():
            if value > 0 and (signals[name].finds or key in found):
                found[key][name] = value * model.weights[name] / total
    return dict(found)
