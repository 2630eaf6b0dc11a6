"""The child process of `sql --all`: copies the tables that the query reads into a scratch database, and runs it.

Attaching every snapshot would take an open file and 5 MB each, and far more while a query runs. The user's query
only runs on a connection with external access disabled.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import duckdb

from librarian.features.across.repository_set import UNREADABLE, gap_for, usable_snapshot
from librarian.features.tables import user_sql_child as child
from librarian.features.tables.tables_read import Needs, needs_of
from librarian.model.gap import Gap
from librarian.shipped import sql
from librarian.store import registry
from librarian.store.database import attach, literal, look_in, quoted
from librarian.store.home import Home, Repository
from librarian.store.snapshots import Snapshot

DEPENDENCIES = "repo_dependencies"
_DEPENDENCIES_SQL = f"queries/across/{DEPENDENCIES}"
_DEPENDENCIES_READS = {
    "files": ("path", "role"),
    "manifests": ("path", "ecosystem", "key", "name_line", "version", "is_package", "is_private"),
    "declared_dependencies": (
        "manifest", "line", "ecosystem", "key", "name", "scope", "range", "locked", "local_package"
    ),
}  # fmt: skip

Shapes = dict[str, dict[str, str]]  # Each table's columns, with their types.


def answer(
    home: str, names: list[str], scratch: str, query: str, limit: int, megabytes: int, seconds: int
) -> dict[str, Any]:
    config = child.confine(megabytes, seconds)
    known, left_out = registry.registered(Home(Path(home))), dict[str, Gap]()
    repositories = [known[name] for name in names if name in known]
    with closing(duckdb.connect(config=config)) as empty:
        child.seal(empty)
        statement = child.only_select(empty, query)
        needs = needs_of(empty, statement.query)
        for table, columns in _DEPENDENCIES_READS.items() if DEPENDENCIES in needs.tables else ():
            needs.add(table, columns)
        shapes = _rehearse(empty, statement, needs, repositories, left_out)
    found: dict[str, Any] = {"columns": [], "rows": [], "total": 0}
    if shapes is not None:
        file = Path(scratch) / "repositories.duckdb"
        with closing(duckdb.connect(config=config | {"temp_directory": scratch})) as connection:
            _gather(connection, file, shapes, needs, repositories, left_out)
        found = child.select(duckdb.connect(file, read_only=True, config=config), query, limit)
    return found | {"tables": sorted(needs.tables), "left_out": {name: asdict(gap) for name, gap in left_out.items()}}


@contextmanager
def _excusing(repository: Repository, left_out: dict[str, Gap]) -> Iterator[None]:
    try:
        yield
    except (duckdb.OutOfMemoryException, duckdb.FatalException, duckdb.TransactionException):
        raise  # These are about the scratch database.
    except UNREADABLE as error:
        left_out[repository.name] = gap_for(error)


def _rehearse(
    empty: duckdb.DuckDBPyConnection,
    statement: duckdb.Statement,
    needs: Needs,
    repositories: Sequence[Repository],
    left_out: dict[str, Gap],
) -> Shapes | None:
    """Binds the query to empty tables, so that a mistake shows before anything is copied. None if no index opens."""
    if (shapes := _shapes(repositories, None if needs.reads_catalog else needs.tables, left_out)) is None:
        return None
    empty.execute(sql("schema/_types"))
    _create(empty, shapes, needs.reads_catalog or DEPENDENCIES in needs.tables)
    try:
        empty.sql(statement.query)
    except duckdb.CatalogException:  # With every table there, the error names the nearest.
        _create(empty, _shapes(repositories, None, left_out) or shapes, True)
        empty.sql(statement.query)
    return shapes


def _shapes(
    repositories: Sequence[Repository], wanted: Container[str] | None, left_out: dict[str, Gap]
) -> Shapes | None:
    """Indexes of one version all have the same."""
    for repository in repositories:
        with _excusing(repository, left_out), usable_snapshot(repository) as snapshot:
            tables = [table for table in snapshot.db.tables() if wanted is None or table in wanted]
            return {table: {"repo": "VARCHAR"} | snapshot.db.columns(table) for table in tables}
    return None


def _create(connection: duckdb.DuckDBPyConnection, shapes: Shapes, with_dependencies: bool) -> None:
    for table, columns in shapes.items():
        declared = ", ".join(f"{quoted(name)} {kind}" for name, kind in columns.items())
        connection.execute(f"CREATE TABLE IF NOT EXISTS {quoted(table)} ({declared})")
    if with_dependencies:
        connection.execute(f"CREATE OR REPLACE VIEW {DEPENDENCIES} AS {sql(_DEPENDENCIES_SQL)}")


def _gather(
    connection: duckdb.DuckDBPyConnection,
    file: Path,
    shapes: Shapes,
    needs: Needs,
    repositories: Sequence[Repository],
    left_out: dict[str, Gap],
) -> None:
    copied = {
        table: {name: kind for name, kind in columns.items() if name == "repo" or needs.has(table, name)}
        for table, columns in shapes.items()
        if table in needs.tables
    }
    connection.execute("SET enable_progress_bar = false")
    connection.execute(f"ATTACH {literal(str(file))} AS scratch (RECOVERY_MODE no_wal_writes); USE scratch")
    connection.execute(sql("schema/_types"))
    for table in sorted(shapes.keys() - copied.keys()):
        _create_unread(connection, table, shapes[table])
    _create(connection, copied, needs.reads_catalog or DEPENDENCIES in needs.tables)
    for repository in repositories if copied else ():
        with _excusing(repository, left_out), usable_snapshot(repository) as snapshot:
            _copy(connection, repository.name, snapshot, copied)
    connection.execute("CHECKPOINT scratch")


def _create_unread(connection: duckdb.DuckDBPyConnection, table: str, columns: Mapping[str, str]) -> None:
    """It can be listed and described. Reading it is an error, as no rows would be a wrong answer."""
    selected = ", ".join(f"NULL::{kind} AS {quoted(name)}" for name, kind in columns.items())
    refusal = literal(f"With --all, a table's name must be written out in the query, and {table} is not")
    connection.execute(f"CREATE VIEW {quoted(table)} AS SELECT {selected} WHERE error({refusal})")


def _copy(connection: duckdb.DuckDBPyConnection, name: str, snapshot: Snapshot, copied: Shapes) -> None:
    """All of a repository's tables or none."""
    parts = snapshot.manifest.parts
    try:
        attach(connection, snapshot.folder, parts)
        look_in(connection, parts)
        connection.begin()
        for table, columns in copied.items():
            selected = ", ".join(["$repo", *map(quoted, list(columns)[1:])])
            statement = f"INSERT INTO scratch.main.{quoted(table)} SELECT {selected} FROM {quoted(table)}"
            connection.execute(statement, {"repo": name})
        connection.commit()
    except duckdb.Error:
        with suppress(duckdb.TransactionException):
            connection.rollback()
        raise
    finally:
        connection.execute("USE scratch;" + "".join(f"DETACH DATABASE IF EXISTS {quoted(part)};" for part in parts))


if __name__ == "__main__":
    child.serve(answer)
