"""Steps that build the search indexes."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from librarian.digest import digest
from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.engine.workers import Job
from librarian.features.search.chunks import Chunk, Span, cut
from librarian.features.search.guides import is_guide, passages
from librarian.model.source import Source
from librarian.model.staleness import Domain
from librarian.shipped import engine_version, sql
from librarian.store.embedding_model import vector_space
from librarian.store.terms import terms
from librarian.store.text_index import Documents, shards_of, write_corpus
from librarian.store.vectors import VectorsUnavailable


def _chunk_keys(context: Context) -> dict[str, str]:
    return dict(context.db.tuples(sql("queries/search/chunk_keys"), version=engine_version()))


def _chunks_of(context: Context, keys: dict[str, str], paths: list[str]) -> Iterator[tuple[str, list[Chunk]]]:
    return context.cached("chunked", {path: keys[path] for path in paths}, cut, partial(_to_cut, context))


def _to_cut(context: Context, paths: list[str]) -> list[tuple[str, str, list[Span]]]:
    texts, spans = context.texts(paths), {path: list[Span]() for path in paths}
    ends = {"first": min(paths), "last": max(paths)}
    for row in context.db.tuples(sql("queries/search/entity_spans"), paths=json.dumps(paths), **ends):
        spans[row[0]].append(row[1:])
    return [(path, texts[path], spans[path]) for path in paths]


def _start_cutting(context: Context) -> list[Job]:
    return context.start("chunked", _chunk_keys(context), cut, partial(_to_cut, context))


@step(Stage.EXTRACT, Domain.STRUCTURE, reads=("contents", "files", "entities"), ahead=_start_cutting)
def chunks(context: Context) -> None:
    """The chunks that search ranks: functions, the rest of each class and file, and windows of plain text."""
    keys = _chunk_keys(context)

    def rows(paths: list[str]) -> Iterator[tuple[Any, ...]]:
        for path, pieces in _chunks_of(context, keys, paths):
            yield from ((path, *piece) for piece in pieces)

    context.db.replace_parts("chunks", "path", keys, rows)


@step(Stage.EXTRACT, Domain.SEMANTICS, reads=("contents", "files"))
def guide_passages(context: Context) -> None:
    """The paragraphs of contributing guides, style guides, design notes and decision records."""
    prose = context.db.tuples("SELECT path, role, text_hash FROM files WHERE skipped IS NULL AND NOT is_code")
    keys = {path: text_hash for path, role, text_hash in prose if is_guide(path, role)}

    def rows(paths: list[str]) -> Iterator[tuple[Any, ...]]:
        for path, text in context.texts(paths).items():
            yield from ((path, number, *passage) for number, passage in enumerate(passages(text), 1))

    context.db.replace_parts("guide_passages", "path", keys, rows)


@step(
    Stage.SERVE,
    Domain.STRUCTURE,
    reads=("contents", "files", "entities", "chunks", "librarian_understanding"),
    has_table=False,
)
def text_index(context: Context) -> int:
    """Tantivy's BM25 indexes of whole files and of chunks."""
    db, chunk_keys = context.db, _chunk_keys(context)
    said = dict(db.tuples("SELECT path, sum(hash(entity_id, terms)) FROM librarian_understanding GROUP BY path"))
    files = chunk_keys | {path: f"{chunk_keys[path]} {said[path]}" for path in said.keys() & chunk_keys.keys()}
    count: int = db.value("SELECT count(*) FROM chunks")
    shards = shards_of(files, count)
    keys = [digest("".join(map(files.__getitem__, paths))) for paths in shards]

    def documents(paths: list[str], of_file: Callable[[str, list[Chunk], dict[str, str]], Documents]) -> Documents:
        """From the cache, as a shard's rows are spread over all of the table."""
        summaries: dict[str, dict[str, str]] = {path: {} for path in paths}
        if summarised := [path for path in paths if path in said]:
            for path, entity, words in db.tuples(sql("queries/search/summary_terms"), paths=json.dumps(summarised)):
                summaries[path][entity] = words
        found = _chunks_of(context, chunk_keys, paths)
        return [one for path, pieces in found for one in of_file(path, pieces, summaries[path])]

    def write(name: str, fields: tuple[str, ...], of_file: Callable[..., Documents], then: Callable[[], int]) -> int:
        def produce(wanted: list[int]) -> Iterator[tuple[int, Documents]]:
            return ((number, documents(shards[number], of_file)) for number in wanted)

        return write_corpus(db.text_folder / name, fields, keys, produce, context.workers.count, then)

    write_chunks = partial(write, "chunks", ("name", "body"), _each_chunk, int)
    return write("files", ("path", "names", "body"), _whole_file, write_chunks) + count


def _whole_file(path: str, pieces: list[Chunk], summaries: dict[str, str]) -> Documents:
    names, bodies = [piece[3] for piece in pieces], [piece[4] for piece in pieces]
    return [(path, path, terms(path), " ".join(names), " ".join([*bodies, *summaries.values()]))]


def _each_chunk(path: str, pieces: list[Chunk], summaries: dict[str, str]) -> Documents:
    """A model's summary of an entity is searched as part of its first chunk."""
    return [
        (f"{line}:{path}", path, name, f"{body} {summaries[entity]}" if name and entity in summaries else body)
        for entity, line, _, name, body in pieces
    ]


@step(Stage.OBSERVE, Domain.SEMANTICS, sources=(Source.VECTORS,))
def vectors(context: Context) -> None:
    """Whether vector search is on, and which texts are embedded in Qdrant with the configured model."""
    repository = context.observed.repository
    state, hashes = "no model" if repository.wants_vectors else "off", []
    if space := vector_space(repository):
        try:
            if space.stamp():
                with space.reading() as stored:
                    hashes = sorted(stored.hashes())
            state = "on"
        except VectorsUnavailable:
            state = "unreachable"
    context.db.replace("vectors", [(state, hashes)])
