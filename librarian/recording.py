"""Adding to the ledger what a repository does not hold: notes, feedback, explanations and reports."""

from pathlib import Path
from typing import Literal

from librarian.errors import BadInput
from librarian.model.reply import Reply
from librarian.opening import Reader
from librarian.store.ledger import Ledger


def note(reader: Reader, target: str, text: str, cite: list[str], within: str | None) -> Reply:
    from librarian.queries.notes import add_note

    with reader.reading() as reading:
        if reading.drift.files:  # The target's lines must be those on disk.
            reader.catch_up()
    with reader.reading() as reading:
        return add_note(reading, target, text, cite, within)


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
        judged = find_judged(reading, given)
        if correction is not None:  # First, as it alone can be refused.
            correct(reading, judged, correction)
        if rating:
            rate(reading, judged, rating)
        if outcome:
            record_outcome(Ledger(reader.repository), judged, outcome)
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

    outcomes = importing.ingest(Observation(reader.repository), files, commit)
    reader.catch_up()
    with reader.reading() as reading:
        return imported_reply(reading, outcomes)
