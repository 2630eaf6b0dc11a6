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


def graph(room: Limits, paths: list[str]) -> Row:
    db, cuts = room.db, len(room.left_out)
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
    return {
        "entities": [
            [
                numbers[entity["path"]],
                entity["id"].removeprefix(entity["path"] + ID_SEPARATOR),
                numbers.get(entity["parent"]),
                *(entity[name] for name in _FIELDS),
            ]
            for entity in entities
        ],
        "edges": _edges(room, ids),
        "is_cut": len(room.left_out) > cuts,
        "most_lines": MOST_SITES,
        "tests": by_number(tests),
        "unresolved_callees": by_number(db.rows(sql("queries/report/unresolved_callees"))),
        "unresolved_names": db.rows(sql("queries/report/unresolved_names")),
        "routes": of_kept(db.rows(sql("queries/report/routes"))),
        "tables": of_kept(db.rows(sql("queries/report/tables"))),
        "descriptions": of_kept(room.rows("descriptions", limits.ROWS, "summaries by a language model")),
    }


def _edges(room: Limits, ids: list[str]) -> list[Row]:
    """An edge has one line beyond those that are shown, which tells that there are more."""
    query, most = sql("queries/report/graph_edges"), room.most(limits.GRAPH_EDGES)
    sorts = room.db.rows(query, ids=json.dumps(ids), most=most, most_lines=MOST_SITES + 1)
    total = max([sort.pop("total") for sort in sorts], default=0)
    room.record(sum(len(sort["sources"]) for sort in sorts), total, "calls and uses, those in tests first")
    return [sort | plain({"confidence": sort["confidence"]}) for sort in sorts]
