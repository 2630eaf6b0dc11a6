"""Notes: what a person or an agent says of the code. One stands as a claim while all that it cites is unchanged."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass

from librarian.digest import digest
from librarian.errors import BadInput
from librarian.model.claim import Claim, Hypothesis
from librarian.model.confidence import Confidence, absent
from librarian.model.defeater import Defeater
from librarian.model.entity import ID_SEPARATOR, entity_id
from librarian.model.evidence import Evidence
from librarian.model.reply import Row
from librarian.sources.secrets import mask
from librarian.store.ledger import Ledger

NOTE = "note"
LONGEST_NOTE = 4_000  # Characters. Notes go into agents' contexts whole.
MOST_CITATIONS = 20

# From a path as it was cited, to the file's path and lines today. None if the file is gone.
Locate = Callable[[str], tuple[str, list[str]] | None]

_CHECKED_ONLY = absent("Only its citations are checked, not what it says.")
_UNVERIFIED = absent("unverified_by_trace(citation_changed)")


@dataclass(frozen=True)
class Citation:
    path: str
    line: int
    length: int
    first: str  # A digest of its first line, by which it is found again when it moves.
    whole: str

    @classmethod
    def of(cls, path: str, lines: list[str], line: int, end_line: int) -> "Citation":
        cited = lines[line - 1 : end_line]
        return cls(path, line, len(cited), digest(cited[:1]), digest(cited))

    def find(self, lines: list[str]) -> int | None:
        """Where the same lines are now: the nearest place, if there are several."""
        for start in sorted(range(len(lines) - self.length + 1), key=lambda start: abs(start + 1 - self.line)):
            if (
                digest(lines[start : start + 1]) == self.first
                and digest(lines[start : start + self.length]) == self.whole
            ):
                return start + 1
        return None


def record_note(ledger: Ledger, subject: str, text: str, citations: Sequence[Citation]) -> str:
    if not 0 < len(text := text.strip()) <= LONGEST_NOTE:
        raise BadInput(f"A note has 1 to {LONGEST_NOTE:,} characters, and this has {len(text):,}")
    if len(citations) > MOST_CITATIONS:
        raise BadInput(f"A note has at most {MOST_CITATIONS} citations")
    return ledger.record(NOTE, subject, {"text": mask(text).text, "citations": list(map(asdict, citations))})


def validate(subject: str, body: Row, locate: Locate) -> Claim | Hypothesis:
    path, _, key = subject.partition(ID_SEPARATOR)
    subject = entity_id(found[0], key) if (found := locate(path)) else subject
    evidence, defeaters = [], []
    for citation in (Citation(**each) for each in body["citations"]):
        if (found := locate(citation.path)) is None:
            defeaters.append(Defeater("file_changed", "high", citation.path, "A file that a note cites is gone."))
        elif line := citation.find(found[1]):
            evidence.append(Evidence("span", found[0], line, line + max(0, citation.length - 1)))
        else:
            evidence.append(Evidence("span", found[0]))
            changed = f"The code that a note cites, then at line {citation.line}, has changed."
            defeaters.append(Defeater("file_changed", "high", found[0], changed))
    if defeaters:
        return Hypothesis(subject, body["text"], "noted", tuple(evidence), tuple(defeaters))
    return Claim(subject, body["text"], "noted", tuple(evidence), _CHECKED_ONLY)


def validated_rows(entries: Sequence[tuple[str, str, Row]], locate: Locate) -> list[Row]:
    """From each entry's id, subject and body, oldest first, to rows of `notes`. Saying a note again renews it."""
    latest: dict[tuple[str, str], Row] = {}
    for note_id, subject, body in entries:
        note = validate(subject, body, locate)
        is_claim = isinstance(note, Claim)
        confidence: Confidence = note.confidence if isinstance(note, Claim) else _UNVERIFIED
        row = {
            "id": note_id,
            "subject": note.subject,
            "statement": note.statement,
            "origin": note.origin,
            "status": "supported" if is_claim else "unverified",
            "evidence": list(map(asdict, note.evidence)),
            "confidence": asdict(confidence),
            "defeaters": list(map(asdict, note.defeaters)),
        }
        # Where the code has gone back to what an earlier entry cited, that one holds.
        if is_claim or latest.get((note.subject, note.statement), row)["status"] != "supported":
            latest[note.subject, note.statement] = row
    return list(latest.values())
