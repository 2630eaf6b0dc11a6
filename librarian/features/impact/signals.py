"""Signals that relate two files for the impact model: shared commits, shared names and similar paths."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from librarian.features.impact.sparse import Floats, Sparse
from librarian.features.impact.tree import Tree, numbered

# Half-lives in commits, set far apart: the work in hand, that of late, and how the project is built.
_NOW, _LATELY, _EVER = 30, 250, 1500
_OWN_HALF_LIFE = 10  # In the file's own commits, so that a quiet file's past does not fade while others change.
_LOOSENESS = 1.5  # A commit's weight falls by this power of its other code files. Of 0.5 and 1.5, this predicts better.
_LEAST_SHARE = 0.01  # Of all uses of a name, for the name to count as partly a file's own. It bounds the work.
# These bound the work for a hub file or a common word.
_PARTNERS, _KEYWORDS, _FILES_A_TERM, _FOLDERS, _FILES_A_FOLDER = 20, 40, 80, 6, 200


class Commit(NamedTuple):
    files: Sequence[str]
    sitting: str  # The same for one person's commits that are close in time.


class Signal(NamedTuple):
    """Its strength for a pair of files is the product of two tables: what a file has, and which files have that."""

    has: Sparse
    holders: Sparse


def history_signals(tree: Tree, commits: Sequence[Commit]) -> tuple[dict[str, Signal], dict[str, Floats]]:
    """Also how each file changes by itself. The commits are the oldest first, and name only the tree's files."""
    changed = Sparse.ones([[tree.position[path] for path in commit.files] for commit in commits], len(tree.paths))
    changes = changed.transposed()
    code = changed.by_column(tree.is_code.astype(float)).row_sums()
    loose = 1 / np.sqrt(np.maximum(changed.row_sums() - 1, 1))
    tight = np.maximum(code - 1, 1) ** -_LOOSENESS
    now, lately, ever = (0.5 ** (np.arange(len(commits))[::-1] / life) for life in (_NOW, _LATELY, _EVER))
    churn = changes.by_column(ever).row_sums()
    spreading = changes.by_column(ever * (code > 1)).row_sums()

    wide = changes.only(code[changes.columns] > 1)
    own = wide.valued(0.5 ** (wide.later_in_row() / _OWN_HALF_LIFE)).by_column(loose)
    partners = (changes.by_column(ever * loose) @ changed).summed()
    partners = _shares(partners.only(partners.rows != partners.columns)).strongest(_PARTNERS)

    sittings = numbered(commit.sitting for commit in commits)
    in_sitting = Sparse(changes.rows, sittings[changes.columns], changes.values, changes.height, len(commits)).summed()
    sitting_age = np.zeros(len(commits))
    np.maximum.at(sitting_age, sittings, ever)
    in_sitting = in_sitting.valued(np.ones(len(in_sitting.values)))
    sat = _shares(in_sitting.by_column(sitting_age)).by_column(1 / np.maximum(in_sitting.column_sums() - 1, 1))

    in_folder = Sparse.ones(tree.folders[:, None].tolist(), len(tree.paths))
    members = in_folder.transposed()
    sources = _shares(members.by_column((~tree.is_test).astype(float)))
    folders = (sources @ partners @ in_folder).summed().strongest(_FOLDERS)

    signals = {
        # The share of the file's commits that the other was in, with small commits counting most.
        "tight": Signal(changes.by_column(ever * tight).by_row(1 / (spreading + 1)), changed),
        "own_latest": Signal(_shares(own), changed),
        # The other way round: the share of the other's commits.
        "for_it": Signal(changes.by_column(ever * loose), changed.by_column(1 / (churn + 1))),
        "sitting": Signal(sat, in_sitting.transposed()),
        "same_partners": Signal(partners, _holders(partners)),
        # The other's folder changes with this one's, which is all the history that a new file has.
        "folders": Signal(in_folder @ folders, members.only(members.later_in_row() < _FILES_A_FOLDER)),
    }
    age = np.zeros(len(tree.paths))
    np.maximum.at(age, changes.rows, len(commits) - changes.columns)
    return signals, {
        "churn_now": np.log((changes.by_column(now).row_sums() + 0.05) / (now.sum() + 1)),
        "churn_lately": np.log((changes.by_column(lately).row_sums() + 0.05) / (lately.sum() + 1)),
        "churn": np.log1p(churn),
        "spreads": (spreading + 1) / (churn + 2),
        "age": np.log1p(age),
    }


def text_signals(tree: Tree) -> dict[str, Signal]:
    names = tree.names
    rare = names.only(tree.is_rare[names.columns])
    rare = rare.valued(np.ones(len(rare.values)))
    in_tests = names.only(tree.is_test[names.rows])
    tested = in_tests.by_column(1 / (in_tests.column_sums() + 2))
    tested = tested.only(tree.spread[tested.columns] > 1)
    owned = names.by_column(1 / (names.column_sums() + 1))
    owned = owned.only(owned.values > _LEAST_SHARE)
    uses = names.only((tree.stem_names.column_counts() > 0)[names.columns])
    uses = uses.valued(np.log1p(uses.values))
    uses = uses.by_column(1 / (uses.column_sums() + 1))

    rarity = _rarity(tree.words)
    words = _weighted(tree.words, rarity)
    keywords = words.only(tree.words.column_counts()[words.columns] > 1).strongest(_KEYWORDS)
    subject = _weighted(tree.stem_words, rarity)
    on_subjects = words.only((subject.column_counts() > 0)[words.columns])
    paths = _weighted(tree.path_words, _rarity(tree.path_words))
    return {
        "names": Signal(rare.by_column(1 / np.maximum(tree.spread - 1, 1)), rare.transposed()),
        # The other is where the file's own names are tested.
        "tested": Signal(owned.valued(np.sqrt(owned.values)), _holders(tested)),
        "keywords": Signal(keywords, _holders(keywords)),
        # The words of the file's name, in the other's text.
        "about_it": Signal(subject, _holders(on_subjects)),
        "path": Signal(paths, _holders(paths)),
        # One has the other's name whole, as an import does.
        "mentions_it": Signal(tree.stem_names, _holders(uses)),
        "is_mentioned": Signal(uses, _holders(tree.stem_names)),
    }


def _shares(table: Sparse) -> Sparse:
    """Of each row's sum plus one, so that one lone commit is not taken for a rule."""
    return table.by_row(1 / (table.row_sums() + 1))


def _holders(table: Sparse) -> Sparse:
    return table.transposed().strongest(_FILES_A_TERM)


def _rarity(counts: Sparse) -> Floats:
    return np.log((counts.height + 1) / (counts.column_counts() + 0.5))


def _weighted(counts: Sparse, rarity: Floats) -> Sparse:
    """TF-IDF, so that a product of two rows is their cosine."""
    return counts.valued(1 + np.log(counts.values)).by_column(rarity).unit()
