"""Finds users' corrections for a question. They are read from the ledger, so they apply without a refresh."""

from collections.abc import Sequence

from librarian.features.feedback.answers import standing_corrections
from librarian.features.notes.listing import notes_about
from librarian.features.statements.statements import Statement
from librarian.model.confidence import absent
from librarian.model.defeater import Defeater
from librarian.model.evidence import Evidence
from librarian.repositories.reading import Reading
from librarian.store.ledger import NOTE, Entry, Ledger

CONFIDENCE = absent("A user said it, and nothing has checked it.")
_MOST_RELATED = 5


def bearing_on(reading: Reading, key: str, subjects: Sequence[str]) -> tuple[Statement | None, list[Statement]]:
    """The correction of this very question, and those of other questions and of notes about the same code."""
    ledger = Ledger(reading.repository)
    standing = standing_corrections(ledger)
    own = next((entry for entry in standing if entry.body["key"] == key), None)
    notes = {entry.id for entry in ledger.entries(kind=NOTE)} if standing and subjects else set()
    related = [entry for entry in standing if entry is not own and set(subjects) & set(entry.body["subjects"])]
    related = [entry for entry in related if entry.subject not in notes]
    others = [_statement(reading, entry, f"On “{entry.body['question']}”: ") for entry in related[:_MOST_RELATED]]
    if any(entry.subject in notes for entry in standing):
        noted = [note for note in notes_about(reading, subjects) if note["correction"]]
        others += [Statement.of(note | {"text": note["statement"]}) for note in noted[-_MOST_RELATED:]]
    return _statement(reading, own, "") if own else None, others


def _statement(reading: Reading, entry: Entry, label: str) -> Statement:
    said = f"A user corrected this on {entry.recorded_at:%Y-%m-%d}."
    doubts = [Defeater("user_override", "high", entry.subject, said)]
    files = reading.snapshot.manifest.files
    for path, content in sorted(entry.body["files"].items()):
        if files.get(path) != content or path in reading.drift.files:
            doubts.append(Defeater("file_changed", "medium", path, f"{path} has changed since the correction."))
    return Statement(label + entry.body["text"], "noted", (Evidence("record", ref=entry.id),), tuple(doubts))
