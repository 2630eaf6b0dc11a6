"""Steps that load the ledger, and check notes against the current code."""

import json

from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.features.notes.notes import note_row, renewals
from librarian.features.notes.subjects import IndexedCode
from librarian.model.source import Source
from librarian.model.staleness import Domain
from librarian.store.ledger import CORRECTION, NOTE, Entry, Ledger
from librarian.store.note_quotes import latest_corrections, with_corrections


@step(Stage.VALIDATE, Domain.TRIBAL, reads=("ledger", "contents", "entities", "file_history"))
def notes(context: Context) -> None:
    """Each note with its correction, the current location of its subject and citations, and any defeaters."""
    rows = context.db.tuples("FROM ledger WHERE kind IN $kinds ORDER BY number", kinds=[NOTE, CORRECTION])
    entries = [Entry(number, id, kind, subject, json.loads(body), at) for number, id, kind, subject, body, at in rows]
    groups = renewals((entry for entry in entries if entry.kind == NOTE), IndexedCode(context.db))
    corrections = latest_corrections(entries)
    context.db.replace("notes", [tuple(note_row(group, corrections).values()) for group in groups])


@step(Stage.OBSERVE, Domain.TRIBAL, sources=(Source.LEDGER,))
def ledger(context: Context) -> None:
    """The ledger's entries: notes, LLM results, reports and other data that cannot be rebuilt from the repository."""
    observed = context.observed
    stored = [entry for entry in Ledger(observed.repository).entries() if entry.number <= observed.ledger_number]
    entries = with_corrections(stored, [entry for entry in stored if entry.kind == NOTE])
    rows = (
        (e.number, e.id, e.kind, e.subject, json.dumps(e.body), e.recorded_at.replace(tzinfo=None)) for e in entries
    )
    context.db.replace("ledger", rows)
