"""Training cases for the impact model: runs of commits, each predicted from the repository as it was before them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from librarian.features.impact.features import pairs
from librarian.features.impact.names import Vocabulary
from librarian.features.impact.signals import Commit
from librarian.features.impact.sparse import Floats
from librarian.features.impact.tree import Tree
from librarian.languages.catalog import is_code_path

_WIDEST_ASKED = 10  # Files. A wider commit is seldom one change that spread.
_STRETCHES = 4  # Each costs a reading of an old tree.
# Commits in a stretch. It grows by steps, so that most new commits move no stretch and call for no new fit.
_LONGEST, _STEP = 50, 10
# Of a commit's weight, for the source file that it changed most. People ask about the file that they set out to change,
# and its partners are not those of a file that was only drawn in. The rest keeps tests and settings answerable.
_MAIN = 0.8


class Landed(NamedTuple):
    position: int
    id: str
    parent: str | None
    sitting: str
    files: Sequence[str]  # By today's paths.


@dataclass(frozen=True)
class Stretch:
    before: Sequence[Landed]
    asked: Sequence[Landed]


@dataclass(frozen=True)
class Case:
    """One file and its candidates. Each commit weighs one in all, shared among its files."""

    path: str
    features: Floats
    weight: float  # Of the commits that changed the file.
    changed: Floats  # For each candidate, the weight of those that changed it too.


def spreading(history: Sequence[Landed]) -> list[int]:
    """Where in it the commits to learn from are: those that changed several code files."""
    code = cache(is_code_path)
    narrow = ((at, each) for at, each in enumerate(history) if each.parent and len(each.files) <= _WIDEST_ASKED)
    return [at for at, each in narrow if sum(map(code, each.files)) > 1]


def stretches(history: Sequence[Landed], most: int = _STRETCHES) -> list[Stretch]:
    """The latest whole ones. The very first serves only as the past of the second."""
    places = spreading(history)
    length = min(_LONGEST, len(places) // _STRETCHES // _STEP * _STEP)
    starts = range(length, len(places) - length + 1, length)[-most:] if length else []
    return [Stretch(history[: places[start]], [history[at] for at in places[start:][:length]]) for start in starts]


def commits_in(tree: Tree, history: Sequence[Landed], then: Mapping[str, str]) -> list[Commit]:
    """`then` has the tree's path for each of today's. A commit that names none of its files is left out."""
    known = {path: old for path, old in then.items() if old in tree.position}
    commits = (Commit(sorted({known[path] for path in each.files if path in known}), each.sitting) for each in history)
    return [commit for commit in commits if commit.files]


def cases(
    stretch: Stretch,
    vocabularies: Mapping[str, Vocabulary],
    then: Mapping[str, str],
    lines: Mapping[tuple[str, str], int],
) -> tuple[list[Case], int]:
    """And how many commits they come from. The vocabularies must be from before the stretch.

    `lines` has how many each commit changed in each file. It says which file to ask about, and is in no feature.
    """
    # History is known only of files that HEAD has. The others would seem never to have changed.
    tree = Tree({path: vocabularies[path] for path in then.values() if path in vocabularies})
    asked_of, commits = defaultdict(list), 0
    for each in stretch.asked:
        paths = sorted({then[path] for path in each.files if then.get(path) in tree.position})
        files = [tree.position[path] for path in paths]
        if tree.is_code[files].sum() > 1:
            commits += 1
            sizes = [lines.get((each.id, path), 0) for path in paths]
            main = np.lexsort(np.array([sizes, ~tree.is_test[files], tree.is_code[files]]))[-1]
            for at, file in enumerate(files):
                asked_of[file].append((files, _MAIN if at == main else (1 - _MAIN) / (len(files) - 1)))

    def described() -> Iterator[Case]:
        for block in pairs(tree, commits_in(tree, stretch.before, then), np.array(sorted(asked_of))):
            for row, file in enumerate(block.files.tolist()):
                others, own = block.others[row, block.is_real[row]], asked_of[file]
                changed = np.sum([np.isin(others, files) * weight for files, weight in own], axis=0)
                features = block.features[row, block.is_real[row]]
                yield Case(tree.paths[file], features, sum(weight for _, weight in own), changed)

    return list(described()) if commits else [], commits
