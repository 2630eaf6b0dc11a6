"""Steps for what patterns find, and for what is put together from that across files."""

from librarian.languages.facts import FileFacts
from librarian.model.entity import entity_id
from librarian.model.staleness import Domain
from librarian.pipeline.context import Context
from librarian.pipeline.step import Stage, step
from librarian.pipeline.steps.extraction import READS, File, Rows, write_from_facts


@step(Stage.EXTRACT, Domain.SEMANTICS, reads=READS)
def sites(context: Context) -> None:
    """Each place in code that matches a pattern: routes, settings, IO, logs, guards, models and the like."""

    def rows(file: File, facts: FileFacts) -> Rows:
        for one in facts.sightings:
            yield file.path, one.line, one.end_line, entity_id(file.path, one.owner), *one[3:-1], [*one.parts.items()]

    write_from_facts(context, "sites", rows)
