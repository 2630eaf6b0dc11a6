"""One commit's files as arrays of path and identifier features. A file's index is its position in `paths`."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import count, pairwise
from posixpath import basename, dirname, splitext

import numpy as np

from librarian.features.impact.names import Counts, Vocabulary, words_in
from librarian.features.impact.sparse import Indexes, Sparse, row_numbers
from librarian.languages.catalog import is_code_path
from librarian.model.entity import Role
from librarian.sources.roles import usual_role

RARE_IN_FILES = 40  # A commoner name says little about any one pair, and the work grows as the square of this.
_TEST_AFFIX = re.compile(r"^test[_-]|^test(?=[A-Z])|[._-](?:tests?|spec|test-d|unittest)$|(?<=[a-z])(?:Tests?|Spec)$")
_FOLDER_STEMS = frozenset({"__init__", "index", "mod", "main", "lib"})
_COMPOUND = re.compile(r"[^_]_+[^_]|[a-z][A-Z]")  # A plain word may be prose: it counts, but explains nothing.


class Tree:
    def __init__(self, vocabularies: Mapping[str, Vocabulary]) -> None:
        self.paths = paths = sorted(vocabularies)
        self.position = {path: at for at, path in enumerate(paths)}
        self.is_code = np.array([is_code_path(path) for path in paths], bool)
        roles = (usual_role(path, "", bool(code)) for path, code in zip(paths, self.is_code, strict=True))
        self.is_test = np.array([role == Role.TEST for role in roles], bool)
        stems = [_stem(path) for path in paths]
        self.stems = numbered(stem.lower() for stem in stems)
        self.extensions = numbered(splitext(path)[1] for path in paths)
        self.folders = numbered(map(dirname, paths))
        self.levels = [numbered("/".join(path.split("/")[:-1][:depth]) for path in paths) for depth in (1, 2, 3)]

        self.spelled, (self.names, self.stem_names) = _tables(
            [vocabularies[path].names for path in paths],
            [Counts.of(Counter(stem.split())) for stem in stems],
        )
        _, (self.words, self.stem_words, self.path_words) = _tables(
            [vocabularies[path].words for path in paths],
            [Counts.of(Counter(words_in(stem))) for stem in stems],
            [Counts.of(Counter(words_in(splitext(path)[0]))) for path in paths],
        )
        self.spread = self.names.column_counts()  # How many files have each name.
        self.is_rare = (self.spread > 1) & (self.spread <= RARE_IN_FILES)


class SharedNames:
    """The rare names that two files have in common, as a reason for a reader: the rarest and longest first."""

    def __init__(self, tree: Tree) -> None:
        spelled, spread = tree.spelled, tree.spread.tolist()
        telling = [name for name in np.flatnonzero(tree.is_rare).tolist() if _COMPOUND.search(spelled[name])]
        telling.sort(key=lambda name: (spread[name], -len(spelled[name]), spelled[name]))
        self._spelled = np.array([spelled[name] for name in telling], object)
        ranks = np.full(len(spelled), -1.0)
        ranks[telling] = np.arange(len(telling))
        ranked = tree.names.valued(ranks[tree.names.columns])
        self._ranked = ranked.only(ranked.values >= 0)
        self._files = self._ranked.valued(np.ones(len(self._ranked.values))).transposed()

    def of(self, files: Indexes, others: Indexes, most: int) -> list[list[str]]:
        """`others` has a row for each file. The lists are in the order of its cells."""
        cells = np.full((len(files), self._files.width), -1)
        np.put_along_axis(cells, others, np.arange(others.size).reshape(others.shape), axis=1)
        shared = self._ranked.take(files) @ self._files
        cell = cells[shared.rows, shared.columns]
        cell, ranks = cell[cell >= 0], shared.values[cell >= 0].astype(np.int64)
        cell, ranks = np.divmod(np.sort(cell * len(self._spelled) + ranks), len(self._spelled) or 1)
        first = np.arange(len(cell)) - np.searchsorted(cell, cell) < most
        spelled = self._spelled[ranks[first]].tolist()
        starts = np.bincount(cell[first] + 1, minlength=others.size + 1).cumsum().tolist()
        return [spelled[start:end] for start, end in pairwise(starts)]


def numbered(values: Iterable[str]) -> Indexes:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.int64)


def _stem(path: str) -> str:
    """What a file is called by: `cart` for cart.py, test_cart.py, cart.spec.ts and cart/index.ts."""
    name = basename(path)
    stem = _TEST_AFFIX.sub("", name.rpartition(".")[0] or name)
    return basename(dirname(path)) or stem if stem in _FOLDER_STEMS or not stem else stem


def _tables(*kinds: Sequence[Counts]) -> tuple[list[str], list[Sparse]]:
    """The terms, and for each kind a table of files by those terms."""
    first_seen: dict[str, int] = {}
    counter = count()  # With `map`, this numbers a million terms without a Python call for each.
    seen = [
        [np.fromiter(map(first_seen.setdefault, each.terms.split(), counter), np.int64) for each in kind]
        for kind in kinds
    ]
    numbers = np.zeros(next(counter), np.int64)
    numbers[list(first_seen.values())] = np.arange(len(first_seen))
    tables = []
    for kind, terms in zip(kinds, seen, strict=True):
        times = np.frombuffer(b"".join(each.times for each in kind), np.uintc).astype(float)
        columns = numbers[np.concatenate([np.zeros(0, np.int64), *terms])]
        tables.append(Sparse(row_numbers(terms), columns, times, len(kind), len(first_seen)))
    return list(first_seen), tables
