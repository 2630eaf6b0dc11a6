"""Finds the tables of a repository. An ORM's `tables.py` may define:

- `tables(code)`: its models. One without columns takes them from the schema, and is no table if the schema lacks it.
- `changes(code)`: what its schema files and migrations do.
- `QUERIES`: how its code reads and writes, as a `Queries`. It counts only if the ORM gave a table or a change.
"""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from librarian.digest import digest
from librarian.frameworks.wiring.hooks import frameworks_with, hook
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.tables.catalog import Catalog
from librarian.frameworks.wiring.tables.code import Code
from librarian.frameworks.wiring.tables.queries import Queries
from librarian.frameworks.wiring.tables.replay import replayed
from librarian.frameworks.wiring.tables.table import Change, Table, column
from librarian.frameworks.wiring.tables.uses import add_uses
from librarian.sources.declared.schemas import statements

_DEFINES = r"(?i)\b(?:create|alter|drop|rename)\s+(?:\w+\s+){0,2}table\s"
_UNDOES = re.compile(r"(?:^|/)(?:U\d[\w.]*__|revert/|rollbacks?/)")  # As Flyway and Sqitch name them.


def find_tables(project: Project) -> list[Table]:
    code = Code(project)
    tables, orms, revisions = code.part("declared", _declared)
    if tables:
        queries: list[Queries] = [one for name in orms if (one := hook(name, "tables", "QUERIES"))]
        add_uses(code, _catalog(tables, code), queries, revisions)
    return sorted(tables, key=lambda one: (one.path, one.line, one.name))


def _declared(code: Code) -> tuple[list[Table], list[str], set[str]]:
    """The tables, the ORMs that gave a table or a change, and the migrations that a tool orders."""
    models, changes = (
        {name: code.part((name, function), partial(_found_by, name, function)) for name in frameworks_with("tables")}
        for function in ("tables", "changes")
    )
    own = [one for found in changes.values() for one in found]
    # Where a tool orders its migrations, the SQL in them takes the same turn.
    turns = {one.path: one.turn for one in own}
    in_sql = [one._replace(turn=turns.get(one.path, 0)) for one in code.part("sql", lambda own: list(_in_sql(own)))]
    tables = replayed([one for found in models.values() for one in found], own + in_sql)
    tables = [*{(one.path, one.name): one for one in tables[::-1]}.values()][::-1]
    orms = [name for name in models if models[name] or changes[name]]
    return tables, orms, {path for path, turn in turns.items() if turn}


def _found_by(framework: str, function: str, code: Code) -> list[Any]:
    return list(find(code)) if (find := hook(framework, "tables", function)) else []


def _catalog(tables: list[Table], code: Code) -> Catalog:
    models = sorted({table.model for table in tables if table.model})
    ancestors = code.part("ancestors", lambda own: {id: own.lookup.lineage(id)[1:] for id in models}, digest(models))
    catalog = Catalog(tables, ancestors)
    for table in tables:
        for one in [one for one in table.columns.values() if one.references]:
            target = catalog.related(one.references, table)
            table.columns[one.name] = one._replace(references=target.name if target else one.references)
    return catalog


def _in_sql(code: Code) -> Iterator[Change]:
    for site in code.project.sites("table migration", table="declared_sites"):
        if site.category == "sql" and not _UNDOES.search(site.path):
            yield _change(site.path, 0, None, site.line, site.operation, site.name, site.parts)
    code.load(paths := code.sources(_DEFINES))
    for path in paths:
        for string in code.terms(path).sql:
            for one in statements(code.template(path, string)) if not string.undoes else ():
                if one.kind != "unread":
                    yield _change(path, string.line - 1, string.owner, one.line, one.operation, one.name, one.parts)


def _change(
    path: str, before: int, owner: str | None, line: int, verb: str, name: str, parts: Mapping[str, list[str]]
) -> Change:
    def paired(part: str) -> dict[str, str]:
        return {key: value for key, _, value in (one.rpartition(" ") for one in parts.get(part, ()))}

    places = zip(parts.get("columns", ()), parts.get("lines", ()), strict=True)
    columns = [column(own, path, before + int(at)) for own, at in places]
    return Change(
        *(verb, name, "sql", path, before + line, owner, columns, parts.get("dropped", ()), paired("renamed")),
        *(parts.get("primary_key", ()), paired("foreign_keys"), "".join(parts.get("new_name", ()))),
        is_final=path.endswith("db/structure.sql"),
    )
