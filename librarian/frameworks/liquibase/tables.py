"""Liquibase's changelogs in XML."""

import re
from collections.abc import Iterator

from librarian.frameworks.wiring.tables.code import Code
from librarian.frameworks.wiring.tables.table import Change, Column, column
from librarian.sources.documents import Lines

_TAG = re.compile(r"<!--[\s\S]*?(?:-->|\Z)|<rollback>[\s\S]*?(?:</rollback>|\Z)|<(\w+)\b([^<>]*)")
_ATTRIBUTE = re.compile(r"""\b(\w+)\s*=\s*["']([^"']*)["']""")
_VERBS = {"createTable": "create", "dropTable": "drop"}
_ALTERS = ("addColumn", "dropColumn", "renameColumn", "renameTable", "addPrimaryKey", "addForeignKeyConstraint")


def changes(code: Code) -> Iterator[Change]:
    paths = code.files((".xml",), "<databaseChangeLog")
    for path, text in code.project.texts(paths).items() if paths else ():
        yield from in_changelog(path, text)


def in_changelog(path: str, text: str) -> Iterator[Change]:
    lines = Lines(text)
    change: Change | None = None
    last = ""  # The element that the columns which follow belong to.
    own: Column | None = None
    for tag in _TAG.finditer(text):
        name, given, line = tag[1], dict(_ATTRIBUTE.findall(tag[2] or "")), lines.at(tag.start())
        if name == "column" and change and last in ("createTable", "addColumn", "dropColumn") and "name" in given:
            own = column(given["name"], path, line)
            yield change._replace(dropped=[own.name]) if last == "dropColumn" else change._replace(columns=[own])
        elif name == "constraints" and change and own:
            target = given.get("referencedTableName") or given.get("references", "").partition("(")[0]
            keys = [own.name] if given.get("primaryKey") == "true" else []
            yield change._replace(primary_key=keys, foreign_keys={own.name: target} if target else {})
        elif name and name != "column":
            table = given.get("tableName") or given.get("baseTableName") or given.get("oldTableName")
            last, own, change = name, None, Change("alter", table, "liquibase", path, line) if table else None
            if change and (name in _VERBS or name in _ALTERS):
                yield _with(change._replace(verb=_VERBS.get(name, "alter")), given)


def _with(change: Change, given: dict[str, str]) -> Change:
    def listed(key: str) -> list[str]:
        return re.findall(r"\w+", given.get(key, ""))

    return change._replace(
        dropped=listed("columnName"),
        renamed=dict(zip(listed("oldColumnName"), listed("newColumnName"), strict=False)),
        primary_key=listed("columnNames"),
        foreign_keys=dict.fromkeys(listed("baseColumnNames"), given.get("referencedTableName", "")),
        new_name=given.get("newTableName", ""),
    )
