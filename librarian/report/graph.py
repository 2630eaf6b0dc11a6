"""The report's graph: entities, the edges between them, and what is known of each.

Files and entities are numbered in one sequence, files first. Long tables have lists for rows: see `static/graph.js`.
"""

import json

from librarian.features.code.calls import MOST_SITES
from librarian.model.entity import ID_SEPARATOR
from librarian.model.reply import Row, plain
from librarian.report import limits
from librarian.report.limits import Limits
from librarian.shipped import sql

_FIELDS = ("name", "kind", "line", "end_line", "complexity", "signature", "doc")
_KEPT_LINES = MOST_SITES + 1  # One beyond those that are shown, which tells that there are more.


def graph(room: Limits, paths: list[str]) -> Row:
    db = room.db
    entities = room.rows(
        "entities",
        limits.ENTITIES,
        "definitions, those in tests and members first",
        paths=json.dumps(paths),
        doc_characters=room.most(limits.DOC_CHARACTERS),
    )
    ids = [*paths, *(entity["id"] for entity in entities)]
    numbers = {each: number for number, each in enumerate(ids)}

    def of_kept(rows: list[Row]) -> list[Row]:
        return [plain(row) for row in rows if row["id"] in numbers]

    def by_number(rows: list[Row]) -> dict[int, list[object]]:
        return {numbers[row.pop("id")]: list(row.values()) for row in rows if row["id"] in numbers}

    tests = db.rows(sql("queries/report/function_tests"))
    for row in tests:
        row["tests"] = [numbers.get(test, test) for test in row["tests"]]
    table_uses = db.rows(sql("queries/report/table_uses"), most_lines=_KEPT_LINES)
    return {
        "entities": [
            [
                numbers[entity["path"]],
                _key(entity),
                numbers.get(entity["parent"]),
                *(entity[name] for name in _FIELDS),
            ]
            for entity in entities
        ],
        "edges": _edges(room, ids),
        "most_lines": MOST_SITES,
        "tests": by_number(tests),
        "unresolved_callees": by_number(db.rows(sql("queries/report/unresolved_callees"))),
        "unresolved_names": db.rows(sql("queries/report/unresolved_names")),
        "routes": of_kept(db.rows(sql("queries/report/routes"))),
        "tables": of_kept(db.rows(sql("queries/report/tables"))),
        "table_uses": [
            [numbers[use["id"]], numbers[use["stored"]], use["operation"], use["way"], use["lines"]]
            for use in table_uses
            if use["id"] in numbers and use["stored"] in numbers
        ],
    }


def _key(entity: Row) -> str:
    """Its id without its path. A column keeps the whole id, as its table may be declared in another file."""
    return str(entity["id"]).removeprefix("" if entity["kind"] == "column" else entity["path"] + ID_SEPARATOR)


def _edges(room: Limits, ids: list[str]) -> list[Row]:
    query, most = sql("queries/report/graph_edges"), room.most(limits.GRAPH_EDGES)
    sorts = room.db.rows(query, ids=json.dumps(ids), most=most, most_lines=_KEPT_LINES)
    total = max([sort.pop("total") for sort in sorts], default=0)
    room.record(sum(len(sort["sources"]) for sort in sorts), total, "calls and uses, those in tests first")
    return [sort | plain({"confidence": sort["confidence"]}) for sort in sorts]
