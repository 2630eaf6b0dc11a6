"""Reads table definitions from SQL DDL and Prisma schemas."""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from librarian.sources.declared.interfaces import blanked
from librarian.sources.declared.record import Declared
from librarian.sources.documents import Lines

if TYPE_CHECKING:
    from sqlglot import exp

MAX_STATEMENT = 100_000  # Characters. A table of a thousand columns is shorter.
_DIALECTS = ("postgres", "mysql", "sqlite", "tsql", "duckdb")
_SQL_TOKEN = re.compile(r"'(?:[^']|'')*+'?|(--.*|/\*[\s\S]*?(?:\*/|\Z))|(;)")
_DOWN = re.compile(r"^--\s*(?:\+goose|\+migrate|migrate:)\s*down\b", re.I | re.M)
_DEFINITION = re.compile(
    r"""\s*+(create|alter|drop)\s+(?:unlogged\s+|or\s+replace\s+)?table\s+(?:if\s+(?:not\s+)?exists\s+)?(?:only\s+)?"""
    r"""(?:[\w"`\[\]]+\.)*["`\[]?(\w+)""",
    re.I,
)
_PRISMA_MODEL = re.compile(
    r"^[ \t]*model[ \t]+(\w+)[ \t]*\{((?:(?!^[ \t]*(?:\}|model[ \t]+\w+[ \t]*\{))[\s\S])*+)", re.M
)
_PRISMA_FIELD = re.compile(r"^[ \t]*(\w+)[ \t]+(\w+)(.*)", re.M)


def sql_file(text: str) -> Iterator[Declared]:
    text = _DOWN.split(text)[0]
    return statements(text)


def statements(text: str) -> Iterator[Declared]:
    """Only those that create, alter or drop a table are parsed, so a dump's data costs little."""
    text = _SQL_TOKEN.sub(
        lambda found: "\0" if found[2] else "\n" * found[1].count("\n") if found[1] else found[0], text
    )
    line = 1
    for statement in text.split("\0"):
        if head := _DEFINITION.match(statement):
            yield _definition(statement, head[1].lower(), head[2], line + statement.count("\n", 0, head.start(1)))
        line += statement.count("\n")


def _definition(statement: str, verb: str, name: str, line: int) -> Declared:
    kind = "table" if verb == "create" else "migration"
    tree = _parse(statement) if verb != "drop" else None
    if not tree and verb == "create":
        return Declared(line, "unread", "schemas", "", f"the definition of {name} is not in a supported SQL dialect")
    return Declared(line, kind, "sql", verb, name, _columns(tree) if tree else {})


def _parse(statement: str) -> "exp.Expression | None":
    import sqlglot  # Takes 0.15 s, and most repositories have no SQL.

    logging.getLogger("sqlglot").setLevel(logging.CRITICAL)  # It warns of each statement that it passes over.
    for dialect in _DIALECTS if len(statement) <= MAX_STATEMENT else ():
        with suppress(sqlglot.errors.SqlglotError, RecursionError):
            tree = sqlglot.parse_one(statement, read=dialect)
            if isinstance(tree, sqlglot.exp.Create | sqlglot.exp.Alter):
                return tree
    return None


def _columns(tree: "exp.Expression") -> dict[str, list[str]]:
    from sqlglot import exp

    # A struct's fields are column definitions too.
    columns = [one for one in tree.find_all(exp.ColumnDef, bfs=False) if not one.find_ancestor(exp.DataType)]
    primary = [one.name for one in columns if one.find(exp.PrimaryKeyColumnConstraint)]
    primary += [name.name for key in tree.find_all(exp.PrimaryKey) for name in key.find_all(exp.Identifier)]
    foreign = []
    for reference in tree.find_all(exp.Reference, bfs=False):
        holder, target = reference.find_ancestor(exp.ColumnDef, exp.ForeignKey), reference.find(exp.Table)
        if holder and target:
            foreign += [f"{one.name} {target.name}" for one in holder.expressions or [holder]]
    dropped = [one.name for drop in tree.find_all(exp.Drop) for one in drop.find_all(exp.Column)]
    renamed = list(tree.find_all(exp.RenameColumn))
    bare = [one for one in tree.this.expressions if isinstance(one, exp.Identifier)]  # SQLite needs no types.
    return {
        "columns": [one.name for one in (*columns, *bare)] + [one.args["to"].name for one in renamed],
        "primary_key": primary,
        "foreign_keys": foreign,
        "dropped": dropped + [one.this.name for one in renamed],
    }


def prisma(text: str) -> Iterator[Declared]:
    text = blanked(re.compile(r"//.*"), text)
    models, lines = list(_PRISMA_MODEL.finditer(text)), Lines(text)
    names = {model[1] for model in models}
    for model in models:
        fields = _PRISMA_FIELD.findall(model[2])
        mapped = re.search(r'@@map\((?:name: *)?"(\w+)"', model[2])
        parts = {
            "model": [model[1]],
            "columns": [name for name, type, _ in fields if type not in names],
            "primary_key": [name for name, _, rest in fields if re.search(r"@id\b", rest)]
            + _listed(r"@@id\(", model[2]),
            "foreign_keys": [f"{name} {type}" for _, type, rest in fields for name in _listed("fields: *", rest)],
        }
        yield Declared(lines.at(model.start()), "table", "prisma", "create", mapped[1] if mapped else model[1], parts)


def _listed(before: str, text: str) -> list[str]:
    found = re.search(before + r"\[([\w, ]*)\]", text)
    return re.findall(r"\w+", found[1]) if found else []
