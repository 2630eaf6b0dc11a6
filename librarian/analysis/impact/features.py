"""What is known of a pair of files at one point in history, as numbers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from posixpath import basename, dirname

import numpy as np
from numpy.typing import NDArray

from librarian.analysis.terms import spaced
from librarian.languages import catalog
from librarian.model.entity import Role
from librarian.sources.roles import usual_role

Floats = NDArray[np.float64]
Indexes = NDArray[np.int64]

FEATURES = (
    *("constant", "together_lately", "share_lately", "together", "share", "their_share", "never_together"),
    *("churn_lately", "churn", "own_churn", "names", "names_of_best", "names_rank", "names_for_size", "size"),
    *("mentions_it", "is_mentioned", "alike", "same_stem", "its_test", "same_folder", "nearness"),
    *("is_test", "is_not_code", "from_test", "test_with_names", "test_alike"),
)
# In commits. One for the work of this season, and one for how the project is built.
_LATELY, _EVER = 0.5 ** (1 / 200), 0.5 ** (1 / 3000)
# These bound the work for a hub file or a common name. Beyond them, neither says much about one pair.
_LAST_COMMITS, _RARE_IN_FILES, _BY_NAMES, _BUSIEST = 300, 40, 120, 15
_TEST_AFFIX = re.compile(r"^test_?|[._-](?:tests?|spec|test-d)$|(?<=[a-z])Tests?$")
_FOLDER_STEMS = frozenset({"__init__", "index", "mod", "main", "lib"})
_REMEMBERED = 256  # A fit asks about the same few busy files again and again.
_COMPOUND = re.compile(r"_|[a-z][A-Z]")  # A plain word may be prose: it counts, but explains nothing to a reader.
_NOTHING = np.zeros(0, np.int64)


class Paths:
    """What paths alone say. A file is its position in `paths`."""

    def __init__(self, paths: Sequence[str]) -> None:
        self.paths, self.position = paths, {path: at for at, path in enumerate(paths)}
        self.is_code = np.array([catalog.is_code(catalog.detect(path, "")) for path in paths], bool)
        roles = (usual_role(path, "", bool(is_code)) for path, is_code in zip(paths, self.is_code, strict=True))
        self.is_test = np.array([role == Role.TEST for role in roles], bool)
        self.stems = [_stem(path) for path in paths]
        self.stem_ids = _numbered(stem.lower() for stem in self.stems)
        self.folders = _numbered(map(dirname, paths))
        self.levels = [_numbered("/".join(path.split("/")[:-1][:depth]) for path in paths) for depth in (1, 2, 3)]
        self.words = _Postings([spaced(stem).split() for stem in self.stems])


class _Postings:
    """Which files have each term, for the terms that are rare."""

    def __init__(self, terms: Sequence[Iterable[str]]) -> None:
        self.terms = terms
        self._shared: dict[int, tuple[Indexes, Floats]] = {}
        self.files: dict[str, list[int]] = defaultdict(list)
        for file, own in enumerate(terms):
            for term in own:
                self.files[term].append(file)

    def rare(self, file: int) -> list[str]:
        return [term for term in self.terms[file] if 1 < len(self.files[term]) <= _RARE_IN_FILES]

    def shared(self, file: int) -> tuple[Indexes, Floats]:
        """Files that share rare terms with it, each with the sum of weights that fall as a term spreads."""
        if file not in self._shared:
            if len(self._shared) >= _REMEMBERED:
                self._shared.clear()
            lists = [self.files[term] for term in self.rare(file)]
            sizes = np.array([len(files) for files in lists], np.int64)
            sums = np.bincount(np.fromiter(chain.from_iterable(lists), np.int64), np.repeat(1 / (sizes - 1), sizes))
            self._shared[file] = np.flatnonzero(sums), sums[sums > 0].astype(float)
        return self._shared[file]


@dataclass(frozen=True)
class Pairs:
    others: Indexes
    features: Floats  # A row for each of `others`, and a column for each of FEATURES.


class Past:
    """History replayed up to some commit, with the files' names as they were at or before it."""

    def __init__(self, paths: Paths) -> None:
        self.paths, count = paths, len(paths.paths)
        self._commits: list[Indexes] = []
        self._commits_of: list[list[int]] = [[] for _ in range(count)]
        self._churn_lately, self._churn = np.zeros(count), np.zeros(count)
        self.exists = np.zeros(count, bool)
        self._busiest: Indexes | None = None
        self.see_names({})

    def see_names(self, names: Mapping[str, Sequence[str]]) -> None:
        listed = [names.get(path, ()) for path in self.paths.paths]
        self._names = _Postings(listed)
        self._sizes = np.log1p([len(own) for own in listed])
        self.exists |= np.array([path in names for path in self.paths.paths], bool)
        self._with_stem: dict[str, list[int]] = defaultdict(list)
        for file, stem in enumerate(self.paths.stems):
            self._with_stem[stem].append(file)

    def add_commit(self, files: Indexes) -> None:
        for file in files:
            self._commits_of[file].append(len(self._commits))
        self._commits.append(files)
        for churn, decay in ((self._churn_lately, _LATELY), (self._churn, _EVER)):
            churn *= decay
            churn[files] += 1
        self.exists[files] = True
        self._busiest = None

    def shared_names(self, file: int, others: Iterable[int], most: int) -> list[list[str]]:
        """For each of the others, the rarest compound names that it has in common with the file."""
        found: dict[int, list[str]] = {other: [] for other in others}
        telling = filter(_COMPOUND.search, self._names.rare(file))
        for name in sorted(telling, key=lambda name: (len(self._names.files[name]), -len(name), name)):
            for other in self._names.files[name]:
                if other in found and len(found[other]) < most:
                    found[other].append(name)
        return list(found.values())

    def pairs(self, file: int) -> Pairs:
        paths = self.paths
        numbers = self._commits_of[file][-_LAST_COMMITS:]
        partners = np.concatenate([_NOTHING, *(self._commits[number] for number in numbers)])
        sizes = np.array([len(self._commits[number]) for number in numbers], np.int64)
        ages = np.repeat(len(self._commits) - 1 - np.array(numbers, np.int64), sizes)
        tightness = np.repeat(1 / np.sqrt(np.maximum(sizes - 1, 1)), sizes)  # A wide commit ties its files loosely.
        by_names, by_words = self._names.shared(file), paths.words.shared(file)
        mentioning = self._names.files.get(paths.stems[file], [])
        mentioned = [other for name in self._names.terms[file] for other in self._with_stem.get(name, ())]

        best = by_names[0][np.argsort(-by_names[1], kind="stable")[:_BY_NAMES]]
        if self._busiest is None:
            self._busiest = np.argsort(-self._churn_lately, kind="stable")[:_BUSIEST]
        few = [np.array(files, np.int64) for files in (mentioning, mentioned) if len(files) <= _BY_NAMES]
        others = np.unique(np.concatenate([partners, best, by_words[0], self._busiest, *few]))
        others = others[self.exists[others] & (others != file)]

        def summed(files: Indexes, weights: Floats) -> Floats:
            at = np.searchsorted(others, files)
            known = np.append(others, -1)[at] == files
            return np.bincount(at[known], weights[known], len(others)).astype(float)

        lately, ever = (summed(partners, tightness * decay**ages) for decay in (_LATELY, _EVER))
        names, alike = summed(*by_names), summed(*by_words)
        of_best = names / max(names.max(initial=0), 1e-9)
        rank = len(names) - np.searchsorted(np.sort(names), names, side="right")
        is_test, same_stem = paths.is_test[others], paths.stem_ids[others] == paths.stem_ids[file]
        columns = {
            "constant": 1,
            "together_lately": np.log1p(lately),
            "share_lately": np.sqrt(lately / (self._churn_lately[file] + 1)),
            "together": np.log1p(ever),
            "share": np.sqrt(ever / (self._churn[file] + 1)),
            "their_share": np.sqrt(ever / (self._churn[others] + 1)),
            "never_together": ever == 0,
            "churn_lately": np.log(self._churn_lately[others] + 0.1),
            "churn": np.log1p(self._churn[others]),
            "own_churn": np.log1p(self._churn[file]),
            "names": np.log1p(names),
            "names_of_best": np.sqrt(of_best),
            "names_rank": np.where(names > 0, 1 / np.sqrt(rank + 1), 0),
            "names_for_size": np.log(names + 0.05),
            "size": self._sizes[others],
            "mentions_it": np.isin(others, mentioning),
            "is_mentioned": np.isin(others, mentioned),
            "alike": np.sqrt(alike),
            "same_stem": same_stem,
            "its_test": same_stem & (is_test != paths.is_test[file]),
            "same_folder": paths.folders[others] == paths.folders[file],
            "nearness": sum(level[others] == level[file] for level in paths.levels) / len(paths.levels),
            "is_test": is_test,
            "is_not_code": ~paths.is_code[others],
            "from_test": is_test * paths.is_test[file],
            "test_with_names": is_test * np.sqrt(of_best),
            "test_alike": is_test * np.sqrt(alike),
        }
        features = np.empty((len(others), len(FEATURES)))
        for at, name in enumerate(FEATURES):
            features[:, at] = columns[name]
        return Pairs(others, features)


def _stem(path: str) -> str:
    """What a file is called by: `cart` for cart.py, test_cart.py, cart.spec.ts and cart/index.ts."""
    name = basename(path)
    stem = _TEST_AFFIX.sub("", name.rpartition(".")[0] or name)
    return basename(dirname(path)) or stem if stem in _FOLDER_STEMS or not stem else stem


def _numbered(values: Iterable[str]) -> Indexes:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.int64)
