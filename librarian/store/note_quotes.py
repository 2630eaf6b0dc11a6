"""Finds notes quoted in stored answers, so that correcting or removing a note also updates its quotes."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from librarian.store.ledger import ANSWER, CORRECTION, NOTE, NOTE_REMOVAL, Entry, Ledger

_STATEMENT = re.compile(r"\n(?=(?:structural|quoted|noted|method|llm): )")
_NOTED, _CUT = "noted: ", " …"


def statements(answer: str) -> list[str]:
    """Each starts with its origin."""
    return _STATEMENT.split(answer)


def with_quotes_changed(answer: str, change: Callable[[str], str]) -> str:
    said = statements(answer)
    return "\n".join(_NOTED + change(each[len(_NOTED) :]) if each.startswith(_NOTED) else each for each in said)


def with_corrections(entries: Sequence[Entry], notes: Sequence[Entry]) -> Iterator[Entry]:
    """The entries as tables show them: a note has its correction, and so has each earlier answer that quotes it."""
    found = own_corrections(notes, latest_corrections(entries))
    texts = {note_id: entry.body["text"] for note_id, entry in found.items() if entry.body["text"]}
    for entry in entries:
        if entry.kind == NOTE and entry.id in texts:
            yield replace(entry, stored={"correction": texts[entry.id], **entry.stored})
        elif entry.kind == ANSWER and texts:
            yield replace(entry, stored=entry.stored | {"text": _corrected_answer(entry, notes, texts)})
        else:
            yield entry


def _corrected_answer(answer: Entry, notes: Sequence[Entry], corrections: dict[str, str]) -> str:
    def correct(quote: str) -> str:
        """Where several functions have a note with these words, it is the one that was asked about."""
        quoted = [note for note in notes if _is_quote(quote, note.body["text"])]
        meant = [note for note in quoted if note.subject in answer.body["subjects"]] or quoted
        return next((corrected(quote, corrections[note.id]) for note in meant if note.id in corrections), quote)

    return with_quotes_changed(answer.body["text"], correct)


def _is_quote(quote: str, text: str) -> bool:
    text = " ".join(text.split())
    return text.startswith(quote.removesuffix(_CUT)) if quote.endswith(_CUT) else text == quote


def removed_ids(ledger: Ledger) -> set[str]:
    return {entry.subject for entry in ledger.entries(kind=NOTE_REMOVAL)}


def latest_corrections(entries: Iterable[Entry]) -> dict[str, Entry]:
    """By the id of what each corrects. One with no text withdraws those before it."""
    return {entry.subject: entry for entry in entries if entry.kind == CORRECTION}


def corrected(text: str, correction: str) -> str:
    """The correction leads, so that nothing can show the note without it, or cut it off."""
    return f"Correction: {correction} (The note said: {text})"


def correction_of(ids: Iterable[str], corrections: dict[str, Entry]) -> Entry | None:
    """Renewing a note does not shed its correction."""
    found = [corrections[each] for each in ids if each in corrections]
    return max(found, key=lambda entry: (entry.recorded_at, entry.number), default=None)


def own_corrections(notes: Iterable[Entry], corrections: dict[str, Entry]) -> dict[str, Entry]:
    """The latest for each note's id, without looking at the code: renewals are known by their subject and text."""
    groups = defaultdict(list)
    for entry in notes if corrections else ():
        groups[entry.subject, entry.body["text"]].append(entry.id)
    return {each: found for ids in groups.values() if (found := correction_of(ids, corrections)) for each in ids}
