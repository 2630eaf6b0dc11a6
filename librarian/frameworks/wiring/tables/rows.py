"""Converts tables to rows of `models`."""

from collections.abc import Mapping

from librarian.frameworks.wiring.project import Project, Roles
from librarian.frameworks.wiring.tables.finding import find_tables
from librarian.frameworks.wiring.tables.table import Table

_LONGEST_DECLARATION = 200


def rows(project: Project) -> list[tuple[object, ...]]:
    tables = find_tables(project)
    paths = sorted({column.path for table in tables for column in table.columns.values()})
    lines = {path: text.split("\n") for path, text in project.texts(paths).items()}
    return [_row(table, lines, project.roles) for table in tables]


def _row(table: Table, lines: Mapping[str, list[str]], roles: Roles) -> tuple[object, ...]:
    id, columns = f"{table.path}::table:{table.name}", table.columns.values()
    uses = sorted(use for use in table.uses if not use.column or use.column in table.columns)
    sure = [use for use in uses if use.rule != "column_name" and roles.get(use.path) != "test"]
    # A column in a write's filter is read, but that makes no reader of the writer.
    queried = {use.source for use in sure if not use.column and use.operation in ("read", "write")}
    touches = [use for use in sure if not use.column or use.rule == "field" or use.source not in queried]

    def declaration(path: str, line: int) -> str:
        return " ".join("".join(lines.get(path, [])[line - 1 : line]).split())[:_LONGEST_DECLARATION]

    return (
        *(table.name, table.model, table.framework, table.path, table.line, [*table.columns]),
        [one.name for one in columns if one.is_primary],
        [f"{one.name} -> {one.references}" for one in columns if one.references],
        *([*table.schemas.items()], [*table.migrations.items()]),
        *(sorted({use.source for use in touches if use.operation == wanted}) for wanted in ("read", "write")),
        *(id, table.end_line),
        [(f"{id}.{one.name}", *one[:4], declaration(one.path, one.line)) for one in columns],
        [(*use[:3], f"{id}.{use.column}" if use.column else id, use.operation, use.rule) for use in uses],
        table.model_name or None,
    )
