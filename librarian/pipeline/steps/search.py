"""Steps that prepare for search."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from librarian.analysis.chunks import Span, cut
from librarian.analysis.guides import is_guide, passages
from librarian.analysis.terms import terms
from librarian.digest import digest
from librarian.model.staleness import Domain
from librarian.pipeline.context import Context
from librarian.pipeline.step import Stage, step
from librarian.shipped import engine_version, sql
from librarian.store.database import Database
from librarian.store.text_index import write_corpus

_MOST_COMMITS = 20_000  # The newest. They are indexed again on each commit, and this many take under a second.
_MOST_FILES = 30  # A message says little about any one file of a larger commit.


@step(Stage.EXTRACT, Domain.STRUCTURE, reads=("contents", "files", "entities"))
def chunks(context: Context) -> None:
    """The pieces that search ranks: functions, the rest of each class and file, and windows of plain text."""
    searchable = context.db.tuples("SELECT path, text_hash, language FROM files WHERE skipped IS NULL")
    keys = {row[0]: digest(engine_version(), row) for row in searchable}

    def arguments(paths: list[str]) -> list[tuple[str, str, list[Span]]]:
        texts, spans = context.texts(paths), {path: list[Span]() for path in paths}
        for path, *span in context.db.tuples(sql("steps/entity_spans"), paths=paths):
            spans[path].append(Span(*span))
        return [(path, texts[path], spans[path]) for path in paths]

    def rows(paths: list[str]) -> Iterator[tuple[Any, ...]]:
        for path, pieces in context.cached("chunked", {path: keys[path] for path in paths}, cut, arguments):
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


@step(Stage.SERVE, Domain.HISTORY, reads=("commits",), has_table=False)
def message_index(context: Context) -> int:
    """Tantivy's BM25 index of commit messages."""
    commits = context.db.tuples(sql("steps/commit_documents"), most_files=_MOST_FILES, most_commits=_MOST_COMMITS)
    documents = ((commit, "", terms(message)) for commit, message in commits)
    return write_corpus(context.db.text_folder / "messages", ("body",), documents)


@step(Stage.SERVE, Domain.STRUCTURE, reads=("files", "chunks", "librarian_understanding"), has_table=False)
def text_index(context: Context) -> int:
    """Tantivy's BM25 indexes of whole files and of chunks."""
    folder = context.db.text_folder
    whole, pieces = (Database(context.db.connection.cursor()) for _ in range(2))
    files = (
        (row["path"], row["path"], terms(row["path"]), row["names"], row["body"])
        for row in whole.stream(sql("steps/file_documents"))
    )
    chunks = (list(row.values()) for row in pieces.stream(sql("steps/chunk_documents")))
    with ThreadPoolExecutor(2) as pool:
        written = [
            pool.submit(write_corpus, folder / "files", ("path", "names", "body"), files),
            pool.submit(write_corpus, folder / "chunks", ("name", "body"), chunks),
        ]
    whole.close()
    pieces.close()
    return sum(corpus.result() for corpus in written)
