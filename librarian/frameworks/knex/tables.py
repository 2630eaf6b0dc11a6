"""Knex's migrations and queries."""

import re
from collections.abc import Iterator

from librarian.frameworks.wiring.tables.blueprints import blueprint_changes
from librarian.frameworks.wiring.tables.code import SCRIPTS, Code
from librarian.frameworks.wiring.tables.flow import Flow
from librarian.frameworks.wiring.tables.queries import Queries, Rows, Shape
from librarian.frameworks.wiring.tables.table import Change, column
from librarian.frameworks.wiring.tables.term import Kind, Term
from librarian.languages.semantics import words

_CREATES = words("createTable createTableIfNotExists")
_NOT_TYPES = words(
    "index unique primary foreign comment engine charset collate check setNullable dropNullable inherits queryContext"
)


def changes(code: Code) -> Iterator[Change]:
    is_used = code.project.folders_using("knex") or code.imports("knex")
    paths = code.files(SCRIPTS, r"\bschema\s*\.\s*(?:withSchema|\w*[tT]able)") if is_used else []
    return blueprint_changes(code, paths, "knex", _change)


def _change(change: Change, calls: list[Term]) -> Change | None:
    call, *inner = calls
    if inner:
        return _of_keys(change, *inner) if len(inner) > 1 else _of_columns(change, inner[0])
    if call.name in _CREATES or call.name.startswith("dropTable"):
        return change._replace(verb="create" if call.name in _CREATES else "drop")
    return change._replace(new_name=call.get(1).text) if call.name == "renameTable" else None


def _of_columns(change: Change, call: Term) -> Change:
    names = [name for one in call.arguments for name in one.texts()]
    if call.name == "renameColumn":
        return change._replace(renamed={call.get(0).text: call.get(1).text})
    if call.name.startswith("drop"):
        return change._replace(dropped=names if call.name.startswith("dropColumn") else ())
    if call.name in _NOT_TYPES:
        return change._replace(primary_key=call.get(0).texts() if call.name == "primary" else ())
    is_primary = call.name.lower().endswith("increments")
    names = ["created_at", "updated_at"] if call.name == "timestamps" else call.get(0).texts() or ["id"] * is_primary
    return change._replace(columns=[column(name, change.path, call.line, is_primary) for name in names])


def _of_keys(change: Change, own: Term, modifier: Term) -> Change:
    names, given = own.get(0).texts(), modifier.get(0).text
    if modifier.name == "inTable" or (modifier.name == "references" and "." in given):
        return change._replace(foreign_keys=dict.fromkeys(names, given.partition(".")[0]))
    return change._replace(primary_key=names if modifier.name == "primary" else ())


def _start(flow: Flow, path: str, term: Term) -> Rows | None:
    is_join = term.name.lower().endswith("join")
    is_start = re.fullmatch(r"(?i)knex|db|trx|tx|database|from|into|table", term.name)
    name = "".join(term.get(0).text.split()[:1]) if term.kind is Kind.CALL and (is_start or is_join) else ""
    if not name or not (table := flow.catalog.table(name, path)) or table.framework not in ("knex", "sql"):
        return None
    rows = Rows(table, Shape.QUERY, QUERIES)
    flow.touch(path, term, rows, is_write=term.name == "into")
    return None if is_join else rows


_PICKING = words("where andWhere orWhere whereNot whereIn whereNotIn whereNull whereNotNull whereRaw orderBy having")
QUERIES = Queries(
    SCRIPTS,
    words("knex"),
    many=_PICKING | words("select distinct groupBy limit offset join leftJoin innerJoin transacting"),
    one=words("first"),
    other=words("count sum min max avg pluck"),
    writes=words("insert update upsert del delete increment decrement truncate"),
    naming=words("select distinct groupBy first pluck sum min max avg"),
    naming_first=_PICKING | words("update increment decrement"),
    start=_start,
)
