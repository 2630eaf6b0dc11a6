"""Drizzle's tables and queries."""

from collections.abc import Iterator

from librarian.frameworks.wiring.inflection import underscored
from librarian.frameworks.wiring.tables.code import SCRIPTS, Code
from librarian.frameworks.wiring.tables.flow import Flow
from librarian.frameworks.wiring.tables.queries import Queries, Rows, Shape
from librarian.frameworks.wiring.tables.table import Column, Relation, Table
from librarian.frameworks.wiring.tables.term import NOTHING, Definition, Kind, Term
from librarian.languages.semantics import words

_MAKERS = words("pgTable mysqlTable sqliteTable singlestoreTable")
_MOST_SPREAD = 2  # Levels. Each multiplies the work.


def tables(code: Code) -> list[Table]:
    if not code.imports("drizzle-orm"):
        return []
    is_snake = bool(code.files(SCRIPTS, r"casing:\s*.snake_case"))
    paths = code.files(SCRIPTS, "drizzle-orm")
    found: dict[str, Table] = {}
    for one in code.definitions(paths):
        call = next((link for link in one.value.chain() if link.kind is Kind.CALL and len(link.items) > 1), NOTHING)
        if call.items and (name := _name(code, one, call)):
            table = found[one.id] = Table(name, "drizzle", one.path, one.line, one.end_line, one.id, one.name)
            table.holders.append(one.id)
            columns = (_column(*field, is_snake) for field in _fields(code, one.path, call.get(1), _MOST_SPREAD))
            keys = {key.name for other in _within(call.get(2)) if other.name == "primaryKey" for key in _within(other)}
            table.columns = {own.name: own._replace(is_primary=own.is_primary or own.field in keys) for own in columns}
    for path, call in code.calls(paths):
        owners = [found.get(one.id) for one in code.named(path, call.get(0))] if call.name == "relations" else []
        for table in filter(None, owners):
            for _, pair in _fields(code, path, call.get(1), 0):
                value = pair.holder or NOTHING
                table.relations[pair.name] = Relation(value.get(0).name, value.name == "many")
    return [*found.values()]


def _name(code: Code, variable: Definition, call: Term) -> str:
    name = code.text(variable.path, call.get(0))
    if not name or call.name in _MAKERS or (call.name == "table" and call.holder):
        return name
    for maker in code.named(variable.path, call):  # `pgTableCreator((name) => "app_" + name)`
        if maker.value.name.endswith("TableCreator"):
            written = maker.value.get(0).get(0)
            return written.name.replace("${}", name) if written.kind is Kind.TEXT else name
    return ""


def _fields(code: Code, path: str, term: Term, levels: int) -> Iterator[tuple[str, Term]]:
    term = term.get(0) if term.kind is Kind.FUNCTION else term
    for one in term.plain.items if term.plain.kind is Kind.RECORD else [term]:
        if one.kind is Kind.PAIR:
            yield path, one
        elif levels:
            for shared in code.named(path, one):
                yield from _fields(code, shared.path, shared.value, levels - 1)


def _within(term: Term) -> Iterator[Term]:
    for one in term.items:
        yield (inner := one.holder if one.kind is Kind.PAIR and one.holder else one)
        yield from _within(inner) if inner.kind in (Kind.LIST, Kind.RECORD) else ()


def _column(path: str, pair: Term, is_snake: bool) -> Column:
    value = pair.holder or NOTHING
    first = [NOTHING, *(one for one in value.chain() if one.kind is Kind.CALL)][-1]
    name = first.get(0).text or (underscored(pair.name) if is_snake else pair.name)
    target = value.link("references").get(0).get(0).holder
    return Column(
        name, pair.name, path, pair.line, value.link("primaryKey") is not NOTHING, target.name if target else ""
    )


def _start(flow: Flow, path: str, term: Term) -> Rows | None:
    if term.kind is not Kind.CALL or not term.holder:
        return None
    rows, is_write = None, term.name in ("insert", "update", "delete")
    if term.name in ("findMany", "findFirst") and term.holder.holder and term.holder.holder.name == "query":
        rows = flow.held(flow.catalog.model(term.holder.name, path), Shape.MODEL)
    elif is_write or term.name in ("from", "$count") or term.name.endswith("Join"):
        rows = flow.rows(path, term.get(0))
    if not rows or rows.shape is not Shape.MODEL or rows.queries is not QUERIES:
        return None
    flow.touch(path, term, rows, is_write)
    # A selection of columns gives objects with keys of its own.
    if term.name.endswith(("Join", "count")) or term.link("select").items:
        return None
    return rows._replace(shape=Shape.ROW if term.name == "findFirst" else Shape.QUERY)


QUERIES = Queries(
    SCRIPTS,
    words("drizzle"),
    same=words("where orderBy limit offset returning all execute onConflictDoNothing"),
    sets=words("values set onConflictDoUpdate onDuplicateKeyUpdate"),
    nests=words("columns with set"),
    start=_start,
)
