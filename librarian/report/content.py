"""Collects the report's data, truncated to fixed limits. Each truncation is listed in `left_out`."""

import json
from collections import defaultdict
from typing import Any

from librarian.digest import digest_bytes
from librarian.features.evaluation.runs import recorded_runs, trend_rows
from librarian.features.maps import maps
from librarian.model.reply import Row, plain
from librarian.report.forge import forge_of
from librarian.repositories.masked_lines import masked_defeaters
from librarian.repositories.reading import Reading
from librarian.repositories.status import status
from librarian.shipped import sql
from librarian.sources import remote
from librarian.sources.blobs import read_blobs
from librarian.sources.refs import is_on_a_remote

# A browser draws a treemap of this many files, and sorts this many rows, in about a second.
FILES, ENTITIES, EDGES, MAP_ROWS = 5_000, 40_000, 40_000, 3_000
MAP_CHARACTERS = 400_000
_LISTED, _CELL_ITEMS, _CELL_CHARACTERS = 200, 8, 400


def content(reading: Reading, share: float) -> Row:
    """`share` scales every limit."""
    db, left_out = reading.db, list[str]()

    def limited(query: str, most: int, what: str, **values: Any) -> list[Row]:
        rows = db.rows(sql(f"queries/report/{query}"), most=max(1, int(most * share)), **values)
        total = max([row.pop("total") for row in rows], default=0)
        if total > len(rows):
            left_out.append(f"{total - len(rows):,} of {total:,} {what}")
        return rows

    files = limited("files", FILES, "code files, tests and the smallest first")
    paths = [file["path"] for file in files]
    numbers, defined = {path: number for number, path in enumerate(paths)}, defaultdict(list)
    for row in limited("entities", ENTITIES, "definitions, those in tests and members first", paths=paths):
        defined[row.pop("path")].append(list(row.values()))
    edges = limited("edges", EDGES, "links between files, the weakest first", paths=paths)
    tables = [
        _map(reading, name, share) for name, step in sorted(reading.snapshot.manifest.steps.items()) if step.is_map
    ]
    left_out += [
        f"{table['total'] - len(table['rows']):,} of {table['total']:,} rows of the map {table['name']}"
        for table in tables
        if table["total"] > len(table["rows"])
    ]
    data: Row = plain(
        {
            "status": status(reading, _LISTED).to_json() | {"root": None, "results": None, "next": None},
            "links": _links(reading),
            "summary": next(iter(db.rows("SELECT text, origin FROM system_summary")), None),
            "languages": db.rows(sql("queries/report/languages")),
            "components": db.rows(sql("queries/report/components")),
            "files": [file | {"entities": defined[file["path"]]} for file in files],
            "edges": [[numbers[edge["source"]], numbers[edge["target"]], edge["weight"]] for edge in edges],
            "periods": db.rows(sql("queries/report/periods")),
            "people": limited("people", MAP_ROWS, "people, the least active first"),
            "releases": db.rows("SELECT name, released_at::DATE AS date FROM releases WHERE NOT is_prerelease"),
            "call_rules": db.rows(sql("queries/report/call_rules")),
            "evaluations": trend_rows(recorded_runs(reading.repository))[:_LISTED],
            "maps": tables,
            "left_out": left_out,
        }
    )
    return data


def _links(reading: Reading) -> Row:
    repository, commit = reading.repository, reading.snapshot.manifest.commit
    if not commit or not repository.root.is_dir():
        return {"problem": "There is no commit to link to."}
    forge = forge_of(repository.origin or remote.origin_of(repository.root), commit)
    if forge is None:
        return {"problem": "The origin remote is not on a supported git host, so evidence has no links."}
    is_pushed = is_on_a_remote(repository.root, commit)
    problem = None if is_pushed else "No remote branch has this commit, so links work only once it is pushed."
    return {"forge": forge, "problem": problem, "uncommitted": _uncommitted(reading, commit)}


def _uncommitted(reading: Reading, commit: str) -> list[str]:
    """The files that were indexed with other text than the commit's, where a link would land on the wrong line."""
    hashes, paths = reading.snapshot.manifest.files, reading.db.column("SELECT path FROM files WHERE skipped IS NULL")
    blobs = read_blobs(reading.repository.root, [(commit, path) for path in paths])
    return [
        path
        for path, blob in zip(paths, blobs, strict=True)
        if blob is None or hashes[path] not in (digest_bytes(blob), digest_bytes(blob.replace(b"\n", b"\r\n")))
    ]


def _map(reading: Reading, name: str, share: float) -> Row:
    step, kept, room = reading.snapshot.manifest.steps[name], [], MAP_CHARACTERS * share
    for row in plain(maps.first_rows(reading, name, max(1, int(MAP_ROWS * share)))):
        cells = [_cut(value) for value in row.values()]
        if (room := room - len(json.dumps(cells))) < 0:
            break
        kept.append(cells)
    described = {"name": name, "question": step.description, "domain": step.domain, "total": step.rows}
    masked = masked_defeaters(reading.db, [dict(zip(step.columns, cells, strict=True)) for cells in kept])
    return described | {"columns": list(step.columns), "rows": kept, "masked": masked, "gaps": reading.gaps(step.gaps)}


def _cut(value: Any) -> Any:
    if isinstance(value, str) and len(value) > _CELL_CHARACTERS:
        return value[:_CELL_CHARACTERS] + "…"
    if isinstance(value, list):
        more = len(value) - _CELL_ITEMS
        return [*map(_cut, value[:_CELL_ITEMS]), *([f"and {more:,} more"] if more > 0 else [])]
    return value
