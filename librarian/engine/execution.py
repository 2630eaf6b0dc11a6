"""Runs one step and its checks in a transaction, and returns the result."""

import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from librarian.digest import digest
from librarian.engine import graph
from librarian.engine.context import Context
from librarian.engine.per_file import replace_changed_files
from librarian.engine.step import Check, Step
from librarian.model.reply import Row, plain
from librarian.store.database import Database, quoted

_EXAMPLES = 5  # Of a check's bad rows, and of a map's first.


@dataclass(frozen=True)
class Result:
    version: str
    rows: int
    columns: dict[str, str]
    failed_checks: dict[str, Row]  # Each with the `count` of bad rows, and `examples`.
    seconds: float | None = None  # None if the step was up to date.
    work: Counter[str] = field(default_factory=Counter)
    preview: list[Row] = field(default_factory=list)  # A map's first rows, in a build for Dagster.


def execute(step: Step, context: Context, stored: str | None, inputs: Mapping[str, str]) -> Result:
    """`stored` is the version that it had. What is not a table has no content to take one from, and gets none."""
    db, started = context.db, time.perf_counter()
    db.begin()
    try:
        items, checks = 0, graph.checks_of(step.name)
        if step.function:
            items = step.function(context) or 0
        elif step.is_view:
            db.replace_with_view(step.name, step.sql)
            items, checks = _count_view(db, step.name, checks)
        elif step.per_file:
            replace_changed_files(db, step, inputs)
        else:
            db.replace_with_query(step.name, step.sql)
        columns = db.columns(step.name) if step.has_table else {}
        version = ""
        if step.has_table and not step.is_view:
            content, items = db.version(step.name)
            version = digest(columns, content)
        failed = {check.name: bad for check in checks if (bad := _bad_rows(db, check))}
        db.commit(is_unchanged=version == stored)
    except BaseException:
        db.rollback()
        raise
    return Result(version, items, columns, failed, time.perf_counter() - started)


def first_rows(db: Database, name: str, order: str) -> list[Row]:
    """Of a map."""
    order = order or "subject"
    query = f"SELECT * EXCLUDE (evidence, confidence, defeaters) FROM {quoted(name)} ORDER BY {order}, subject LIMIT $n"
    return db.rows(query, n=_EXAMPLES)


def _count_view(db: Database, name: str, checks: list[Check]) -> tuple[int, list[Check]]:
    """Its number of rows and the checks that it fails, from one run of its query."""
    view = quoted(name)
    once = f"WITH {view} AS MATERIALIZED (FROM {view})" if checks else ""
    counts = (f"(SELECT count(*) FROM (\n{query}\n))" for query in (f"FROM {view}", *(check.sql for check in checks)))
    [(rows, *bad)] = db.tuples(f"{once} SELECT {', '.join(counts)}")
    return rows, [check for check, count in zip(checks, bad, strict=True) if count]


def _bad_rows(db: Database, check: Check) -> Row | None:
    if not (count := db.value(f"SELECT count(*) FROM (\n{check.sql}\n)")):
        return None
    return {"count": count, "examples": plain(db.rows(f"FROM (\n{check.sql}\n) ORDER BY ALL LIMIT $n", n=_EXAMPLES))}
