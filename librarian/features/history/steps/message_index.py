"""The step that indexes commit messages for search."""

from collections.abc import Iterator

from librarian.digest import digest
from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.model.staleness import Domain
from librarian.shipped import sql
from librarian.store.terms import terms
from librarian.store.text_index import Documents, write_corpus

_MOST_COMMITS = 20_000  # The newest.
_MOST_FILES = 30  # A message says little about any one file of a larger commit.
_COMMITS_A_SHARD = 2_000  # Counted from the oldest, so that a new commit changes only the first shard and the last.


@step(Stage.SERVE, Domain.HISTORY, reads=("commits",), has_table=False)
def message_index(context: Context) -> int:
    """Tantivy's BM25 index of commit messages."""
    limits = {"most_files": _MOST_FILES, "most_commits": _MOST_COMMITS, "shard_size": _COMMITS_A_SHARD}
    shards = context.db.column(sql("queries/history/message_shards"), **limits) or [""]

    def documents(wanted: list[int]) -> Iterator[tuple[int, Documents]]:
        for number in wanted:
            found = context.db.tuples(sql("queries/history/message_documents"), commits=shards[number])
            yield number, [(commit, "", terms(message)) for commit, message in found]

    return write_corpus(context.db.text_folder / "messages", ("body",), list(map(digest, shards)), documents)
