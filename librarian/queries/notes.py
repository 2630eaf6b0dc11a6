"""Adding notes, and reading them straight from the ledger, checked against the files as they are now."""

import functools
import re
from collections.abc import Sequence

from librarian.analysis.notes import NOTE, Citation, Locate, record_note, validated_rows
from librarian.analysis.observation import Observation
from librarian.errors import BadInput
from librarian.model.confidence import Confidence
from librarian.model.entity import ID_SEPARATOR, Entity
from librarian.model.reply import Reply, Row
from librarian.queries import targets
from librarian.queries.reading import Reading
from librarian.shipped import sql
from librarian.sources.secrets import mask
from librarian.store.ledger import Ledger
from librarian.text import decode, lines_of

_CITATION = re.compile(r"(.+?)(?::(\d{1,9})(?:-(\d{1,9}))?)?", re.S)


def add_note(reading: Reading, target: str, text: str, cites: Sequence[str], within: str | None = None) -> Reply:
    """With no citation, a note cites its target's own lines."""
    found = targets.resolve(reading, target, within)
    if len(found) > 1:
        names = ", ".join(row["id"] for row in found[: targets.MOST_DEFINITIONS])
        raise BadInput(f"{target} has {len(found)} definitions, and a note is about one. Give its id: {names}")
    row = found[0]
    entity = Entity(row["id"], row["name"], row["kind"], row["path"], row["start_line"], row["end_line"])
    locate = _locator(reading)
    citations = [_citation(reading, cite, locate) for cite in cites] or [_own_lines(reading, entity, locate)]
    note_id = record_note(Ledger(reading.repository), entity.id, text, citations)
    [note] = validated_rows([(note_id, entity.id, Ledger(reading.repository).body(note_id))], locate)
    confidence, then = Confidence(**note["confidence"]), [reading.command("show", entity.id)]
    return reading.reply([note], step="entities", confidence=confidence, next=then)


def notes_about(reading: Reading, subjects: Sequence[str]) -> list[Row]:
    """Those on these entities, on what they contain and on what contains them, as rows of `notes`."""
    entries = Ledger(reading.repository).entries(kind=NOTE)
    if not entries:
        return []
    paths = {subject.partition(ID_SEPARATOR)[0] for subject in subjects}
    query = "SELECT DISTINCT path_then FROM file_history WHERE path IN $paths"
    paths.update(reading.db.column(query, paths=sorted(paths)))
    near = [(e.id, e.subject, e.body) for e in entries if e.subject.partition(ID_SEPARATOR)[0] in paths]
    return [
        note
        for note in validated_rows(near, _locator(reading))
        if any(_holds(note["subject"], subject) or _holds(subject, note["subject"]) for subject in subjects)
    ]


def _holds(outer: str, inner: str) -> bool:
    return inner == outer or inner.startswith(outer + ("." if ID_SEPARATOR in outer else ID_SEPARATOR))


def _locator(reading: Reading) -> Locate:
    observed = Observation(reading.repository) if reading.drift.files else None

    @functools.cache
    def locate(path: str) -> tuple[str, list[str]] | None:
        path, text = next(iter(reading.db.tuples(sql("queries/file_today"), path=path)), (path, None))
        if observed and path in reading.drift.files:
            data = observed.tree.read(path) if path in observed.tree.entries else None
            text = None if data is None else mask(decode(data), path).text
        return None if text is None else (path, lines_of(text))

    return locate


def _own_lines(reading: Reading, entity: Entity, locate: Locate) -> Citation:
    if entity.path in reading.drift.files or not (found := locate(entity.path)):
        raise BadInput(f"{entity.path} has changed since it was indexed. Run: {reading.command('refresh')}")
    return Citation.of(*found, entity.line, entity.end_line)


def _citation(reading: Reading, cite: str, locate: Locate) -> Citation:
    parts = _CITATION.fullmatch(cite)
    if not parts or not (found := locate(targets.repository_path(reading, parts[1]))):
        raise BadInput(f"--cite {cite} names no text file of the repository. Give PATH, PATH:LINE or PATH:FIRST-LAST")
    path, lines = found
    first, last = int(parts[2] or 1), int(parts[3] or parts[2] or len(lines))
    if not 1 <= first <= last <= len(lines):
        raise BadInput(f"--cite {cite} is not within {path}, whose lines are 1 to {len(lines)}")
    return Citation.of(path, lines, first, last)
