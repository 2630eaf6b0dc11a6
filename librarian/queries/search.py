"""Search: several rankings of files and chunks, each scaled to its best hit, then added up."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from librarian.analysis.embedding import QUERY_TOKENS, Embedder, ModelUnavailable, known_model, vector_space
from librarian.analysis.terms import spaced, terms
from librarian.errors import BadInput
from librarian.model.confidence import absent
from librarian.model.entity import Role
from librarian.model.gap import Gap
from librarian.model.reply import Reply, Row
from librarian.queries import targets
from librarian.queries.reading import Reading
from librarian.shipped import sql
from librarian.store.text_index import Corpus
from librarian.store.vectors import VectorsUnavailable

Scores = dict[str, float]

QUERY_CHARACTERS = 1_000_000
_QUERY_TERMS = 300  # The most frequent. A longer query is a pasted log, and its tail only costs time.
_CANDIDATES = 200  # From each ranking.
_TITLE_WEIGHT = 2  # The first line of a report is its summary.
_VECTOR_PATIENCE = 2.0  # Seconds.
_UNRELATED = 0.2  # The cosine that unrelated short texts reach with the default model.
# Set by judgement, not fitted: the text itself counts fully, and each narrower signal half as much.
_FILE_WEIGHTS = {"text": 1.0, "chunk": 1.0, "names": 0.5, "path": 0.5, "vector": 0.5}
_ENTITY_WEIGHTS = {"chunk": 1.0, "name": 0.5, "vector": 0.5, "file": 0.5}
# Likewise. Tests and docs repeat the words of the code that they are about, and that code is what is wanted.
_ROLE_WEIGHTS = {"source": 1.0, "docs": 0.6, "config": 0.6, "test": 0.5, "generated": 0.3, "vendored": 0.3}
_STOP_TERMS = frozenset(
    terms(
        "a an and are as at be by do does for from how i in is it of on or that the this to we what where with"
    ).split()
)
_ENTITY_COLUMNS = ("id", "name", "kind", "path", "line", "end_line", "signature")


@dataclass(frozen=True)
class Filters:
    role: Role | None = None
    language: str | None = None
    path: str | None = None


def search(reading: Reading, query: str, by: Literal["entity", "file"], filters: Filters, limit: int) -> Reply:
    query = query.strip()
    if not query:
        raise BadInput("The query is empty. Give a name, some words, or - to read a bug report from standard input")
    if len(query) > QUERY_CHARACTERS:
        raise BadInput(f"The query is over {QUERY_CHARACTERS:,} characters")
    roles = _searchable(reading, filters)
    allowed = None if filters == Filters() else roles.keys()
    weights, depth = _term_weights(query), max(_CANDIDATES, limit)
    files, chunks = (Corpus(reading.snapshot.text_folder / name) for name in ("files", "chunks"))
    by_text, by_names, by_path = (files.search(field, weights, depth, allowed) for field in ("body", "names", "path"))
    by_chunk, by_name = (_entities_of(reading, chunks.search(f, weights, depth, allowed)) for f in ("body", "name"))
    by_vector, gaps = _by_vector(reading, query, depth)
    exact = targets.named(reading, query) if len(query.split()) == 1 else []

    ids = list({*by_chunk, *by_name, *by_vector, *(row["id"] for row in exact)})
    found = reading.db.rows(f"SELECT {', '.join(_ENTITY_COLUMNS)} FROM entities WHERE id IN $ids", ids=ids or [""])
    entities = {row["id"]: row for row in found if row["path"] in roles}
    chunk_scores = {entity: hit.score for entity, hit in by_chunk.items()}
    name_scores = {entity: hit.score for entity, hit in by_name.items()}
    by_vector = {entity: score for entity, score in by_vector.items() if entity in entities}
    best = {"chunk": _best_in_file(chunk_scores, entities), "vector": _best_in_file(by_vector, entities)}
    file_scores = _fuse({"text": by_text, "names": by_names, "path": by_path, **best}, _FILE_WEIGHTS)
    of_file = {entity: file_scores.get(row["path"], 0.0) for entity, row in entities.items()}
    scores = _fuse({"chunk": chunk_scores, "name": name_scores, "vector": by_vector, "file": of_file}, _ENTITY_WEIGHTS)

    for entity, hit in by_chunk.items():
        if entities[entity]["kind"] == "file":
            entities[entity] |= {"line": hit.start_line, "end_line": hit.end_line}
    ranked = _ranked(list(entities.values()), "id", scores, roles, [row["id"] for row in exact])
    if by == "file":
        lines = {row["path"]: row["line"] for row in reversed(ranked)}
        paths = [{"path": path, "line": lines.get(path, 1)} for path in {*file_scores, *lines}]
        ranked = _ranked(paths, "path", file_scores, roles, [row["path"] for row in exact])
    return reading.reply(
        ranked[:limit],
        step="text_index",
        total=len(ranked),
        confidence=absent("A score orders results. It is not the chance that one is right."),
        gaps=[*gaps, *reading.gaps(["language", "parsing"], about=[row["path"] for row in ranked[:limit]])],
        next=[reading.command("show", row.get("id") or row["path"]) for row in ranked[:1]],
    )


@dataclass(frozen=True)
class _Hit:
    score: float
    start_line: int
    end_line: int


def _searchable(reading: Reading, filters: Filters) -> dict[str, str]:
    """The role of each file that passes the filters."""
    files = reading.db.tuples("SELECT path, role, language FROM files WHERE skipped IS NULL")
    language, languages = (filters.language or "").lower(), sorted({row[2] for row in files})
    if language and language not in languages:
        raise BadInput(f"No file here is in {filters.language}. The languages are: {', '.join(languages)}")
    paths = targets.matching_paths(reading, filters.path) if filters.path else None
    return {
        path: role
        for path, role, written_in in files
        if filters.role in (None, role) and language in ("", written_in) and (paths is None or path in paths)
    }


def _term_weights(query: str) -> Scores:
    counts = Counter(terms(query).split())
    telling = [term for term, _ in counts.most_common() if term not in _STOP_TERMS] or list(counts)
    title = set(terms(query.partition("\n")[0]).split())
    telling.sort(key=lambda term: term not in title)
    return {t: (1 + math.log(counts[t])) * (_TITLE_WEIGHT if t in title else 1) for t in telling[:_QUERY_TERMS]}


def _entities_of(reading: Reading, chunk_scores: Scores) -> dict[str, _Hit]:
    """Each entity's best chunk."""
    rows = reading.db.tuples(sql("queries/chunks_by_key"), keys=list(chunk_scores))
    hits = sorted((chunk_scores[key], -start, end, entity) for key, entity, start, end in rows)
    return {entity: _Hit(score, -start, end) for score, start, end, entity in hits}


