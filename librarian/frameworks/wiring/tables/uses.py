"""Finds where tables and columns are used: in queries, in SQL, as fields, and last by a name alone."""

import re
from collections import defaultdict
from functools import partial

from librarian.digest import digest
from librarian.frameworks.wiring.tables.arguments import Arguments, Parameter
from librarian.frameworks.wiring.tables.catalog import Catalog, Used
from librarian.frameworks.wiring.tables.code import Code
from librarian.frameworks.wiring.tables.flow import Flow
from librarian.frameworks.wiring.tables.guesses import Guesses
from librarian.frameworks.wiring.tables.queries import Queries
from librarian.frameworks.wiring.tables.reading import STATEMENT
from librarian.frameworks.wiring.tables.replay import is_migration, is_step
from librarian.frameworks.wiring.tables.statements import add_uses_in_file, add_uses_in_strings
from librarian.frameworks.wiring.tables.table import Column, Table, Use
from librarian.shipped import sql

_Passed = tuple[str, int, int | str, str, bool, int]  # A `Parameter` with its table's key, then the ORM's number.

_LONGEST_PATTERN = 20_000  # So many names are in every file, and RE2 refuses a pattern that is too large.
_SEEDS = re.compile(r"(?i)(?:data|dump|seeds?|fixtures?|import|init|schema)(?:\b|_)[^/]*$|/seeds?/")


def add_uses(code: Code, catalog: Catalog, queries: list[Queries], revisions: set[str]) -> None:
    """`revisions` are migrations that their paths may not tell."""
    statement = STATEMENT.replace("{0,900}", "*")  # A bound keeps Python's search quick, and makes RE2's slow.
    for path in code.sources(statement, with_tests=True):
        operation = "migrate" if "migrat" in path.lower() or path in revisions else ""
        catalog.add(
            code.part(("sql", path), partial(_in_strings, catalog, path, operation), catalog.version + operation)
        )
    for path in code.files((".sql",), statement, with_tests=True):
        catalog.add(code.part(("sql", path), partial(_in_sql_file, catalog, path), catalog.version))
    if not queries:
        return
    guesses = Guesses(catalog)
    names = {name for one in catalog.tables for name in (one.name, one.model_name, *one.relations)} | {*guesses.owners}
    pattern = "(?i)" + "|".join(sorted(name.replace("_", "_?") for name in names if name.isidentifier()))
    pattern = pattern if len(pattern) < _LONGEST_PATTERN else ""
    paths = code.files(tuple(ending for one in queries for ending in one.endings), pattern, with_tests=True)
    searched = dict.fromkeys(path for path in paths if not is_step(path) and path not in revisions)
    given = digest(catalog.version, [sorted(one.frameworks) for one in queries], sorted(revisions))

    def in_code(path: str, own: Code) -> tuple[set[Used], set[Used], set[Used], set[_Passed]]:
        # Whether another file is searched rests on its text, which the flow has read, and on what is `given`.
        flow = Flow(own, catalog, queries, lambda other: other != path and other in searched)
        for term in own.terms(path).used:
            flow.rows(path, term)
        _add_listed(flow, path, queries)
        flow.finish()
        sure, guessed = catalog.taken(), guesses.in_file(path, flow)
        left = {(*one[:2], catalog.key(one.table), *one[3:], queries.index(orm)) for one, orm in flow.arguments.left}
        return sure, *guessed, left

    def in_callers(passed: _Passed, own: Code) -> set[Used]:
        function, position, table, operation, is_name, orm = passed
        parameter = Parameter(function, position, catalog.keyed(table), operation, is_name)
        Arguments(own, catalog).of_callers(parameter, queries[orm])
        return catalog.taken()

    code.load(path for path in searched if not code.project.has_part(("flow", path), given))
    found = [code.part(("flow", path), partial(in_code, path), given) for path in searched]
    catalog.add(use for sure, *_ in found for use in sure)
    for passed in {one for *_, left in found for one in left}:
        catalog.add(code.part(("callers", passed), partial(in_callers, passed), given))
    _add_resolved_fields(code, catalog)
    known = {(use.path, use.line, use.column) for table in catalog.tables for use in table.uses}
    known |= {(one.path, one.line, one.name) for table in catalog.tables for one in table.columns.values()}
    for _, by_members, by_strings, _ in found:
        catalog.add([*by_members, *(one for one in by_strings if (one[1], one[2], one[4]) not in known)])


def _in_strings(catalog: Catalog, path: str, operation: str, code: Code) -> set[Used]:
    add_uses_in_strings(code, catalog, path, operation)
    return catalog.taken()


def _in_sql_file(catalog: Catalog, path: str, code: Code) -> set[Used]:
    operation = "migrate" if is_migration(path) or _SEEDS.search(path) else ""
    add_uses_in_file(code.project.texts([path])[path], catalog, path, operation)
    return catalog.taken()


def _add_listed(flow: Flow, path: str, queries: list[Queries]) -> None:
    """As in a form's `fields` and a model's `$fillable`."""
    for field in flow.code.terms(path).definitions:
        if field.kind == "field" and any(field.name in one.lists for one in queries):
            model = flow.code.definition(f"{path}::{field.parent}.model")
            rows = flow.rows(path, model.value) if model else None
            table = rows.table if rows else flow.catalog.by_holder.get(f"{path}::{field.parent}")
            for item in field.value.items:
                if table and (column := flow.catalog.column(table, item.name.lstrip("-"))):
                    flow.catalog.use(table, column.name, path, item, "use", "query")


def _add_resolved_fields(code: Code, catalog: Catalog) -> None:
    """What the resolver found for a model's field. One that tables share counts only within its own class."""
    declared: dict[str, list[tuple[Table, Column]]] = defaultdict(list)
    for table in catalog.tables:
        for column in table.columns.values():
            declared[column.entity or ""].append((table, column))
    known = {(table, use.column, use.path, use.line) for table in catalog.tables for use in table.uses}
    for target, path, line, source in code.project.db.tuples(sql("queries/maps/uses_of"), targets=[*declared]):
        is_own = source.startswith(target.rpartition(".")[0] + ".")
        for table, column in declared[target][:50] if is_own or len(declared[target]) == 1 else ():
            if (table, column.name, path, line) not in known and (path, line) != (column.path, column.line):
                table.uses.add(Use(path, line, source, column.name, "use", "field"))
