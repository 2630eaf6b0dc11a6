"""The first rows of each map, cut to fit the report."""

import json
from typing import Any

from librarian.features.maps import maps
from librarian.model.reply import Row, plain
from librarian.report import limits
from librarian.report.limits import Limits
from librarian.repositories.masked_lines import masked_defeaters
from librarian.repositories.reading import Reading
from librarian.shipped import columns_in_header, header_of, sql

_CELL_ITEMS, _CELL_CHARACTERS = 8, 400


def map_rows(reading: Reading, room: Limits) -> list[Row]:
    # A person's id is their e-mail address, which the report must not hold.
    renamed = dict(reading.db.tuples("SELECT 'team_boundary:' || id, 'team_boundary:' || name FROM people"))
    steps = sorted(reading.snapshot.manifest.steps.items())
    return [_map(reading, room, name, renamed) for name, step in steps if step.is_map]


def _map(reading: Reading, room: Limits, name: str, renamed: dict[str, str]) -> Row:
    """`renamed` has other names for some subjects."""
    step, kept, characters = reading.snapshot.manifest.steps[name], [], room.most(limits.MAP_CHARACTERS)
    for row in plain(maps.first_rows(reading, name, room.most(limits.ROWS))):
        row["subject"] = renamed.get(row["subject"], row["subject"])
        cells = [_cut(value) for value in row.values()]
        if (characters := characters - len(json.dumps(cells))) < 0:
            break
        kept.append(cells)
    room.record(len(kept), step.rows, f"rows of the map {name}")
    query = sql(f"maps/{name}")
    meanings = columns_in_header(query)
    return {
        "name": name,
        "question": step.description,
        "total": step.rows,
        "columns": {column: meanings.get(column) for column in step.columns},
        "main": header_of(query)["main"].split(", "),
        "rows": kept,
        "masked": masked_defeaters(reading.db, [dict(zip(step.columns, cells, strict=True)) for cells in kept]),
        "gaps": reading.gaps(step.gaps),
    }


def _cut(value: Any) -> Any:
    if isinstance(value, dict):  # Such as an expert.
        return {key: each for key, each in value.items() if key != "email"}
    if isinstance(value, str) and len(value) > _CELL_CHARACTERS:
        return value[:_CELL_CHARACTERS] + "…"
    if isinstance(value, list):
        more = len(value) - _CELL_ITEMS
        return [*map(_cut, value[:_CELL_ITEMS]), *([{"more": more}] if more > 0 else [])]
    return value
