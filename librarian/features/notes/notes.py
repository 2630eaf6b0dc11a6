"""Records notes and checks their citations. A note is a supported claim while the code that it cites is unchanged."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, replace

from librarian.errors import BadInput
from librarian.features.notes.subjects import MOST_CANDIDATES, Fingerprint, IndexedCode, Place, own_name, spellings
from librarian.model.citation import Citation
from librarian.model.confidence import absent
from librarian.model.defeater import Defeater
from librarian.model.entity import ID_SEPARATOR, entity_id
from librarian.model.evidence import Evidence
from librarian.model.reply import Row
from librarian.sources.secrets import mask
from librarian.store.ledger import NOTE, Entry, Ledger, entry_id
from librarian.store.note_quotes import corrected, correction_of, removed_ids

LONGEST_NOTE = 4_000  # Characters. Notes go into agents' contexts whole.
MOST_CITATIONS = 20

_CONFIDENCES = {
    "supported": absent("Only its citations are checked, not what it says."),
    "unverified": absent("unverified_by_trace(citation_changed)"),
    "corrected": absent("A user has corrected it, and nothing has checked the correction."),
}


@dataclass(frozen=True)
class Edits:
    """The files that differ from the index, and a way to read one. It gives None for a file that is gone."""

    paths: Collection[str] = ()
    read: Callable[[str], list[str] | None] = lambda _: None


@dataclass(frozen=True)
class Checked:
    """A note's entry, against the code as it is now."""

    entry: Entry
    subject: str
    evidence: list[Evidence]
    defeaters: list[Defeater]


def record_note(
    ledger: Ledger, subject: str, text: str, citations: Sequence[Citation], fingerprint: Fingerprint | None
) -> str:
    if not 0 < len(text := text.strip()) <= LONGEST_NOTE:
        raise BadInput(f"A note has 1 to {LONGEST_NOTE:,} characters, and this has {len(text):,}")
    if len(citations) > MOST_CITATIONS:
        raise BadInput(f"A note has at most {MOST_CITATIONS} citations")
    body: Row = {"text": mask(text).text, "citations": list(map(asdict, citations))}
    body["fingerprint"] = fingerprint and asdict(fingerprint)
    removed = removed_ids(ledger)
    while entry_id(NOTE, subject, body) in removed:  # A removal holds for good, so that no import can undo it.
        body["again"] = body.get("again", 0) + 1
    return ledger.record(NOTE, subject, body)


def renewals(notes: Iterable[Entry], code: IndexedCode, edits: Edits | None = None) -> list[list[Checked]]:
    """The entries that say the same of the same code are one note. Oldest first."""
    groups: dict[tuple[str, str], list[Checked]] = defaultdict(list)
    for entry in notes:
        checked = _check(entry, code, edits or Edits())
        groups[checked.subject, entry.body["text"]].append(checked)
    return list(groups.values())


def note_row(group: Sequence[Checked], corrections: dict[str, Entry]) -> Row:
    """A row of `notes`."""
    # Where the code has gone back to what an earlier entry cited, that one holds.
    note = next((each for each in reversed(group) if not each.defeaters), group[-1])
    statement, defeaters = note.entry.body["text"], list(note.defeaters)
    status = "unverified" if defeaters else "supported"
    latest = correction_of((each.entry.id for each in group), corrections)
    if correction := (latest and latest.body["text"]) or None:
        status, statement = "corrected", corrected(statement, correction)
        defeaters.append(Defeater("user_override", "high", note.subject, "A user has corrected a note on this."))
    return {
        "id": note.entry.id,
        "subject": note.subject,
        "statement": statement,
        "origin": "noted",
        "status": status,
        "evidence": list(map(asdict, note.evidence)),
        "confidence": asdict(_CONFIDENCES[status]),
        "defeaters": list(map(asdict, defeaters)),
        "correction": correction,
    }


def _check(entry: Entry, code: IndexedCode, edits: Edits) -> Checked:
    citations = [Citation(**each) for each in entry.stored["citations"]]
    then = Fingerprint(**stored) if (stored := entry.stored.get("fingerprint")) else None
    place = code.follow(entry.subject, then, citations)
    path, _, key = entry.subject.partition(ID_SEPARATOR)
    evidence, defeaters = [], []
    for citation in citations:
        is_beside = citation.path == path
        file = code.successor(citation.path, then.file if then and is_beside else "", citations)
        found = _in_subject(citation, entry.subject, place, edits) if place and is_beside else None
        files = list(filter(None, [file, code.file(place.path) if place and is_beside else None]))
        found = found or next(filter(None, (_in_file(citation, each, edits) for each in files)), None)
        if not found and any(each[0] in edits.paths for each in files):
            found = _newly_in(citation, code, edits)
        if found:
            evidence.append(Evidence("span", *found, found[1] + max(0, citation.length - 1)))
        elif today := place.path if place and is_beside else file and file[0]:
            evidence.append(Evidence("span", today))
            changed = f"The code that a note cites, then at line {citation.line}, has changed."
            defeaters.append(Defeater("file_changed", "high", today, changed))
        else:
            defeaters.append(Defeater("file_changed", "high", citation.path, "A file that a note cites is gone."))
    if place:
        return Checked(entry, place.id, evidence, defeaters)
    subject = entity_id(file[0], key) if (file := code.file(path)) else entry.subject
    gone = Defeater("file_changed", "high", subject, "The code that a note describes no longer exists.")
    return Checked(entry, subject, evidence, [*defeaters, gone])


def _in_subject(citation: Citation, subject: str, place: Place, edits: Edits) -> tuple[str, int] | None:
    """A new name alone changes nothing that a note rests on. In an edited file, the subject may be at any line."""
    start, lines = (1, edits.read(place.path) or []) if place.path in edits.paths else (place.line, place.lines)
    inside = replace(citation, line=citation.line - start + 1)
    found = (inside.find(each) for each in spellings(lines, place.name, own_name(subject)))
    return next(((place.path, start + line - 1) for line in found if line), None)


def _in_file(citation: Citation, file: tuple[str, list[str]], edits: Edits) -> tuple[str, int] | None:
    path, indexed = file
    line = citation.find(edits.read(path) or [] if path in edits.paths else indexed)
    return (path, line) if line else None


def _newly_in(citation: Citation, code: IndexedCode, edits: Edits) -> tuple[str, int] | None:
    """The one edited file that has the lines, and did not have them when it was indexed."""
    found = []
    for path in list(edits.paths)[:MOST_CANDIDATES]:
        if line := citation.find(edits.read(path) or []):
            indexed = code.file(path)
            found += [] if indexed and indexed[0] == path and citation.find(indexed[1]) else [(path, line)]
    return found[0] if len(found) == 1 else None
