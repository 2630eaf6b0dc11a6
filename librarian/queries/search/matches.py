"""One query's lookups in a snapshot. Each is made when a signal first needs it, so one that is off costs nothing."""

import functools
import itertools
import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from librarian.errors import BadInput
from librarian.model.entity import Role
from librarian.queries import targets
from librarian.queries.reading import Reading
from librarian.queries.search.mentions import Paths, meant
from librarian.queries.search.nearness import Nearness, nearest
from librarian.queries.search.query import Query, telling_terms
from librarian.shipped import sql
from librarian.store.text_index import Corpus

Scores = dict[str, float]

DEPTH = 300  # Hits from each lookup. Twice as many found no more answers.
_SEEDS = 5  # The best files by text, whose neighbours gain.
_PAIRS = 400


@dataclass(frozen=True)
class Filters:
    role: Role | None = None
    language: str | None = None
    path: str | None = None


class File(NamedTuple):
    role: str
    language: str
    is_code: bool
    lines: int


class Hit(NamedTuple):
    entity: str
    path: str
    start_line: int
    end_line: int
    score: float


class Matches:
    def __init__(self, reading: Reading, query: Query, filters: Filters, depth: int = DEPTH) -> None:
        self.reading, self.query, self.db, self._depth = reading, query, reading.db, depth
        self.files = _searchable(reading, filters)
        self._allowed = None if filters == Filters() else self.files.keys()
        self._corpus = functools.cache(lambda name: Corpus(reading.snapshot.text_folder / name))
        self.in_files = functools.cache(self._in_files)
        self.in_chunks = functools.cache(self._in_chunks)

    def _in_files(self, field: str, title: bool = False) -> Scores:
        return self._corpus("files").search(field, self._terms(title), self._depth, self._allowed)

    def _in_chunks(self, field: str, title: bool = False) -> list[Hit]:
        """The best first."""
        scores = self._corpus("chunks").search(field, self._terms(title), self._depth, self._allowed)
        rows = self.db.tuples(sql("queries/chunks_by_key"), keys=json.dumps(list(scores)))
        return _best_first(Hit(entity, path, start, end, scores[key]) for key, entity, path, start, end in rows)

    def in_messages(self, title: bool = False) -> dict[str, list[float]]:
        """For each file, how well each of its commits matches, shared among the commit's files."""
        scores = scaled(self._corpus("messages").search("body", self._terms(title), DEPTH))
        found = defaultdict(list)
        for commit, path, files in self.db.tuples(sql("queries/files_of_commits"), commits=" ".join(scores)):
            found[path].append(scores[commit] ** 2 / math.sqrt(files))
        return found

    @cached_property
    def in_order(self) -> list[Hit]:
        """The matching chunks in which terms stand side by side as they do in the query, weighted by their rarity."""
        pairs = list(dict.fromkeys(itertools.pairwise(telling_terms(self.query.text[: 20 * _PAIRS]))))[:_PAIRS]
        hits = {f"{hit.start_line}:{hit.path}": hit for hit in self.in_chunks("body")}
        if not (pairs and hits):
            return []
        rarity = {term: self._corpus("chunks").rarity("body", term) for pair in pairs for term in pair}
        weights = {(one, other): min(rarity[one], rarity[other]) for one, other in pairs if one != other}
        found = []
        for key, text in self.db.tuples(sql("queries/chunk_terms"), keys=json.dumps(list(hits))):
            shared = weights.keys() & itertools.pairwise(term for term in text.split() if term in rarity)
            if shared:
                found.append(hits[key]._replace(score=math.fsum(weights[pair] for pair in shared)))
        return _best_first(found)

    @cached_property
    def nearness(self) -> Nearness:
        return nearest(self.reading, self.query)

    @cached_property
    def paths(self) -> Paths:
        return Paths(self.files)

    @cached_property
    def named(self) -> list[Hit]:
        """The definitions of the names that are written as code."""
        classes = [name[:-1] for name in self.query.names if len(name) > 1]
        return self._definitions([*self.query.names, *classes])

    @cached_property
    def named_in_title(self) -> list[Hit]:
        """A title is short enough for any of its words to be a name."""
        words = [(word,) for word in re.findall(r"\w{3,}", self.query.title)]
        return self._definitions([*(name for name in self.query.names if name[-1] in self.query.title), *words])

    @cached_property
    def seeds(self) -> Scores:
        whole, best = scaled(self.in_files("body")), scaled(best_by("path", self.in_chunks("body")))
        both = {path: whole.get(path, 0) + best.get(path, 0) for path in {*whole, *best} if self.files[path].is_code}
        return dict(sorted(both.items(), key=lambda item: (-item[1], item[0]))[:_SEEDS])

    def _definitions(self, names: list[tuple[str, ...]]) -> list[Hit]:
        """A name counts for less the more files define it."""
        by_name = defaultdict(list)
        wanted = " ".join(name[-1] for name in names)
        for name, entity, path in self.db.tuples(sql("queries/definitions_named"), names=wanted) if names else []:
            if path in self.files:
                by_name[name].append((entity, path))
        hits = []
        for name in dict.fromkeys(names):
            found = meant(name, by_name[name[-1]])
            files = len({path for _, path in found})
            hits += [Hit(entity, path, 0, 0, 1 / files) for entity, path in found]
        return hits

    def _terms(self, title: bool) -> Scores:
        return self.query.title_terms if title else self.query.terms


def scaled(scores: Mapping[str, float]) -> Scores:
    best = max(scores.values(), default=0) or 1
    return {key: score / best for key, score in scores.items()}


def best_by(field: str, hits: Iterable[Hit]) -> Scores:
    return {getattr(hit, field): hit.score for hit in sorted(hits, key=lambda hit: hit.score)}


def _best_first(hits: Iterable[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: (-hit.score, hit.path, hit.start_line))


def _searchable(reading: Reading, filters: Filters) -> dict[str, File]:
    rows = reading.db.tuples("SELECT path, role, language, is_code, lines FROM files WHERE skipped IS NULL")
    files = {path: File(*rest) for path, *rest in rows}
    language, languages = (filters.language or "").lower(), sorted({file.language for file in files.values()})
    if language and language not in languages:
        raise BadInput(f"No file here is in {filters.language}. The languages are: {', '.join(languages)}")
    paths = targets.matching_paths(reading, filters.path) if filters.path else None
    return {
        path: file
        for path, file in files.items()
        if filters.role in (None, file.role) and language in ("", file.language) and (paths is None or path in paths)
    }
