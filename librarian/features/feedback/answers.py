"""Records answers, ratings and corrections in the ledger, and reads them back."""

from collections.abc import Iterator, Sequence

from librarian.digest import digest
from librarian.errors import BadInput
from librarian.model.confidence import Confidence, absent, measured
from librarian.model.reply import Row
from librarian.sources.secrets import mask
from librarian.store.ledger import ANSWER, CORRECTION, LONGEST_CORRECTION, RATING, Entry, Ledger

NO_MODEL = "none"  # What gave an answer that is only evidence.
GOOD_RATING = 4  # Of 5.
ENOUGH_RATINGS = 30  # A share of 30 is known to within 18 points, 19 times in 20.
_BEFORE_AUDIT: Row = {"origin": "structural", "statements": [], "provenance": None}  # The first entries lack these.


def record_answer(ledger: Ledger, answer: Row, milliseconds: int) -> str:
    """The same answer to the same question keeps its id, and so its rating."""
    content = digest({name: value for name, value in answer.items() if name != "confidence"})
    earlier = ledger.entries(kind=ANSWER, subject=content)
    return earlier[0].id if earlier else ledger.record(ANSWER, content, answer | {"milliseconds": milliseconds})


def record_rating(ledger: Ledger, rated: str, model: str | None, rating: int) -> None:
    """A later rating replaces an earlier one. `model` is None where no confidence depends on it."""
    number = len(ledger.entries(kind=RATING, subject=rated)) + 1
    ledger.record(RATING, rated, {"rating": rating, "model": model, "number": number})


def record_correction(ledger: Ledger, corrected: str, text: str, about: Row) -> None:
    """`about` says which later answers it bears on. Empty text withdraws it."""
    if len(text := text.strip()) > LONGEST_CORRECTION:
        raise BadInput(f"A correction has at most {LONGEST_CORRECTION:,} characters, and this has {len(text):,}")
    number = len(ledger.entries(kind=CORRECTION)) + 1
    ledger.record(CORRECTION, corrected, {**about, "text": mask(text).text, "number": number})


def standing_corrections(ledger: Ledger) -> list[Entry]:
    """The latest for each question, newest first."""
    latest = {entry.body["key"]: entry for entry in ledger.entries(kind=CORRECTION)}
    return sorted((entry for entry in latest.values() if entry.body["text"]), key=lambda entry: -entry.number)


def rated_confidence(ledger: Ledger, model: str, unrated: str) -> Confidence:
    """The share of this model's rated answers that were good. `unrated` says why there is no other measure."""
    ratings = {e.subject: e.body["rating"] for e in ledger.entries(kind=RATING) if e.body["model"] == model}
    if len(ratings) < ENOUGH_RATINGS:
        return absent(f"{unrated} Such answers have {len(ratings)} of the {ENOUGH_RATINGS} ratings that measure them.")
    good = sum(rating >= GOOD_RATING for rating in ratings.values())
    giver = "without a model" if model == NO_MODEL else f"by {model}"
    return measured(round(good / len(ratings), 4), len(ratings), f"users' ratings of answers {giver}")


def dialogue_rows(entries: Sequence[Entry]) -> Iterator[tuple[object, ...]]:
    """Rows of `librarian_dialogue`, from the entries of all three kinds, oldest first."""
    ratings = {entry.subject: entry.body["rating"] for entry in entries if entry.kind == RATING}
    corrections = {entry.subject: entry.body["text"] for entry in entries if entry.kind == CORRECTION}
    for entry in entries:
        if entry.kind == ANSWER:
            body = _BEFORE_AUDIT | entry.body
            yield (
                entry.id,
                body["kind"],
                body["question"],
                {"key": body["key"], "subjects": body["subjects"]},
                *(body[name] for name in ("text", "confidence", "evidence", "origin", "statements", "provenance")),
                None if body["model"] == NO_MODEL else body["model"],
                ratings.get(entry.id),
                corrections.get(entry.id) or None,
                entry.recorded_at.replace(tzinfo=None),
                body["milliseconds"],
            )
