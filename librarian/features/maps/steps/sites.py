"""Steps that store pattern matches (sites)."""

from librarian.batches import batches
from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.features.code.steps.extraction import READS, File, Rows, start_parsing, write_from_facts
from librarian.languages.facts import FileFacts
from librarian.model.entity import entity_id
from librarian.model.staleness import Domain
from librarian.sources import declared
from librarian.sources.documents import storable


@step(Stage.EXTRACT, Domain.SEMANTICS, reads=READS, ahead=start_parsing)
def sites(context: Context) -> None:
    """Each place in code that matches a pattern: routes, settings, IO, logs, guards, models and the like."""

    def rows(file: File, facts: FileFacts) -> Rows:
        for one in facts.pattern_matches:
            yield file.path, one.line, one.end_line, entity_id(file.path, one.owner), *one[3:-1], [*one.parts.items()]

    write_from_facts(context, "sites", rows)


@step(Stage.EXTRACT, Domain.STRUCTURE, reads=READS)
def declared_sites(context: Context) -> None:
    """Settings, API operations, tables, scheduled jobs and alerts that are declared outside code."""
    query = "SELECT path, role, text_hash FROM files WHERE skipped IS NULL AND role NOT IN ('vendored', 'test')"
    files = {path: (role, text_hash) for path, role, text_hash in context.db.tuples(query)}
    # Every file is a part, so that only a changed one is tried against the readers' patterns.
    keys = {path: f"{role} {text_hash}" for path, (role, text_hash) in files.items()}

    def rows(paths: list[str]) -> Rows:
        for batch in batches([path for path in paths if declared.readers(path, files[path][0])]):
            for path, text in context.texts(batch).items():
                for one in declared.read(path, files[path][0], text):
                    yield storable((path, one.line, one.line, path, *one[1:5], "", False, [*one.parts.items()]))

    context.db.replace_parts("declared_sites", "path", keys, rows)
