"""Steps that load LLM results from the ledger and check them against the current code. They never call the LLM."""

import json
from collections.abc import Iterator
from typing import Any

from librarian.batches import batches
from librarian.digest import digest
from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.features.llm.knowledge import Knowledge
from librarian.features.llm.results import Kind, Result
from librarian.features.llm.rows import narrative_rows, understanding_row
from librarian.model.staleness import Domain
from librarian.shipped import sql

_READS = ("ledger", "llm_results", "contents", "files", "entities")
_ON_SUMMARIES = (Kind.COMPONENT, Kind.SYSTEM, Kind.FEATURES)


@step(Stage.VALIDATE, Domain.SEMANTICS, reads=_READS)
def librarian_understanding(context: Context) -> None:
    """The LLM's summary of each entity, with its citations' current lines, and a defeater if the code has changed."""
    parts = {part: rest for part, *rest in context.db.tuples(sql("queries/llm/llm_parts"), of_entities=True)}

    def rows(paths: list[str]) -> Iterator[tuple[Any, ...]]:
        for batch in batches(paths):
            knowledge = _knowledge(context, [number for path in batch for number in parts[path][0]])
            found = (understanding_row(knowledge, each) for each in knowledge.subjects(Kind.ENTITY))
            yield from (tuple(row.values()) for row in found if row)

    context.db.replace_parts("librarian_understanding", "path", {part: its[1] for part, its in parts.items()}, rows)


@step(Stage.VALIDATE, Domain.SEMANTICS, reads=(*_READS, "librarian_understanding", "components", "page_facts"))
def librarian_narratives(context: Context) -> None:
    """LLM descriptions of components, the system, modules, topics, workflows, features and unparsed files."""
    db = context.db
    parts = {part: rest for part, *rest in db.tuples(sql("queries/llm/llm_parts"), of_entities=False)}
    keys = {part: key for part, (_, key) in parts.items()}
    components = [part for part in parts if part.startswith(Kind.COMPONENT)]
    below = [number for part in components for number in parts[part][0]]
    summed_up = db.value("SELECT sum(hash(entity_id, summary)) FROM librarian_understanding")
    shared = digest(summed_up, db.column("SELECT id FROM components ORDER BY id"))
    keys |= {part: digest(keys[part], shared) for part in components}
    of_components = [keys[part] for part in components]
    keys |= {part: digest(keys[part], of_components) for part in parts if part.startswith((Kind.SYSTEM, Kind.FEATURES))}

    def rows(stale: list[str]) -> Iterator[tuple[Any, ...]]:
        summaries = dict(db.tuples("SELECT entity_id, summary FROM librarian_understanding"))
        knowledge = _knowledge(context, [*below, *(number for part in stale for number in parts[part][0])], summaries)
        for part in stale:
            yield from (tuple(row.values()) for row in narrative_rows(knowledge, *part.split(":", 1)))

    db.replace_parts("librarian_narratives", "part", keys, rows)


def _knowledge(context: Context, numbers: list[int], summaries: dict[str, str] | None = None) -> Knowledge:
    query = "SELECT body FROM ledger WHERE number IN (SELECT unnest($numbers::BIGINT[])) ORDER BY number"
    results = [Result(**json.loads(body)) for body in context.db.column(query, numbers=numbers)]
    knowledge = Knowledge(context.db, results, summaries)
    knowledge.load(path for result in results if result.kind not in _ON_SUMMARIES for path in result.paths)
    return knowledge
