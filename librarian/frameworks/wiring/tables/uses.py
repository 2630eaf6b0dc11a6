"""Finds where tables and columns are used: in queries, in SQL, as fields, and last by a name alone."""

import re
from collections import defaultdict

from librarian.frameworks.wiring.inflection import underscored
from librarian.frameworks.wiring.tables.catalog import Catalog
from librarian.frameworks.wiring.tables.code import Code
from librarian.frameworks.wiring.tables.flow import Flow
from librarian.frameworks.wiring.tables.queries import Queries
from librarian.frameworks.wiring.tables.reading import STATEMENT
from librarian.frameworks.wiring.tables.replay import is_migration, is_step
from librarian.frameworks.wiring.tables.statements import add_uses_in_file, add_uses_in_strings
from librarian.frameworks.wiring.tables.table import Column, Table, Use
from librarian.frameworks.wiring.tables.term import Kind, Term
from librarian.languages.catalog import is_code_path
from librarian.shipped import sql

_BROWSER = ("document", "location", "event", "history", "screen")  # Its globals, which tables are named like.
_SEEDS = re.compile(r"(?i)(?:data|dump|seeds?|fixtures?|import|init|schema)(?:\b|_)[^/]*$|/seeds?/")


def add_uses(code: Code, catalog: Catalog, queries: list[Queries], revisions: set[str]) -> None:
    """`revisions` are migrations that their paths may not tell."""
    with_sql = code.files(("",), STATEMENT, with_tests=True)
    code.load(in_code := [path for path in with_sql if is_code_path(path) and not path.endswith(".sql")])
    for path in in_code:
        add_uses_in_strings(code, catalog, path, "migrate" if "migrat" in path.lower() or path in revisions else "")
    for path, text in code.project.texts([path for path in with_sql if path.endswith(".sql")]).items():
        add_uses_in_file(text, catalog, path, "migrate" if is_migration(path) or _SEEDS.search(path) else "")
    if not queries:
        return
    unique = _unique_fields(catalog)
    names = {name for one in catalog.tables for name in (one.name, one.model_name, *one.relations)} | {*unique}
    pattern = "(?i)" + "|".join(sorted(name.replace("_", "_?") for name in names if name.isidentifier()))
    paths = code.files(tuple(ending for one in queries for ending in one.endings), pattern, with_tests=True)
    code.load(paths := [path for path in paths if not is_step(path) and path not in revisions])
    flow = Flow(code, catalog, queries)
    for path in paths:
        for term in code.terms(path).used:
            flow.rows(path, term)
        _add_listed(flow, path, queries)
    flow.finish()
    _add_resolved_fields(code, catalog)
    for path in paths:
        for term in code.terms(path).used:
            if term.holder and not flow.rows(path, term.holder):
                _guess(code, catalog, unique, path, term, term.holder)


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


def _unique_fields(catalog: Catalog) -> dict[str, Table]:
    """The names of several words that only one table has. One of a single word is too common to be a sign."""
    owners: dict[str, list[Table]] = defaultdict(list)
    for table in catalog.tables:
        for column in table.columns.values():
            owners[column.field].append(table)
    is_long = re.compile(r"[a-z](?:_[a-z]|[A-Z])").search
    return {name: own[0] for name, own in owners.items() if len(own) == 1 and own[0].model_name and is_long(name)}


def _guess(code: Code, catalog: Catalog, unique: dict[str, Table], path: str, term: Term, holder: Term) -> None:
    """For a member of what is not known: `story.title` by the variable's name, or a field's that only one table has."""
    is_attribute = term.kind is Kind.NAME or (path.endswith((".rb", ".erb")) and (term.is_assigned or not term.items))
    if not is_attribute or holder.kind in (Kind.SELF, Kind.CLASS) or holder.name[:1].isupper():
        return
    if holder.kind is Kind.NAME and not holder.holder and holder.name in _BROWSER:
        return
    name = term.name.rstrip("?")
    called = underscored(holder.name.lstrip("$@")).split("_")[-4:]
    named = (catalog.model("".join(called[start:]), path) for start in range(len(called)))
    table = next((one for one in named if one and catalog.column(one, name)), None) or unique.get(name)
    if table and (column := catalog.column(table, name)) and not code.targets(path, term.name, term.line, True):
        catalog.use(table, column.name, path, term, "write" if term.is_assigned else "read", "column_name")
