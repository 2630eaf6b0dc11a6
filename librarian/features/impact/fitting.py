"""The co-change model: a small neural network trained on other repositories, then adjusted on this one's commits.

Sums use einsum, since BLAS results vary with the thread count. Rounding hides differences between machines.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from librarian.features.impact.cases import Case
from librarian.features.impact.sparse import Floats

PRIOR_FILE = Path(__file__).with_name("prior.json")
FEWEST_COMMITS = 30  # With fewer, a fit would be the prior with noise added.
# Toward no correction. The level and slope of the prior's odds are freer than the weight of each feature, for which 30
# and 150 predicted later commits worse than 600.
_PULL_ON_ODDS, _PULL_ON_FEATURES = 20.0, 600.0
_USUAL_LOG_ODDS = -3.0  # Of a candidate that is shown. The slope turns about this, and so leaves the level alone.
FURTHEST = 12.0  # Standard deviations. A repository unlike any that the prior saw must not be told it is certain.
_NEWTON_STEPS = 25


@dataclass(frozen=True)
class Prior:
    commits: int
    dataset: str
    names: tuple[str, ...]  # Of the features.
    mean: Floats
    deviation: Floats
    direct: Floats  # From each feature to the log odds.
    inner: Floats  # From each feature to each unit.
    offsets: Floats  # Of the units.
    outer: Floats  # From each unit to the log odds.
    constant: float

    @property
    def uncorrected(self) -> Floats:
        return np.zeros(2 + len(self.names))

    def standard(self, features: Floats) -> Floats:
        return np.clip((features - self.mean) / self.deviation, -FURTHEST, FURTHEST)

    def log_odds(self, standard: Floats) -> Floats:
        units = np.maximum(np.einsum("ij,kj", standard, self.inner.T.copy()) + self.offsets, 0)
        return np.asarray(
            np.einsum("ik,k", units, self.outer) + np.einsum("ij,j", standard, self.direct) + self.constant
        )

    def chances(self, features: Floats, correction: Floats) -> Floats:
        """`features` has a row for each pair."""
        odds, terms = self._terms(features)
        return logistic(odds + np.einsum("ij,j", terms, correction))

    def correction(self, cases: Sequence[Case]) -> Floats:
        """A logistic regression on what the prior gets wrong."""
        odds, terms = self._terms(np.concatenate([case.features for case in cases]))
        changed = np.concatenate([case.changed for case in cases])
        counts = np.concatenate([np.full(len(case.changed), case.weight) for case in cases])
        pull = np.array([_PULL_ON_ODDS] * 2 + [_PULL_ON_FEATURES] * len(self.names))

        def loss(weights: Floats) -> float:
            scores = odds + np.einsum("ij,j", terms, weights)
            return float(np.sum(counts * np.logaddexp(0, scores) - changed * scores) + np.sum(pull * weights**2) / 2)

        weights = self.uncorrected
        for _ in range(_NEWTON_STEPS):
            said = logistic(odds + np.einsum("ij,j", terms, weights))
            slope = np.einsum("ij,i", terms, counts * said - changed) + pull * weights
            curve = np.einsum("ij,ik", terms * (counts * said * (1 - said))[:, None], terms) + np.diag(pull)
            step, before = np.linalg.solve(curve, slope), loss(weights)
            while loss(weights - step) > before and np.abs(step).max() > 1e-6:  # A full step can overshoot.
                step /= 2
            weights = weights - step
            if np.abs(step).max() < 1e-2:
                break
        return np.round(weights, 4)

    def _terms(self, features: Floats) -> tuple[Floats, Floats]:
        standard = self.standard(features)
        odds = self.log_odds(standard)
        return odds, np.column_stack([np.ones(len(odds)), odds - _USUAL_LOG_ODDS, standard])


def prior() -> Prior:
    stored = json.loads(PRIOR_FILE.read_text(encoding="utf-8"))
    rows = np.array(list(stored["features"].values()))  # Mean, deviation, direct weight, then a weight for each unit.
    units = np.array(stored["offsets"]), np.array(stored["outer"])
    described = stored["commits"], stored["dataset"], tuple(stored["features"])
    return Prior(*described, rows[:, 0], rows[:, 1], rows[:, 2], rows[:, 3:], *units, stored["constant"])


def logistic(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.clip(log_odds, -30, 30))))
