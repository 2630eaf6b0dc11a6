"""Logistic regression on a repository's own commits, drawn toward a prior that was fitted on other repositories."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from librarian.analysis.impact.features import FEATURES, Floats, Indexes, Past, Paths

PRIOR_FILE = Path(__file__).with_name("prior.json")
FEWEST_COMMITS = 30  # With fewer, a fit would be the prior with noise added.
COMMITS = 450  # The latest that spread. Older ones describe another project.
WIDEST = 20  # Files. A wider commit is a sweep, and says little about any pair.
_STRETCHES = 3  # Names are read at the start of each, so they are never newer than the commit and seldom much older.
_SOURCES_A_COMMIT = 3
_PULL = 8.0  # Toward the prior. About what twenty commits weigh.
_NEWTON_STEPS = 25
# Most candidates are plainly unrelated. A fit sees the likeliest, those that changed, and a sample of the rest.
_LIKELIEST, _SAMPLED = 25, 15
_STRONG = [FEATURES.index(name) for name in ("share_lately", "share", "names_rank", "same_stem")]

Names = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Commit:
    before: str | None  # Its first parent.
    files: Indexes


@dataclass(frozen=True)
class Case:
    """One file of one commit, and which of its candidates changed with it."""

    commit: int
    features: Floats
    changed: Floats
    counts: Floats  # What each candidate weighs. A commit counts once, however many of its files are asked about.
    answers: int  # Also those that were not candidates.


@dataclass(frozen=True)
class Prior:
    weights: Floats
    commits: int
    dataset: str


def prior() -> Prior:
    stored = json.loads(PRIOR_FILE.read_text(encoding="utf-8"))
    return Prior(np.array([stored["weights"][name] for name in FEATURES]), stored["commits"], stored["dataset"])


def spreading(paths: Paths, commits: Sequence[Commit]) -> list[int]:
    """The positions of the commits to learn from: the latest that changed more than one code file."""
    wide = (at for at, commit in enumerate(commits) if commit.before and paths.is_code[commit.files].sum() > 1)
    return list(wide)[-COMMITS:]


def cases(paths: Paths, commits: Sequence[Commit], names_at: Callable[[str], Names]) -> Iterator[Case]:
    """Each is described before its commit is replayed, so none sees its own answer or any later one."""
    chosen, past = spreading(paths, commits), Past(paths)
    asked, starts = set(chosen), set(chosen[:: max(1, -(-len(chosen) // _STRETCHES))])
    for at, commit in enumerate(commits):
        if at in starts:
            past.see_names(names_at(commit.before or ""))
        if at in asked:
            known = commit.files[past.exists[commit.files]]
            code = known[paths.is_code[known]]
            sources = np.roll(code, at)[:_SOURCES_A_COMMIT] if len(code) > 1 else []
            for source in sources:
                pairs = past.pairs(int(source))
                counts = np.full(len(pairs.others), 1 / len(sources))
                yield Case(at, pairs.features, np.isin(pairs.others, known).astype(float), counts, len(known) - 1)
        past.add_commit(commit.files)


def thinned(case: Case) -> Case:
    """Fewer candidates that weigh the same in all."""
    order = (-case.features[:, _STRONG].sum(axis=1)).argsort(kind="stable")
    whole = (np.arange(len(order)) < _LIKELIEST) | (case.changed[order] > 0)
    rest = order[~whole]
    stride = max(1, len(rest) // _SAMPLED)
    sample = rest[case.commit % stride :: stride]
    kept = np.concatenate([order[whole], sample])
    counts = np.concatenate([case.counts[order[whole]], case.counts[sample] * len(rest) / max(1, len(sample))])
    return Case(case.commit, case.features[kept], case.changed[kept], counts, case.answers)


def fit(examples: Sequence[Case], start: Floats, pull: float = _PULL, guess: Floats | None = None) -> Floats:
    """Sums go through einsum, since BLAS's vary with its threads. Rounding hides what varies with the machine."""
    features = np.concatenate([case.features for case in examples])
    changed = np.concatenate([case.changed for case in examples])
    counts = np.concatenate([case.counts for case in examples])

    def loss(weights: Floats) -> float:
        scores = np.einsum("ij,j", features, weights)
        misfit = np.sum(counts * (np.logaddexp(0, scores) - changed * scores))
        return float(misfit + pull / 2 * np.sum((weights - start) ** 2))

    weights = start if guess is None else guess
    for _ in range(_NEWTON_STEPS):
        said = chances(features, weights)
        slope = np.einsum("ij,i", features, counts * (said - changed)) + pull * (weights - start)
        curve = np.einsum("ij,ik", features * (counts * said * (1 - said))[:, None], features) + pull * np.eye(
            len(start)
        )
        step, before = np.linalg.solve(curve, slope), loss(weights)
        while loss(weights - step) > before and np.abs(step).max() > 1e-6:  # A full step can overshoot.
            step /= 2
        weights = weights - step
        if np.abs(step).max() < 1e-2:
            break
    return np.round(weights, 3)


def chances(features: Floats, weights: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.clip(np.einsum("ij,j", features, weights), -30, 30))))
