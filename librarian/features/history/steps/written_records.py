"""Steps that extract facts from comments and documents."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from librarian.digest import digest
from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.features.history.comments import STYLE_OF, find_comments
from librarian.features.history.pages import read_page
from librarian.features.history.records import find_records, kind_of
from librarian.model.staleness import Domain
from librarian.shipped import engine_version, sql

_OWN_FILES = (
    "SELECT path, language, text_hash FROM files WHERE skipped IS NULL AND role NOT IN ('vendored', 'generated')"
)


@step(Stage.EXTRACT, Domain.TRIBAL, reads=("contents", "files"))
def comments(context: Context) -> None:
    """TODO comments, and comments that give a reason."""
    files = {path: (language, key) for path, language, key in context.db.tuples(_OWN_FILES) if language in STYLE_OF}
    _write(context, "comments", files, find_comments)


@step(Stage.EXTRACT, Domain.TRIBAL, reads=("contents", "files"))
def records(context: Context) -> None:
    """Decisions, changelog entries, planned tasks and agent instructions found in documents."""
    _write(context, "records", {p: (p, key) for p, _, key in context.db.tuples(_OWN_FILES) if kind_of(p)}, find_records)


@step(Stage.EXTRACT, Domain.QUALITY, reads=("contents", "files"))
def page_facts(context: Context) -> None:
    """Each documentation page's links, code mentions, requirements, features and scenarios."""
    _write(
        context,
        "page_facts",
        {path: (path, key) for path, key in context.db.tuples(sql("queries/history/pages"))},
        read_page,
    )


def _write(
    context: Context, table: str, files: dict[str, tuple[str, str]], find: Callable[[str, str], Sequence[Any]]
) -> None:
    """`files` has, for each path, the first argument of `find` and the hash of the text that is the second."""
    keys = {path: digest(engine_version(), *file) for path, file in files.items()}

    def arguments(paths: list[str]) -> list[tuple[str, str]]:
        texts = context.texts(paths)
        return [(files[path][0], texts[path]) for path in paths]

    def rows(paths: list[str]) -> Iterator[tuple[Any, ...]]:
        for path, found in context.cached(table, {path: keys[path] for path in paths}, find, arguments):
            yield from ((path, *each) for each in found)

    context.db.replace_parts(table, "path", keys, rows)
