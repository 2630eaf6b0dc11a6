"""Steps that observe what slow steps and people have stored. Through these it comes back into the snapshot."""

import json

from librarian.analysis.dialogue import dialogue_rows
from librarian.analysis.embedding import vector_space
from librarian.analysis.note_quotes import with_corrections
from librarian.model.source import Source
from librarian.model.staleness import Domain
from librarian.pipeline.context import Context
from librarian.pipeline.step import Stage, step
from librarian.store.ledger import NOTE, Ledger
from librarian.store.vectors import VectorsUnavailable


@step(Stage.OBSERVE, Domain.TRIBAL, sources=(Source.LEDGER,))
def ledger(context: Context) -> None:
    """The ledger's entries: what cannot be rebuilt from the repository."""
    observed = context.observed
    stored = [entry for entry in Ledger(observed.repository).entries() if entry.number <= observed.ledger_number]
    entries = with_corrections(stored, [entry for entry in stored if entry.kind == NOTE])
    rows = (
        (e.number, e.id, e.kind, e.subject, json.dumps(e.body), e.recorded_at.replace(tzinfo=None)) for e in entries
    )
    context.db.replace("ledger", rows)


@step(Stage.OBSERVE, Domain.TRIBAL, sources=(Source.DIALOGUE,))
def librarian_dialogue(context: Context) -> None:
    """Each answer of `ask` and `explain`, with its rating and its correction."""
    stored, last = Ledger(context.observed.repository), context.observed.dialogue_number
    notes = [entry for entry in stored.entries(kind=NOTE) if entry.number <= last]
    context.db.replace("librarian_dialogue", dialogue_rows(list(with_corrections(stored.dialogue(last), notes))))


@step(Stage.OBSERVE, Domain.SEMANTICS, sources=(Source.VECTORS,))
def vectors(context: Context) -> None:
    """Whether vectors are on, and which texts have one in Qdrant for the configured model."""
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
