"""`references`: resolved uses of an entity, then every other line with its name, so it finds all that grep would."""

import re
from posixpath import basename, dirname, splitext

from librarian.features.code.calls import callers, grouped_reply, word_pattern
from librarian.model.confidence import absent
from librarian.model.reply import Reply, Row
from librarian.repositories import targets
from librarian.repositories.declarations import reads
from librarian.repositories.masked_lines import with_masks_said
from librarian.repositories.reading import Reading
from librarian.shipped import sql

_KINDS = ("call", "import", "export", "value", "type", "override", "doc", "text")
_ROLES = ("source", "config", "test", "docs", "generated", "vendored")
_LONGEST_LINE = 200
_NAMELESS_FILES = ("__init__", "index", "mod")
_BY_RULES = absent("Found by name resolution, whose precision is measured only for calls.")
_BY_WORD = absent("A text match only: the name was not resolved.")


@reads(callers, "inheritance", early=True)
def references(reading: Reading, target: str, within: str | None, limit: int) -> Reply:
    found = targets.in_graph(reading, target, within)
    roots = found[: targets.MOST_DEFINITIONS]
    groups = [_uses(reading, root) for root in roots]
    listed = {(row["path"], row["line"]) for rows in groups for row in rows}
    listed |= {(root["path"], root["line"]) for root in roots if root["kind"] not in ("file", "table", "column")}
    # A line of text belongs to no definition in particular: it is listed once, after the last that has that name.
    for word, index in {word: index for index, root in enumerate(roots) for word in _words(reading, root)}.items():
        rows = [row for row in _mentions(reading, roots[index], word) if (row["path"], row["line"]) not in listed]
        groups[index] += rows
        listed |= {(row["path"], row["line"]) for row in rows}
    for rows in groups:
        rows.sort(key=_order)
    reply = grouped_reply(reading, found, groups, limit, [], [])
    _quote(reading, reply.results)
    return with_masks_said(reading.db, reply)


def _uses(reading: Reading, entity: Row) -> list[Row]:
    rows = reading.db.rows(sql("queries/code/uses"), id=entity["id"])
    return [{**row, "confidence": row["confidence"] or _BY_RULES, "of": entity["id"]} for row in rows]


def _words(reading: Reading, entity: Row) -> list[str]:
    """Code often has another name for a column."""
    query = "SELECT alias FROM app_entities WHERE id = $id AND kind = 'column'"
    aliases = reading.db.column(query, id=entity["id"]) if entity["kind"] == "column" else []
    return list(filter(None, [_word(entity), *aliases]))


def _word(entity: Row) -> str:
    if entity["kind"] == "route":  # Its longest literal part.
        return max(re.split(r"\$?\{[^}]*\}", entity["name"].partition(" ")[2]), key=len).strip("/")
    if entity["kind"] != "file":
        return str(entity["name"])
    stem = splitext(entity["name"])[0]
    return str(basename(dirname(entity["path"])) or stem if stem in _NAMELESS_FILES else stem)


def _mentions(reading: Reading, entity: Row, word: str) -> list[Row]:
    rows = reading.db.rows(sql("queries/code/mentions"), name=word, word_pattern=word_pattern(word))
    unsure = {"rule": None, "confident": False, "confidence": _BY_WORD, "of": entity["id"]}
    return [{"kind": "doc" if row.pop("is_doc") else "text", **row, **unsure} for row in rows]


def _order(row: Row) -> tuple[object, ...]:
    kind = _KINDS.index(row["kind"])
    return (
        not row["confident"],
        max(kind, _KINDS.index("override")),
        _ROLES.index(row["role"]),
        row["path"],
        row["line"],
        kind,
    )


def _quote(reading: Reading, rows: list[Row]) -> None:
    query = "SELECT path, text FROM contents WHERE path IN (SELECT unnest($paths::VARCHAR[]))"
    lines = {path: text.split("\n") for path, text in reading.db.tuples(query, paths=[row["path"] for row in rows])}
    for row in rows:
        row["text"] = lines[row["path"]][row["line"] - 1].strip()[:_LONGEST_LINE]
