"""Changing the ledger, which has what a repository does not hold: notes, feedback, explanations and reports."""

from dataclasses import asdict
from pathlib import Path
from typing import Literal

from librarian.errors import BadInput
from librarian.model.confidence import deterministic
from librarian.model.gap import Gap
from librarian.model.reply import Reply, Row
from librarian.opening import Reader
from librarian.store.ledger import Ledger
from librarian.store.snapshots import current_manifest


def note(reader: Reader, target: str, text: str, cite: list[str], within: str | None) -> Reply:
    from librarian.queries.notes import add_note

    with reader.reading() as reading:
        if reading.drift.files:  # The target's lines must be those on disk.
            reader.catch_up()
    with reader.reading() as reading:
        return add_note(reading, target, text, cite, within)


def remove_note(reader: Reader, note_id: str) -> Reply:
    """Removing it again finishes a removal that was cut short."""
    from librarian.analysis.note_removal import erase
    from librarian.analysis.notes import removed_ids
    from librarian.queries.notes import exported_copies, renewals_of

    with reader.reading() as reading:
        ledger, group = Ledger(reader.repository), renewals_of(reading, note_id)
        if not group and note_id not in removed_ids(ledger):
            raise BadInput(
                f"No note has the id {note_id[:80]!r}. Copy it whole from: {reading.command('notes', 'list')}"
            )
    ids = sorted({note_id, *(each.entry.id for each in group)})
    erase(ledger, ids)
    _erase_traces(reader)
    with reader.reading() as reading:
        gaps = exported_copies(reading, ids)
    return _reply(reader, {"id": note_id, "subject": group[0].subject if group else None}, gaps)


def export_notes(reader: Reader, file: Path) -> Reply:
    from librarian.analysis import note_files

    reader.verify()
    written = note_files.export_notes(Ledger(reader.repository), file)
    return _reply(reader, {"file": str(file), "notes": len(written.kept), "removals": len(written.removed)}, [])


def import_notes(reader: Reader, file: Path) -> Reply:
    from librarian.analysis import note_files
    from librarian.queries.notes import without_subject

    reader.verify()
    done = note_files.import_notes(Ledger(reader.repository), note_files.read_notes(file))
    _erase_traces(reader) if done.removed else reader.catch_up()
    with reader.reading() as reading:
        gaps = without_subject(reading, done.added)
    if done.differing:
        said = "The file has other text for some notes than the ledger, whose text stays."
        action = "To change a note: librarian feedback ID --correction TEXT"
        gaps.append(Gap("notes", "medium", tuple(done.differing), said, action))
    counts = {name: value for name, value in asdict(done).items() if name != "differing"}
    return _reply(reader, {"file": str(file), **counts, "added": len(done.added)}, gaps)


def _erase_traces(reader: Reader) -> None:
    """The last snapshot answers until a new one is built from nothing. Other worktrees rebuild when next asked."""
    from librarian.analysis.note_removal import checkouts_of, delete_index
    from librarian.pipeline.rebuilding import rebuild

    Ledger(reader.repository).compact()
    reader.close()
    for other in checkouts_of(reader.repository):
        if other.name != reader.repository.name:
            delete_index(other)
    try:
        rebuild(reader.repository, reader.say)
    except BaseException:
        delete_index(reader.repository)
        raise


def _reply(reader: Reader, row: Row, gaps: list[Gap]) -> Reply:
    repository, manifest = reader.repository, current_manifest(reader.repository)
    commit = manifest.commit if manifest else None
    return Reply(repository.name, str(repository.root), commit, [row], 1, deterministic(), gaps=tuple(gaps))


def feedback(
    reader: Reader,
    given: str,
    rating: int | None,
    correction: str | None,
    outcome: Literal["success", "failure"] | None,
) -> Reply:
    from librarian.analysis.outcomes import record_outcome
    from librarian.queries.feedback import correct, feedback_reply, find_judged, rate

    if outcome is None and rating is None and correction is None:
        raise BadInput("There is nothing to record. Give --rating, --correction or --outcome")
    with reader.reading() as reading:
        ledger, judged = Ledger(reader.repository), find_judged(reading, given)
        before = ledger.last_number()
        if correction is not None:  # First, as it alone can be refused.
            correct(reading, judged, correction)
        if rating:
            rate(reading, judged, rating)
        if outcome:
            record_outcome(ledger, judged, outcome)
    if ledger.last_number() != before:  # Tables have outcomes, and the corrections of notes.
        reader.catch_up()
    with reader.reading() as reading:
        return feedback_reply(reading, judged)


def explain(reader: Reader, target: str, within: str | None, limit: int) -> Reply:
    from librarian.queries import dialogue

    ledger = Ledger(reader.repository)
    with reader.reading() as reading:
        before, reply = ledger.last_number(), dialogue.explain(reading, target, within, limit)
    if ledger.last_number() != before:  # What a model has just said feeds the index, which would now be behind.
        reader.catch_up()
    return reply


def ingest(reader: Reader, files: list[Path], commit: str | None) -> Reply:
    from librarian.analysis import importing
    from librarian.analysis.observation import Observation
    from librarian.queries.reports import imported_reply

    reader.verify()
    outcomes = importing.ingest(Observation(reader.repository), files, commit)
    reader.catch_up()
    with reader.reading() as reading:
        return imported_reply(reading, outcomes)
