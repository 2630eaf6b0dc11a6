"""Adds defeaters to a reply whose text differs from the source because a secret is masked."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from librarian.model.defeater import Defeater
from librarian.model.reply import Reply, Row
from librarian.shipped import sql
from librarian.sources.secrets import MASK
from librarian.store.database import Database, quoted

_RANGES_NAMED = 20
_LEAD_CHARACTERS = 12
_EVERY_LINE = (1, 1 << 31)
UNPLACED = Defeater(
    "masked",
    "medium",
    "results",
    f"{MASK} stands in for a secret, so this text differs from its source. Do not copy it into a file.",
)


class _Place(NamedTuple):
    path: str | None
    lines: tuple[int, int] = _EVERY_LINE
    line: int | None = None


def masked_defeaters(db: Database, rows: list[Row]) -> list[Defeater]:
    """One for each file whose masked lines the rows show, and one for masks in other text, such as a commit message."""
    texts = set(_masked_texts(rows, _Place(None))) if MASK in repr(rows) else set()
    if not texts:
        return []
    paths = sorted({place.path for place, _ in texts if place.path})
    in_file = defaultdict(list)
    for path, line, text, is_masked in db.tuples(sql("queries/repositories/masked_lines"), paths=paths, mask=MASK):
        in_file[path].append((line, _leads(text), is_masked))
    shown: dict[str, set[int]] = defaultdict(set)
    is_unplaced = False
    for (path, (first, last), own), text in texts:
        squeezed = "".join(text.split())
        found_in = [
            (line, is_masked)
            for line, leads, is_masked in in_file[path]
            if first <= line <= last and any(lead in squeezed for lead in leads)
        ]
        if len(set(_leads(text))) == 1 and "\n" not in text:  # Beside the row's own line, others only look alike.
            found_in = [each for each in found_in if each[0] == own] or found_in
        is_unplaced |= not found_in
        if path and (lines := {line for line, is_masked in found_in if is_masked}):
            shown[path] |= lines
    found = [Defeater("masked", "medium", path, _description(sorted(shown[path]))) for path in sorted(shown)]
    return found + [UNPLACED] * is_unplaced


def with_masks_said(db: Database, reply: Reply) -> Reply:
    """For a reply whose text has changed since `Reading.reply` made it."""
    others = (each for each in reply.defeaters if each.kind != "masked")
    return replace(reply, defeaters=(*masked_defeaters(db, [*reply.results, reply.extra]), *others))


def masked_table_defeaters(db: Database, table: str) -> list[Defeater]:
    """For a table that is given whole, whose rows never pass through Python."""
    query = f"SELECT 1 FROM {quoted(table)} AS whole_row WHERE contains(whole_row::VARCHAR, $mask) LIMIT 1"
    return [UNPLACED] if db.value(query, mask=MASK) else []


def _leads(line: str) -> list[str]:
    """Each mask with what comes just before it, less white space. By these a quoted line is recognized."""
    return [before[-_LEAD_CHARACTERS:] + MASK for before in "".join(line.split()).split(MASK)[:-1]]


def _masked_texts(value: Any, place: _Place) -> Iterator[tuple[_Place, str]]:
    """Each text that has a mask, with the place that the nearest row around it names."""
    if isinstance(value, str):
        if MASK in value:
            yield place, value
    elif isinstance(value, dict):
        place = _place_of(value) or place
        for each in value.values():
            yield from _masked_texts(each, place)
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _masked_texts(each, place)


def _place_of(row: Row) -> _Place | None:
    if not isinstance(path := row.get("path"), str):
        evidence = row.get("evidence")
        first = evidence[0] if isinstance(evidence, list) and evidence else None
        return _place_of(first) if isinstance(first, dict) else None
    first, last = row.get("start_line") or row.get("line"), row.get("end_line")
    if not isinstance(first, int):
        return _Place(path)
    return _Place(path, (first, last)) if isinstance(last, int) else _Place(path, line=first)


def _description(lines: list[int]) -> str:
    ranges: list[list[int]] = []
    for line in lines:
        if ranges and ranges[-1][1] == line - 1:
            ranges[-1][1] = line
        else:
            ranges.append([line, line])
    named = [f"{first}" if first == last else f"{first}-{last}" for first, last in ranges[:_RANGES_NAMED]]
    rest = sum(last - first + 1 for first, last in ranges[_RANGES_NAMED:])
    where = f"{'Lines' if len(lines) > 1 else 'Line'} {', '.join(named)}{f' and {rest:,} more' if rest else ''}"
    return f"{where}: {MASK} stands in for a secret, and the file has the real value. Do not copy it into a file."
