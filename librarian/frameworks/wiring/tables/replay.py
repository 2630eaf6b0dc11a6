"""Replays schemas and migrations in order, and joins the tables that are left to the models."""

import re
from collections import defaultdict
from collections.abc import Iterable

from librarian.frameworks.wiring.tables import MIGRATION
from librarian.frameworks.wiring.tables.table import Change, Table, Use
from librarian.model.entity import entity_id

MOST_NAMESAKES = 20
_NUMBERED = re.compile(r"(?i)(?:^|/)v?\d[^/]*(?:/(?:up|migration))?\.sql$")
_VERSION = re.compile(r"(?i)[vm]?(\d{1,30}(?:[._-]\d{1,30})*)")
_MIGRATES = re.compile(r"(?i)migrat|upgrade")


def is_migration(path: str) -> bool:
    return bool(MIGRATION.search(path) or _NUMBERED.search(path))


def is_step(path: str) -> bool:
    """A numbered migration, whose models are those of its own time. An application can be called `changelog` too."""
    return bool(MIGRATION.search(path) and re.search(r"(?i)/(?:versions/|(?:v|m|version)?\d)", path))


def replayed(models: list[Table], changes: Iterable[Change]) -> list[Table]:
    """Each folder of migrations and each schema file is a history of its own, as it may be for another database."""
    histories: dict[tuple[bool, bool, str], list[Change]] = defaultdict(list)
    for change in changes:
        histories[not change.is_final, _is_in_migration(change), _history(change)].append(change)
    stored: dict[str, Table] = {}
    dumped = {_application(folder) for is_open, _, folder in histories if not is_open}
    strays: list[tuple[Change, bool]] = []
    final: set[str] = set()
    for (is_open, _, folder), own in sorted(histories.items()):
        tables, others = _replay(own)
        # One that makes known tables again is no sequel to the history that has them.
        is_sequel = stored.keys().isdisjoint(one.table.lower() for one in own if one.verb == "create")
        strays += [(one, is_sequel and bool(_MIGRATES.search(one.path))) for one in others]
        is_superseded = is_open and _is_in_migration(own[0]) and _application(folder) in dumped
        for key, table in tables.items():
            if key in stored:
                _note(stored[key], table)
            elif not is_superseded:
                stored[key] = table
        final |= set() if is_open else set(tables)
    by_name: dict[str, list[Table]] = defaultdict(list)
    for model in models:
        by_name[model.name.lower()].append(model)
    for change, is_sequel in strays:
        key = change.table.lower()
        if is_sequel and key in stored and key not in final:
            _apply(change, stored)
        elif change.verb == "alter":
            for table in [stored[key]] if key in stored else by_name.get(key, [])[:MOST_NAMESAKES]:
                _mention(change, table)
    return _joined(models, stored)


def _replay(history: list[Change]) -> tuple[dict[str, Table], list[Change]]:
    """The tables that are left, and the changes to those that it never made."""
    tables: dict[str, Table] = {}
    made_by: dict[str, str | None] = {}
    strays = []
    for change in sorted(history, key=_order):
        key = change.table.lower()
        if change.verb == "create":
            made_by[key] = change.owner
        # Code that clears a database is no part of its history.
        is_history = change.owner == made_by.get(key) or _MIGRATES.search(f"{change.path} {change.owner}")
        if key not in made_by:
            strays.append(change)
        elif change.verb != "drop" or is_history or _is_in_migration(change):
            made_by.setdefault(change.new_name.lower(), change.owner)
            _apply(change, tables)
    return tables, [one for one in strays if one.table.lower() not in made_by]


def _joined(models: list[Table], stored: dict[str, Table]) -> list[Table]:
    """A model that declares its columns is the authority on them. For any other, the schema says what exists."""
    with_schema = {one.framework for one in models if one.name.lower() in stored}
    kept = []
    for model in models:
        if table := stored.get(model.name.lower()):
            model.columns = model.columns or table.columns
            _note(model, table)
        if table or model.columns or model.framework not in with_schema:
            kept.append(model)
    names = {one.name.lower() for one in models}
    return kept + [table for key, table in stored.items() if key not in names]


def _is_in_migration(change: Change) -> bool:
    return bool(change.turn) or is_migration(change.path)


def _history(change: Change) -> str:
    """The folder of a migration, without any that is named for its version."""
    folder = re.sub(r"(?i)(?:^|/)v?\d[^/]*$", "", change.path.rpartition("/")[0])
    return folder if _is_in_migration(change) else change.path


def _application(history: str) -> str:
    return f"/{history}/".partition("/db/")[0]


def _order(change: Change) -> tuple[int, list[tuple[list[int], str]], int]:
    parts = []
    for part in change.path.split("/"):
        version = _VERSION.match(part)
        numbers = [*map(int, re.findall(r"\d+", version[1]))] if version else []
        parts.append((numbers, re.sub(r"\d+", lambda digits: digits[0].zfill(20), part)))
    return change.turn, parts, change.line


def _apply(change: Change, tables: dict[str, Table]) -> None:
    key = change.table.lower()
    if change.verb == "create":
        end = max([change.line, *(one.line for one in change.columns)])
        old, tables[key] = tables.get(key), Table(change.table, change.framework, change.path, change.line, end)
        if old:
            _note(tables[key], old)
    if not (table := tables.get(key)):
        return
    if change.verb == "drop":
        del tables[key]
        return
    columns = table.columns
    for one in change.columns:
        columns.setdefault(one.name, one)
    for name in change.dropped:
        columns.pop(name, None)
    if change.renamed:
        path, line = change.path, change.line
        news = (
            one._replace(name=new, field=new, path=path, line=line) if (new := change.renamed.get(one.name)) else one
            for one in columns.values()
        )
        columns = table.columns = {one.name: one for one in news}
    for name in columns.keys() & set(change.primary_key):
        columns[name] = columns[name]._replace(is_primary=True)
    for name in columns.keys() & change.foreign_keys.keys():
        columns[name] = columns[name]._replace(references=change.foreign_keys[name])
    _mention(change, table)
    if change.new_name:
        table.name = change.new_name
        tables[change.new_name.lower()] = tables.pop(key)
        for other in tables.values():
            moved = (one for one in other.columns.values() if one.references == change.table)
            other.columns |= {one.name: one._replace(references=change.new_name) for one in moved}


def _mention(change: Change, table: Table) -> None:
    places = table.migrations if _is_in_migration(change) or "migrat" in change.path.lower() else table.schemas
    # A builder makes a change for each line of its block.
    is_first = change.path not in places or change.framework == "sql"
    places.setdefault(change.path, change.line)
    if change.path == table.path and change.columns and change.framework != "sql":
        table.end_line = max(table.end_line, change.columns[-1].line)
    source = entity_id(change.path, change.owner)
    named = [("", change.line)] * is_first + [(one.name, one.line) for one in change.columns]
    named += [(name, change.line) for name in change.renamed.values()]
    rule = "sql" if change.framework == "sql" else "query"
    table.uses |= {Use(change.path, line, source, name, "migrate", rule) for name, line in named}


def _note(table: Table, other: Table) -> None:
    table.schemas |= other.schemas
    table.migrations |= other.migrations
    table.uses |= other.uses
