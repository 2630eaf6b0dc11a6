"""Steps that build the search indexes."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from librarian.batches import batches
from librarian.digest import digest
from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.engine.workers import Job
from librarian.features.search.chunks import Span, cut
from librarian.features.search.guides import is_guide, passages
from librarian.model.source import Source
from librarian.model.staleness import Domain
from librarian.shipped import engine_version, sql
from librarian.store.embedding_model import vector_space
from librarian.store.terms import terms
from librarian.store.text_index import shards_of, write_corpus
from librarian.store.vectors import VectorsUnavailable

# Each reading scans all chunks, and holds its own in memory.
_SHARDS_AT_ONCE, _MOST_READINGS = 8, 8


def _chunk_keys(context: Context) -> dict[str, str]:
    searchable = context.db.tuples("SELECT path, text_hash, language FROM files WHERE skipped IS NULL ORDER BY path")
    return {row[0]: digest(engine_version(), row) for row in searchable}


def _to_cut(context: Context, paths: list[str]) -> list[tuple[str, str, list[Span]]]:
    texts, spans = context.texts(paths), {path: list[Span]() for path in paths}
    for path, *span in context.db.tuples(sql("queries/search/entity_spans"), paths=paths):
        spans[path].append(Span(*span))
    return [(path, texts[path], spans[path]) for path in paths]


def _start_cutting(context: Context) -> list[Job]:
    return context.start("chunked", _chunk_keys(context), cut, partial(_to_cut, context))


@step(Stage.EXTRACT, Domain.STRUCTURE, reads=("contents", "files", "entities"), ahead=_start_cutting)
def chunks(context: Context) -> None:
    """The chunks that search ranks: functions, the rest of each class and file, and windows of plain text."""
    keys = _chunk_keys(context)

    def rows(paths: list[str]) -> Iterator[tuple[Any, ...]]:
        wanted = {path: keys[path] for path in paths}
        for path, pieces in context.cached("chunked", wanted, cut, partial(_to_cut, context)):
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


@step(Stage.SERVE, Domain.STRUCTURE, reads=("files", "chunks", "librarian_understanding"), has_table=False)
def text_index(context: Context) -> int:
    """Tantivy's BM25 indexes of whole files and of chunks."""
    folder, db = context.db.text_folder, context.db
    said = dict(db.tuples("SELECT path, sum(hash(entity_id, terms)) FROM librarian_understanding GROUP BY path"))
    files = {path: (key, said.get(path)) for path, key in _chunk_keys(context).items()}
    shards = shards_of(files, db.value("SELECT count(*) FROM chunks"))
    keys = [digest([files[path] for path in paths]) for paths in shards]

    def documents(query: str, wanted: list[int]) -> Iterator[tuple[int, list[tuple[Any, ...]]]]:
        for numbers in batches(wanted, max(_SHARDS_AT_ONCE, len(shards) // _MOST_READINGS)):
            shard_of = {path: number for number in numbers for path in shards[number]}
            found: dict[int, list[tuple[Any, ...]]] = {number: [] for number in numbers}
            for row in db.tuples(sql(query), paths=list(shard_of)):
                found[shard_of[row[1]]].append(row)
            yield from found.items()

    def whole_files(wanted: list[int]) -> Iterator[tuple[int, list[tuple[Any, ...]]]]:
        for number, rows in documents("queries/search/file_documents", wanted):
            yield number, [(key, path, terms(path), *rest) for key, path, *rest in rows]

    write = partial(write_corpus, keys=keys, threads=context.workers.count)
    count = write(folder / "files", ("path", "names", "body"), produce=whole_files)
    return count + write(
        folder / "chunks", ("name", "body"), produce=partial(documents, "queries/search/chunk_documents")
    )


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
