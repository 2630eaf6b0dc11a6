"""`feedback`: records a rating, correction or outcome for the claim, answer or check with a given id."""

from typing import Literal

from librarian.errors import BadInput
from librarian.features.feedback.answers import record_correction, record_rating
from librarian.features.feedback.outcomes import OUTCOME, FeedbackTarget, record_outcome
from librarian.model.entity import ID_SEPARATOR
from librarian.model.reply import Reply
from librarian.repositories.declarations import reads, tables_of
from librarian.repositories.opening import Reader
from librarian.repositories.reading import Reading
from librarian.store.ledger import ANSWER, CHECK, CORRECTION, NOTE, RATING, Ledger

# From a ledger entry's kind to what the user knows it as.
_KINDS = {NOTE: "claim", CHECK: "check", ANSWER: "answer"}


@reads("claims")
def find_judged(reading: Reading, given: str) -> FeedbackTarget:
    """An entry of the ledger names its files as `paths`, or in its `citations` or `evidence`."""
    if (entry := Ledger(reading.repository).find(given)) and entry.kind in _KINDS:
        kind, subject, body = _KINDS[entry.kind], entry.body.get("question", entry.subject), entry.body
    elif claims := reading.db.rows("SELECT subject, evidence FROM claims WHERE id = $id", id=given):
        kind, subject, body = "claim", claims[0]["subject"], claims[0]
    else:
        raise BadInput(
            f"No claim, answer or check has the id {given[:80]!r}. "
            f"Copy the full id from a reply, or from: {reading.command('export', 'claims')}"
        )
    paths = {
        *body.get("paths", ()),
        *(each.get("path") for each in (*body.get("citations", ()), *body.get("evidence", ()))),
    }
    if kind == "claim":
        paths |= {subject.partition(ID_SEPARATOR)[0]} & reading.snapshot.manifest.files.keys()
    return FeedbackTarget(given, kind, subject, tuple(sorted(filter(None, paths))))


def rate(reading: Reading, judged: FeedbackTarget, rating: int) -> None:
    """It counts for or against a model only where the answer was that model's, and not a user's correction."""
    ledger = Ledger(reading.repository)
    answer = ledger.body(judged.id) if judged.kind == "answer" else None
    record_rating(ledger, judged.id, answer["model"] if answer and answer.get("origin") != "noted" else None, rating)


def correct(reading: Reading, judged: FeedbackTarget, text: str) -> None:
    """Keeps the state of the files that it is about, so that a change in them casts doubt on it."""
    if judged.kind == "check":
        raise BadInput("A check's verdict is computed, and cannot be corrected. Give --outcome or --rating")
    ledger, files = Ledger(reading.repository), reading.snapshot.manifest.files
    claim = {"key": judged.id, "question": f"the claim {judged.id}", "subjects": [judged.subject]}
    about = {name: ledger.body(judged.id)[name] for name in claim} if judged.kind == "answer" else claim
    paths = [subject.partition(ID_SEPARATOR)[0] for subject in about["subjects"]] or judged.paths
    record_correction(
        ledger, judged.id, text, about | {"files": {path: files[path] for path in paths if path in files}}
    )


@reads("outcomes")
def feedback_reply(reading: Reading, judged: FeedbackTarget) -> Reply:
    entries = Ledger(reading.repository).entries(subject=judged.id)
    outcomes = [entry.body["outcome"] for entry in entries if entry.kind == OUTCOME]
    latest = {entry.kind: entry.body for entry in entries}
    row = {
        "id": judged.id,
        "kind": judged.kind,
        "subject": judged.subject,
        "successes": outcomes.count("success"),
        "failures": outcomes.count("failure"),
        "rating": latest.get(RATING, {}).get("rating"),
        "correction": latest.get(CORRECTION, {}).get("text") or None,
        "evidence": [{"kind": "span", "path": path} for path in judged.paths],
    }
    return reading.reply([row], step="outcomes", next=[reading.command("map", "risk")] if row["failures"] else [])


def feedback(
    reader: Reader,
    given: str,
    rating: int | None,
    correction: str | None,
    outcome: Literal["success", "failure"] | None,
) -> Reply:
    if outcome is None and rating is None and correction is None:
        raise BadInput("There is nothing to record. Give --rating, --correction or --outcome")
    with reader.reading(tables_of(find_judged)) as reading:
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
    with reader.reading(tables_of(feedback_reply)) as reading:
        return feedback_reply(reading, judged)
