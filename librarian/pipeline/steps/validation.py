"""Steps that check what people have said against the code."""

import json

from librarian.analysis.note_subjects import IndexedCode
from librarian.analysis.notes import latest_corrections, note_row, renewals
from librarian.model.staleness import Domain
from librarian.pipeline.context import Context
from librarian.pipeline.step import Stage, step
from librarian.store.ledger import CORRECTION, NOTE, Entry


@step(Stage.VALIDATE, Domain.TRIBAL, reads=("ledger", "contents", "entities", "file_history"))
def notes(context: Context) -> None:
    """Each note with its correction, and where its subject and citations are now, or why they are in doubt."""
    rows = context.db.tuples("FROM ledger WHERE kind IN $kinds ORDER BY number", kinds=[NOTE, CORRECTION])
    entries = [Entry(number, id, kind, subject, json.loads(body), at) for number, id, kind, subject, body, at in rows]
    groups = renewals((entry for entry in entries if entry.kind == NOTE), IndexedCode(context.db))
    corrections = latest_corrections(entries)
    context.db.replace("notes", [tuple(note_row(group, corrections).values()) for group in groups])
