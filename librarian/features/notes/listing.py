"""Adds and lists notes. They are read from the ledger and checked against the current files."""

import functools
import re
from collections.abc import Callable, Sequence

from librarian.engine.observation import Observation
from librarian.errors import BadInput
from librarian.features.notes.notes import Checked, Edits, note_row, record_note, renewals
from librarian.features.notes.subjects import IndexedCode
from librarian.model.citation import Citation
from librarian.model.confidence import Confidence, deterministic
from librarian.model.entity import ID_SEPARATOR
from librarian.model.gap import Gap
from librarian.model.reply import Reply, Row
from librarian.repositories import targets
from librarian.repositories.declarations import reads
from librarian.repositories.listing import stray_ledger_gaps
from librarian.repositories.reading import Reading
from librarian.sources.roles import EXPORTED_NOTES
from librarian.sources.secrets import mask
from librarian.store.ledger import CORRECTION, NOTE, Entry, Ledger
from librarian.store.note_quotes import latest_corrections
from librarian.text import counted, decode, lines_of

_CITATION = re.compile(r"(.+?)(?::(\d{1,9})(?:-(\d{1,9}))?)?", re.S)
_CODE = ("entities", "contents", "file_history")  # What `IndexedCode` reads.

Read = Callable[[str], list[str] | None]


@reads(targets.resolve, *_CODE)
def add_note(reading: Reading, target: str, text: str, cites: Sequence[str], within: str | None = None) -> Reply:
    """With no citation, a note cites its target's own lines."""
    found = targets.resolve(reading, target, within)
    if len(found) > 1:
        names = ", ".join(row["id"] for row in found[: targets.MOST_DEFINITIONS])
        raise BadInput(f"{target} has {len(found)} definitions, and a note is about one. Give its id: {names}")
    entity, code, edits = found[0], IndexedCode(reading.db), _edits(reading)

    def read(path: str) -> list[str] | None:
        return edits.read(path) if path in edits.paths else file[1] if (file := code.file(path)) else None

    citations = [_citation(reading, cite, read) for cite in cites] or [_own_lines(reading, entity, read)]
    note_id = record_note(Ledger(reading.repository), entity["id"], text, citations, code.fingerprint(entity["id"]))
    [note] = _rows(reading, [renewals_of(reading, note_id)])
    confidence, then = Confidence(**note["confidence"]), [reading.command("show", entity["id"])]
    return reading.reply([note], step="entities", confidence=confidence, next=then)


@reads(targets.resolve, *_CODE, "notes")
def list_notes(reading: Reading, target: str | None, within: str | None, limit: int) -> Reply:
    """Newest first. `target` may also be a folder."""
    entries = Ledger(reading.repository).entries(kind=NOTE)
    folder = "." if target is None else targets.known_path(reading, target)
    if target is None or (folder and folder not in reading.snapshot.manifest.files):
        rows = _rows(reading, renewals(entries, IndexedCode(reading.db), _edits(reading)))
        rows = [row for row in rows if folder == "." or row["subject"].startswith(f"{folder}/")]
    else:
        rows = notes_about(reading, [row["id"] for row in targets.resolve(reading, target, within)])
    if within:
        allowed = targets.matching_paths(reading, within)
        rows = [row for row in rows if _path(row["subject"]) in allowed]
    times = {entry.id: entry.recorded_at for entry in entries}
    rows = sorted((row | {"noted_at": times.get(row["id"])} for row in rows), key=lambda row: str(row["noted_at"]))
    gaps = stray_ledger_gaps(reading.repository)
    return reading.reply(rows[::-1][:limit], step="notes", total=len(rows), confidence=deterministic(), gaps=gaps)


@reads(*_CODE, "notes")
def notes_about(reading: Reading, subjects: Sequence[str]) -> list[Row]:
    """Those on these entities, on what they contain and on what contains them, as rows of `notes`."""
    entries = Ledger(reading.repository).entries(kind=NOTE)
    if not entries:
        return []
    paths = set(map(_path, subjects))
    query = "SELECT DISTINCT path_then FROM file_history WHERE path IN $paths"
    paths.update(reading.db.column(query, paths=sorted(paths)))
    followed = dict(reading.db.tuples("SELECT id, subject FROM notes"))
    # One that the index has not seen, as from another worktree, may be on a file that has since moved here.
    texts = {
        entry.stored["text"]
        for entry in entries
        if _path(followed.get(entry.id, entry.subject)) in paths
        or (entry.id not in followed and _path(entry.subject) not in reading.snapshot.manifest.files)
    }
    near = [entry for entry in entries if entry.stored["text"] in texts]
    return [
        note
        for note in _rows(reading, renewals(near, IndexedCode(reading.db), _edits(reading)))
        if any(_holds(note["subject"], subject) or _holds(subject, note["subject"]) for subject in subjects)
    ]


