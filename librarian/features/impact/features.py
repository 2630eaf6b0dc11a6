"""Picks candidate files that may change with a file, and computes the impact model's features for each pair."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from librarian.features.impact.signals import Commit, history_signals, text_signals
from librarian.features.impact.sparse import Flags, Floats, Indexes, largest
from librarian.features.impact.tree import Tree

CANDIDATES = 80  # For each file. They hold about 95% of the code files that later change with it.
_AT_ONCE = 64  # Files. It bounds the memory, and neighbours in path order reach much the same files.
_BUSIEST = 20  # Candidates for every file, even one that nothing ties to another.
# Each signal's say in choosing the candidates. Set by eye: it only has to keep the likely ones in.
_SAY = {"tight": 3, "own_latest": 1, "sitting": 1, "same_partners": 1, "folders": 0.5, "names": 1.5, "tested": 1}
_SAY |= {"keywords": 1, "about_it": 0.7, "path": 1, "mentions_it": 0.5, "is_mentioned": 0.5}
_TINY = 1e-9


@dataclass(frozen=True)
class Pairs:
    """Each array has a row for each of `files`, and a cell for each of its candidates."""

    files: Indexes
    others: Indexes
    is_real: Flags  # False in the cells that only fill a row.
    names: tuple[str, ...]
    features: Floats  # Each cell has a number for each of `names`.


def pairs(tree: Tree, commits: Sequence[Commit], files: Indexes) -> Iterator[Pairs]:
    signals, traits = history_signals(tree, commits)
    signals |= text_signals(tree)
    traits |= {"size": np.log1p(tree.names.row_sums()), "is_test": tree.is_test * 1.0, "is_code": tree.is_code * 1.0}
    busiest = (-traits["churn_lately"].round(9)).argsort(kind="stable")[:_BUSIEST]
    busy = np.zeros(len(tree.paths))
    busy[busiest] = 4 / (3 + np.arange(len(busiest)))

    for start in range(0, len(files), _AT_ONCE):
        block = files[start : start + _AT_ONCE]
        products = {name: signal.has.take(block) @ signal.holders for name, signal in signals.items()}
        # Only the files that a signal reaches get a column, so the work does not grow as the square of the tree.
        is_reached = busy > 0
        for product in products.values():
            is_reached[product.columns] = True
        reached, column = np.flatnonzero(is_reached), is_reached.cumsum() - 1
        is_other = reached != block[:, None]
        own_cells, strengths = np.flatnonzero(~is_other), {}
        promise, part = np.tile(busy[reached], (len(block), 1)), np.empty(is_other.shape)
        for name, each in products.items():
            cells = np.bincount(each.rows * len(reached) + column[each.columns], each.values, is_other.size)
            cells[own_cells] = 0
            strengths[name] = cells.astype(float, copy=False).reshape(is_other.shape)
        for name, say in _SAY.items():
            np.divide(strengths[name], strengths[name].max(axis=1, keepdims=True) + _TINY, out=part)
            promise += np.multiply(say, np.sqrt(part, out=part), out=part)
        promise *= is_other * (1 + tree.is_code[reached])
        best = largest(promise, CANDIDATES, digits=9)
        best_cells = best + np.arange(len(block))[:, None] * len(reached)
        is_real = promise.take(best_cells) > 0
        chosen = {name: each.take(best_cells) * is_real for name, each in strengths.items()}
        others = reached[best]
        features = _relative(tree, others, chosen) | _places(tree, block[:, None], others)
        features |= {name: trait[others] for name, trait in traits.items()}
        features |= {f"own_{name}": traits[name][block, None] for name in ("churn", "size", "is_test", "is_code")}
        features["rivals"] = np.log1p((is_real & tree.is_code[others]).sum(axis=1, keepdims=True))
        numbers = np.stack([np.broadcast_to(each, best.shape) for each in features.values()], axis=2)
        yield Pairs(block, others, is_real, tuple(features), numbers)


def _relative(tree: Tree, others: Indexes, strengths: dict[str, Floats]) -> dict[str, Floats]:
    """Each signal as it is, and beside the best candidate of the same kind, which carries over between projects."""
    kinds = tree.is_code[others] * (1 + tree.is_test[others])
    is_kind, features = kinds == np.arange(3)[:, None, None], {}
    best_of_kind = kinds * len(others) + np.arange(len(others))[:, None]
    for name, strength in strengths.items():
        bests = (strength * is_kind).max(axis=2)
        features[name] = np.log1p(np.sqrt(strength))
        features[f"{name}_of_kind"] = np.sqrt(strength / (bests.take(best_of_kind) + _TINY))
        features[f"{name}_of_best"] = np.sqrt(strength / (bests.max(axis=0)[:, None] + _TINY))
    return features


def _places(tree: Tree, files: Indexes, others: Indexes) -> dict[str, Floats]:
    def same(groups: Indexes) -> Floats:
        return np.asarray(groups[others] == groups[files], float)

    def same_among_few(groups: Indexes) -> Floats:
        return np.asarray(same(groups) / np.sqrt(np.maximum(np.bincount(groups)[groups[files]] - 1, 1)))

    return {
        "same_stem": same_among_few(tree.stems),
        "its_test": same_among_few(tree.stems) * (tree.is_test[others] != tree.is_test[files]),
        "same_extension": same(tree.extensions),
        "same_folder": same(tree.folders),
        "same_small_folder": same_among_few(tree.folders),
        "nearness": np.mean([same(level) for level in tree.levels], axis=0),
    }
