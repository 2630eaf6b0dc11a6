"""Steps that fill tables from each file's cached parse."""

from collections.abc import Callable, Iterator
from posixpath import basename
from typing import Any, NamedTuple

from librarian.digest import digest
from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.engine.workers import Job
from librarian.features.code.resolution.files import RepositoryFiles
from librarian.languages import catalog
from librarian.languages.engine import extract, parse_key
from librarian.languages.facts import FileFacts
from librarian.languages.typescript.modules import broken_configurations
from librarian.model.entity import entity_id
from librarian.model.staleness import Domain

READS = ("contents", "files")

Rows = Iterator[tuple[Any, ...]]


class File(NamedTuple):
    path: str
    language: str
    lines: int
    text_hash: str


class ParsedFiles:
    """The files that are not skipped, and the facts of each, which are parsed once and kept by content."""

    def __init__(self, context: Context) -> None:
        self._context = context
        rows = context.db.tuples("SELECT path, language, lines, text_hash, skipped FROM files ORDER BY path")
        self.text_hashes: dict[str, str | None] = {row[0]: row[3] for row in rows}  # Of skipped files too.
        self.files = {row[0]: File._make(row[:-1]) for row in rows if row[-1] is None}
        self.keys = {path: parse_key(one.language, one.text_hash) for path, one in self.files.items()}

    def facts(self, paths: list[str]) -> Iterator[tuple[str, FileFacts]]:
        return self._context.cached("parsed", {path: self.keys[path] for path in paths}, extract, self._arguments)

    def start(self) -> list[Job]:
        return self._context.start("parsed", self.keys, extract, self._arguments)

    def _arguments(self, paths: list[str]) -> list[tuple[str, str]]:
        texts = self._context.texts(paths)
        return [(self.files[path].language, texts[path]) for path in paths]


def start_parsing(context: Context) -> list[Job]:
    return context.once(ParsedFiles).start()


def write_from_facts(context: Context, table: str, rows_of: Callable[[File, FileFacts], Rows]) -> None:
    parsed = context.once(ParsedFiles)

    def rows(paths: list[str]) -> Rows:
        for path, facts in parsed.facts(paths):
            yield from rows_of(parsed.files[path], facts)

    context.db.replace_parts(table, "path", parsed.keys, rows)


@step(Stage.EXTRACT, Domain.STRUCTURE, reads=READS, ahead=start_parsing)
def entities(context: Context) -> None:
    """Each file, and what it defines: classes, functions, fields and constants."""

    def rows(file: File, facts: FileFacts) -> Rows:
        path, origin = file.path, (file.language, catalog.parser_name(file.language))
        yield path, basename(path), "file", path, 1, max(1, file.lines), 1, None, "", facts.doc, "public", 0, *origin
        for d in facts.definitions:
            place = (path, d.line, d.end_line, d.start_line, entity_id(path, d.parent))
            yield (
                entity_id(path, d.key),
                d.name,
                d.kind,
                *place,
                d.signature,
                d.doc,
                d.visibility,
                d.complexity,
                *origin,
            )

    write_from_facts(context, "entities", rows)


@step(Stage.EXTRACT, Domain.RELATIONSHIPS, reads=READS, ahead=start_parsing)
def imports(context: Context) -> None:
    """Each import statement as written, before resolution."""
    write_from_facts(
        context, "imports", lambda file, facts: ((file.path, i.line, i.module, i.name, i.alias) for i in facts.imports)
    )


@step(Stage.EXTRACT, Domain.STRUCTURE, reads=READS, ahead=start_parsing)
def parse_problems(context: Context) -> None:
    """Syntax errors and limits that kept part of a file from being parsed."""
    parsed = context.once(ParsedFiles)
    broken = dict(broken_configurations(RepositoryFiles(parsed.files, lambda path: context.texts([path])[path])))

    def rows(paths: list[str]) -> Rows:
        for path, facts in parsed.facts(paths):
            yield from ((path, *each) for each in ([broken[path]] if path in broken else facts.problems))

    keys = parsed.keys | {path: digest(*problem) for path, problem in broken.items()}
    context.db.replace_parts("parse_problems", "path", keys, rows)