@reads(*_CODE)
def renewals_of(reading: Reading, note_id: str) -> list[Checked]:
    """The entry with this id, and those that say the same of the same code. Empty if no note has the id."""
    ledger = Ledger(reading.repository)
    if not (own := ledger.find(note_id)) or own.kind != NOTE:
        return []
    alike: list[Entry] = [entry for entry in ledger.entries(kind=NOTE) if entry.body["text"] == own.body["text"]]
    groups = renewals(alike, IndexedCode(reading.db), _edits(reading))
    return next((group for group in groups if any(each.entry.id == note_id for each in group)), [])


@reads("contents")
def exported_copies(reading: Reading, ids: Sequence[str]) -> list[Gap]:
    """A gap for each file of the repository that one of these notes was exported to."""
    paths = reading.db.column("SELECT path FROM contents WHERE skipped = $why ORDER BY path", why=EXPORTED_NOTES)
    if not paths:
        return []
    tree, said = Observation(reading.repository).tree, "The note is still in an exported file, and in its git history."
    lines = [f'"{each}", "subject"'.encode() for each in ids]
    held = [path for path in paths if path in tree.entries and any(line in (tree.read(path) or b"") for line in lines)]
    export = functools.partial(reading.command, "notes", "export", "--out")
    return [Gap("notes", "high", (path,), said, export(str(reading.repository.root / path))) for path in held]


@reads("notes", "entities")
def without_subject(reading: Reading, ids: Sequence[str]) -> list[Gap]:
    """A gap if any of these notes is about code that the index does not have."""
    query = "SELECT id FROM notes WHERE id IN $ids AND subject NOT IN (SELECT id FROM entities) ORDER BY id"
    if not (lost := reading.db.column(query, ids=list(ids)) if ids else []):
        return []
    said = f"The code of {counted(len(lost), 'new note')} is not here. Is the file from another branch or repository?"
    return [Gap("notes", "medium", tuple(lost), said, reading.command("notes", "list"))]


def _rows(reading: Reading, groups: Sequence[Sequence[Checked]]) -> list[Row]:
    corrections = latest_corrections(Ledger(reading.repository).entries(kind=CORRECTION)) if groups else {}
    return [note_row(group, corrections) for group in groups]


def _path(subject: str) -> str:
    return subject.partition(ID_SEPARATOR)[0]


def _holds(outer: str, inner: str) -> bool:
    return inner == outer or inner.startswith(outer + ("." if ID_SEPARATOR in outer else ID_SEPARATOR))


def _edits(reading: Reading) -> Edits:
    if not reading.drift.files:
        return Edits()
    observed = Observation(reading.repository)

    @functools.cache
    def read(path: str) -> list[str] | None:
        data = observed.tree.read(path) if path in observed.tree.entries else None
        return None if data is None else lines_of(mask(decode(data), path).text)

    return Edits(reading.drift.files, read)


def _own_lines(reading: Reading, entity: Row, read: Read) -> Citation:
    path = entity["path"]
    if path in reading.drift.files or (lines := read(path)) is None:
        raise BadInput(f"{path} has changed since it was indexed. Run: {reading.command('refresh')}")
    return Citation.of(path, lines, entity["start_line"], entity["end_line"])


def _citation(reading: Reading, cite: str, read: Read) -> Citation:
    parts = _CITATION.fullmatch(cite)
    if not parts or (lines := read(path := targets.repository_path(reading, parts[1]))) is None:
        raise BadInput(f"--cite {cite} names no text file of the repository. Give PATH, PATH:LINE or PATH:FIRST-LAST")
    first, last = int(parts[2] or 1), int(parts[3] or parts[2] or len(lines))
    if not 1 <= first <= last <= len(lines):
        raise BadInput(f"--cite {cite} is not within {path}, whose lines are 1 to {len(lines)}")
    return Citation.of(path, lines, first, last)
