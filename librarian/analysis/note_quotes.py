"""Where stored answers quote notes. A quote is corrected or erased with its note."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from librarian.analysis.notes import corrected, latest_corrections, own_corrections
from librarian.store.ledger import ANSWER, NOTE, Entry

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
