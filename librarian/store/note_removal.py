"""Erases notes from the ledger, along with every entry that repeats their text."""

import re
import shutil
from collections.abc import Collection, Iterator

from librarian.model.reply import Row
from librarian.store import registry
from librarian.store.files import exclusive_lock
from librarian.store.home import Repository
from librarian.store.ledger import ANSWER, CORRECTION, EXCHANGE, NOTE, NOTE_REMOVAL, RATING, Entry, Ledger
from librarian.store.note_quotes import corrected, removed_ids, statements, with_quotes_changed

_START = 60  # Characters by which a quote is known. An answer may cut a note short.
_SHOWN_TO_MODEL = re.compile(r"<(evidence-\w+) [^\n]*\(noted\)[^\n]*\n(.*?)\n</\1>", re.S)
_ERASED = "(removed)"


def erase(ledger: Ledger, ids: Collection[str], also: Collection[Entry] = ()) -> None:
    """Only their ids stay. `also` is added in the same transaction. A model's words go if it was shown the note."""
    notes = {entry.id: entry for entry in ledger.entries(kind=NOTE) if entry.id in ids}
    about = [each for kind in (CORRECTION, RATING) for each in ledger.entries(kind=kind) if each.subject in notes]
    corrections = [each for each in about if each.kind == CORRECTION]
    starts = {_start(quote) for note in notes.values() for quote in _quotes_of(note, corrections)}
    exchanges = [each for each in ledger.entries(kind=EXCHANGE) if starts and _was_shown(ledger, each, starts)]
    prompts, answers = {each.subject for each in exchanges}, ledger.entries(kind=ANSWER) if starts else []
    ledger.change(
        add=[*also, *(Entry.new(NOTE_REMOVAL, each, {}) for each in sorted(ids))],
        delete=[*notes, *(each.id for each in (*about, *exchanges)), *(each.stored["content"] for each in exchanges)],
        rewrite={e.id: body for e in answers if (body := _without(e.stored, starts, prompts)) != e.stored},
    )


def erase_removed(repository: Repository) -> None:
    """After two ledgers are merged, what was removed from either is erased, and so are the indexes that had it."""
    ledger = Ledger(repository)
    if ids := removed_ids(ledger) & {entry.id for entry in ledger.entries(kind=NOTE)}:
        erase(ledger, ids)
        ledger.compact()
        for checkout in registry.checkouts_of(repository):
            delete_index(checkout)


def delete_index(checkout: Repository) -> None:
    with exclusive_lock(checkout.lock_file):
        (checkout.folder / "current").unlink(missing_ok=True)
        for pattern in ("snapshots", "work*", "sides"):
            for folder in checkout.folder.glob(pattern):
                shutil.rmtree(folder)


def _quotes_of(note: Entry, corrections: list[Entry]) -> Iterator[str]:
    """Each way in which an answer can have said it."""
    texts = {note.stored["text"], note.body["text"]}
    yield from texts
    for said in (body for entry in corrections for body in (entry.stored, entry.body)):
        yield f"On “{said['question']}”: {said['text']}"
        yield from (corrected(text, said["text"]) for text in texts)


def _start(quote: str) -> str:
    return " ".join(quote.split())[:_START]


def _was_shown(ledger: Ledger, exchange: Entry, starts: set[str]) -> bool:
    if exchange.stored["prompt"] != "answer":
        return False
    sent = ledger.body(exchange.stored["content"])["request"]["messages"][0]["content"]
    return any(_start(text) in starts for _, text in _SHOWN_TO_MODEL.findall(sent))


def _without(answer: Row, starts: set[str], prompts: set[str]) -> Row:
    """It keeps its id, and so its rating and its correction."""
    said = statements(with_quotes_changed(answer["text"], lambda quote: _ERASED if _start(quote) in starts else quote))
    if (answer.get("provenance") or {}).get("prompt_digest") in prompts:
        said = [each for each in said if not each.startswith("llm: ")]
        answer = answer | {"origin": "structural", "provenance": None, "statements": []}
    return answer | {"text": "\n".join(said)}
