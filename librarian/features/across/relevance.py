"""Scores each repository against a query on a common scale, using only its text index, which opens quickly.

Ordinary search scores are relative to a repository's own best hit, so they cannot be compared across repositories.
Here a term is weighted by its rarity in all repositories together, and BM25 is divided by its maximum.
"""

import math
import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from librarian.features.search.answer import as_name
from librarian.features.search.mentions import squashed
from librarian.features.search.query import Query
from librarian.store.snapshots import Snapshot
from librarian.store.terms import terms
from librarian.store.text_index import Corpus

_BM25_CEILING = 2.2  # Tantivy's k1 + 1: what a term repeated without end scores, over its rarity.


class Lookup(NamedTuple):
    corpus: str
    field: str
    weight: float


# The best file and the best chunk together chose the right repository more often than either alone. Paths and commit
# messages are here so that what is found by them alone is not lost, and their weights are not fitted.
_LOOKUPS = (
    Lookup("files", "body", 0.4),
    Lookup("chunks", "body", 0.4),
    Lookup("files", "path", 0.1),
    Lookup("messages", "body", 0.1),
)

Corpora = dict[str, Corpus]


def corpora_of(snapshot: Snapshot) -> Corpora:
    return {name: Corpus(snapshot.text_folder / name) for name in {lookup.corpus for lookup in _LOOKUPS}}


class Scale:
    """Count every repository first, then measure each."""

    def __init__(self, query: Query) -> None:
        self._terms = query.stressed_terms
        self._documents = Counter[Lookup]()
        self._holding = Counter[tuple[Lookup, str]]()

    def count(self, corpora: Corpora) -> bool:
        """Returns whether it has any of the query's terms."""
        found = {
            (lookup, term): corpora[lookup.corpus].frequency(lookup.field, term)
            for lookup in _LOOKUPS
            for term in self._terms
        }
        self._holding.update(found)
        self._documents.update({lookup: corpora[lookup.corpus].size for lookup in _LOOKUPS})
        return any(found.values())

    def measure(self, corpora: Corpora, files: Collection[str] | None = None) -> float:
        """From 0 to 1. Among some `files` it is never more than among all."""
        return math.fsum(lookup.weight * self._best(corpora[lookup.corpus], lookup, files) for lookup in _LOOKUPS)

    def _best(self, corpus: Corpus, lookup: Lookup, files: Collection[str] | None) -> float:
        weights = {
            term: weight * math.log((self._documents[lookup] + 1) / (self._holding[lookup, term] + 0.5))
            for term, weight in self._terms.items()
        }
        # Tantivy multiplies by the rarity in this corpus, which the division takes out again.
        boosts = {term: weight / corpus.rarity(lookup.field, term) for term, weight in weights.items()}
        found = corpus.search(lookup.field, boosts, 1, None if lookup.corpus == "messages" else files)
        return max(found.values()) / _BM25_CEILING / math.fsum(weights.values()) if found else 0.0


def may_define(corpora: Corpora, query: Query) -> bool:
    """False only if nothing there is named as the query is."""
    if not (name := as_name(query.text)):
        return False

    def has(term: str) -> bool:
        return any(corpora["files"].frequency(field, term) for field in ("body", "path"))

    # In other letter case, a word splits into other terms.
    spellings = ({terms(word), squashed(word), terms(squashed(word))} for word in re.findall(r"\w+", name))
    return all(any(all(map(has, spelling.split())) for spelling in each) for each in spellings)
