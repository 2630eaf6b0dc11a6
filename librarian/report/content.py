"""Collects the report's data, truncated to fixed limits. Each truncation is listed in `left_out`."""

import json

from librarian.digest import digest_bytes
from librarian.features.evaluation.runs import recorded_runs, trend_rows
from librarian.model.reply import Row, plain
from librarian.report import limits
from librarian.report.forge import forge_of
from librarian.report.graph import graph
from librarian.report.limits import Limits
from librarian.report.map_rows import map_rows
from librarian.repositories.reading import Reading
from librarian.repositories.status import status
from librarian.shipped import sql
from librarian.sources import remote
from librarian.sources.blobs import read_blobs
from librarian.sources.refs import is_on_a_remote
from librarian.sources.secrets import MASK

_LISTED = 200


def content(reading: Reading, share: float) -> Row:
    """`share` scales every limit."""
    db, room = reading.db, Limits(reading.db, share)
    doc_characters = room.most(limits.DOC_CHARACTERS)
    files = room.rows("files", limits.FILES, "files, source code last", doc_characters=doc_characters)
    paths = [file["path"] for file in files]
    numbers = {path: number for number, path in enumerate(paths)}
    entities = graph(room, paths)
    edges = room.rows(
        "file_edges", limits.FILE_EDGES, "links between files, the weakest first", paths=json.dumps(paths)
    )
    is_cut = bool(room.left_out)  # So far, only files, definitions and what links them can be left out.
    descriptions = room.rows("descriptions", limits.ROWS, "summaries by a language model")
    people = room.rows("people", limits.ROWS, "people, the least active first")
    components = db.rows(sql("queries/report/components"))
    standing = _standing(reading, paths, people)
    data: Row = plain(
        {
            "status": status(reading, _LISTED).to_json() | {"root": None, "results": None, "next": None},
            "links": _links(reading),
            "mask": MASK,
            "system": next(iter(db.rows(sql("queries/report/system"))), None),
            "counts": db.rows(sql("queries/report/roles"))[0],
            "languages": db.rows(sql("queries/report/languages")),
            "components": [component | standing["component", component["id"]] for component in components],
            "files": [file | standing["file", file["path"]] for file in files],
            "file_edges": [[numbers[edge["source"]], numbers[edge["target"]], edge["weight"]] for edge in edges],
            "risk_levels": db.rows("SELECT level, lowest FROM risk_levels() ORDER BY lowest"),
            "notes": db.rows("SELECT subject, statement, status, evidence FROM notes ORDER BY subject, id"),
            "descriptions": descriptions,
            "periods": db.rows(sql("queries/report/periods")),
            "history_ends": db.value("SELECT max(committed_at)::DATE FROM commits JOIN head ON id = head.commit"),
            "people": people,
            "releases": db.rows("SELECT name, released_at::DATE AS date FROM releases WHERE NOT is_prerelease"),
            "call_rules": db.rows(sql("queries/report/call_rules")),
            "evaluations": trend_rows(recorded_runs(reading.repository))[:_LISTED],
            "maps": map_rows(reading, room),
        }
    )
    return data | {"graph": entities, "is_cut": is_cut, "left_out": room.left_out}


def _standing(reading: Reading, paths: list[str], people: list[Row]) -> dict[tuple[str, str], Row]:
    """By kind and subject. Each expert's e-mail address gives way to their position in `people`."""
    positions = {(person["name"], person.pop("email")): position for position, person in enumerate(people)}
    rows = reading.db.rows(sql("queries/report/standing"), paths=json.dumps(paths))
    for expert in (expert for row in rows for expert in row["experts"]):
        expert["person"] = positions.get((expert["name"], expert.pop("email")))
    return {(row.pop("kind"), row.pop("subject")): row for row in rows}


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
