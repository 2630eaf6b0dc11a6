"""Prisma's models, and the queries of its client."""

import re
from collections import defaultdict
from collections.abc import Iterator

from librarian.frameworks.wiring.lookup import Site
from librarian.frameworks.wiring.tables.code import SCRIPTS, WORD, Code
from librarian.frameworks.wiring.tables.flow import Flow
from librarian.frameworks.wiring.tables.queries import Queries, Rows, Shape
from librarian.frameworks.wiring.tables.table import Column, Relation, Table
from librarian.frameworks.wiring.tables.term import Kind, Term
from librarian.languages.semantics import words

_LISTS = words("findMany groupBy createManyAndReturn updateManyAndReturn")
_ROWS = words("findUnique findUniqueOrThrow findFirst findFirstOrThrow create update upsert delete")
_WRITES = words("create createMany createManyAndReturn update updateMany updateManyAndReturn upsert delete deleteMany")
_METHODS = _LISTS | _ROWS | _WRITES | words("count aggregate")
_COMMON = words("create update upsert delete count aggregate groupBy")  # Much else has methods of these names.
_CLIENT = re.compile(r"(?i)prisma|client|^(?:db|database|tr?x|transaction)$")


def tables(code: Code) -> Iterator[Table]:
    sites = [one for one in code.project.sites("table column", table="declared_sites") if one.category == "prisma"]
    names = {one.name for one in sites if one.kind == "table"}
    fields: dict[tuple[str, str], list[Site]] = defaultdict(list)
    for site in sites:
        fields[site.path, site.part("model")].append(site)
    for site in sites:
        if site.kind == "table":
            yield _table(site, fields[site.path, site.name], names)


def _table(model: Site, lines: list[Site], models: set[str]) -> Table:
    name = next((one.part("mapped") for one in lines if one.name == "@@map"), "") or model.name
    table = Table(name, "prisma", model.path, model.line, [model, *lines][-1].line, model_name=model.name)
    table.schemas[model.path] = model.line
    fields = [one for one in lines if one.name.isidentifier()]
    names = {one.name: one.part("mapped") or one.name for one in fields}
    keys = {key for one in lines if one.name == "@@id" for key in one.parts.get("fields", ())}
    targets = {key: one.part("type") for one in fields for key in one.parts.get("fields", ())}
    for one in fields:
        if (type := one.part("type").removesuffix("[]")) in models:
            table.relations[one.name] = Relation(type, type != one.part("type"))
        else:
            is_key, own = one.operation == "key" or one.name in keys, names[one.name]
            table.columns[own] = Column(own, one.name, one.path, one.line, is_key, targets.get(one.name, ""))
    return table


def _start(flow: Flow, path: str, term: Term) -> Rows | None:
    if term.kind is Kind.TYPE:
        return _of_type(flow, path, term)
    delegate = term.holder.plain if term.kind is Kind.CALL and term.name in _METHODS and term.holder else None
    if not delegate or not delegate.holder:
        return None
    # The client can be behind any wrapper, so a query is known by its shape.
    is_client = any(_CLIENT.search(one.name) for one in delegate.holder.chain())
    if term.name in _COMMON and not is_client and not {"data", "where"} & {pair.name for pair in term.pairs}:
        return None
    operation = "write" if term.name in _WRITES else "read"
    if delegate.kind is Kind.ITEM and delegate.items:  # `client[model].findMany()`, whose callers name the model.
        for file, name in flow.arguments.sources(path, delegate.items[0]):
            if table := flow.catalog.model(name.text, file):
                flow.catalog.use(table, "", file, name, operation, "query")
    table = flow.catalog.model(delegate.name, path) if delegate.kind is Kind.NAME else None
    if not table or table.framework != "prisma":
        return None
    rows = Rows(table, Shape.LIST if term.name in _LISTS else Shape.ROW, QUERIES)
    flow.touch(path, term, rows, operation == "write")
    return rows if term.name in _LISTS | _ROWS else None


def _of_type(flow: Flow, path: str, type: Term) -> Rows | None:
    """The client's types are generated, so the repository does not define them."""
    found = [one for one in WORD.findall(type.name) if one not in ("Promise", "Partial", "Array", "Readonly")][:1]
    table = flow.catalog.model(found[0], path) if found else None
    if not table or table.framework != "prisma" or table.model_name != found[0] or re.search(r"\[['\"]", type.name):
        return None
    is_generated = flow.code.is_imported(path, found[0], "prisma|generated")
    return (
        Rows(table, Shape.LIST if re.search(r"\[\]|Array", type.name) else Shape.ROW, QUERIES) if is_generated else None
    )


QUERIES = Queries(
    SCRIPTS,
    words("prisma"),
    naming=words("by distinct"),
    nests=words(
        """where data select include omit orderBy cursor by distinct having AND OR NOT some every none is isNot create
        createMany update updateMany upsert connect connectOrCreate disconnect _count _sum _avg _min _max"""
    ),
    conditions=words("where select include connect disconnect"),
    start=_start,
)