def _by_vector(reading: Reading, query: str, depth: int) -> tuple[Scores, list[Gap]]:
    gaps = reading.gaps(["vectors"])
    model, space = known_model(reading.repository.home), vector_space(reading.repository)
    if not (model and space and space.stamp()):
        unused = "The configured model has no vectors here, so search uses text alone."
        if not reading.repository.wants_vectors:
            unused = "Vectors are turned off, so search uses text alone."
        is_explained = gaps and reading.db.value("SELECT state FROM vectors") != "on"
        return {}, gaps if is_explained else [Gap("vectors", "low", (), unused, reading.command("index"))]
    try:
        words = query if re.search(r"\s", query) else spaced(query)
        vector = Embedder(model.weights, model.tokenizer).embed(words[:5000], QUERY_TOKENS)
        with space.reading(_VECTOR_PATIENCE) as vectors:
            nearest = vectors.nearest(vector, depth)
    except (ModelUnavailable, VectorsUnavailable) as error:
        return {}, [Gap("vectors", "medium", (), f"This search used text alone: {error}.", reading.command("index"))]
    near = {text: cosine - _UNRELATED for text, cosine in nearest.items() if cosine > _UNRELATED}
    rows = reading.db.tuples("SELECT id, text_hash FROM embedding_texts WHERE text_hash IN $near", near=[*near, ""])
    return {entity: near[text] for entity, text in rows}, gaps


def _best_in_file(scores: Scores, entities: Mapping[str, Row]) -> Scores:
    return {entities[entity]["path"]: score for entity, score in sorted(scores.items(), key=lambda item: item[1])}


def _fuse(signals: Mapping[str, Scores], weights: Mapping[str, float]) -> Scores:
    """Between 0 and 1."""
    fused: Scores = {}
    for name, scores in signals.items():
        scale = weights[name] / sum(weights.values()) / (max(scores.values(), default=0) or 1)
        for key, score in scores.items():
            fused[key] = fused.get(key, 0.0) + score * scale
    return fused


def _ranked(rows: list[Row], key: str, scores: Scores, roles: Mapping[str, str], exact: list[str]) -> list[Row]:
    """A definition of exactly the name that was asked for gains 1, and so comes before all else."""
    named, scored = set(exact), []
    for row in rows:
        role = roles[row["path"]]
        score = scores.get(row[key], 0.0) * _ROLE_WEIGHTS[role] + (row[key] in named)
        scored.append(row | {"role": role, "score": round(score, 4)})
    return sorted(scored, key=lambda row: (-row["score"], row[key]))
