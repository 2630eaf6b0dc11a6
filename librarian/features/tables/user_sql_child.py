"""The child process of `librarian sql`: one request on standard input, one answer on standard output."""

import json
import os
import resource
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb

from librarian.features.tables.tables_read import needs_of
from librarian.model.reply import Row, plain
from librarian.store.database import CONFIG, attach, look_in, quoted

_THREADS = 2  # Each one's stack and heap count against the memory limit.
_ROWS_AT_ONCE = 10_000


def seal(connection: duckdb.DuckDBPyConnection) -> None:
    connection.execute("SET enable_progress_bar = false")
    connection.execute("SET enable_external_access = false; SET lock_configuration = true")


def only_select(connection: duckdb.DuckDBPyConnection, query: str) -> duckdb.Statement:
    statements = connection.extract_statements(query)
    if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
        raise ValueError("Give exactly one SELECT. The index is read-only")
    return statements[0]


def cause(error: Exception) -> str:
    return " ".join(str(error).partition("\n\nLINE")[0].split())[:400]


def open_for(
    query: str, folder: Path, parts: list[str], tables: dict[str, str], config: Row
) -> duckdb.DuckDBPyConnection:
    """A snapshot as one plain database. Its parts stay out of sight, as they hold rows that have been replaced."""
    if any(part in query.lower() for part in parts):
        raise ValueError("Name a table without its database")
    connection = duckdb.connect(config=config)
    attach(connection, folder, parts)
    look_in(connection, parts)
    needs = needs_of(connection, query)
    # Only a view can be listed. Without one, a table is found all the same, but a misspelling gets no suggestion.
    if needs.reads_catalog or not needs.tables.keys() <= set(tables):
        connection.execute("ATTACH ':memory:' AS librarian")
        look_in(connection, parts, before=["librarian.main"])
        connection.execute("".join(f"CREATE VIEW {quoted(t)} AS FROM {tables[t]}.{quoted(t)};" for t in tables))
    return connection


def answer(
    folder: str, parts: list[str], tables: dict[str, str], query: str, limit: int, megabytes: int, seconds: int
) -> dict[str, Any]:
    return select(open_for(query, Path(folder), parts, tables, confine(megabytes, seconds)), query, limit)


def confine(megabytes: int, seconds: int) -> dict[str, Any]:
    """Limits this process, and returns the settings that keep DuckDB within that."""
    signal.alarm(seconds + 1)  # Ends this process even if its parent has been killed.
    resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))
    return CONFIG | {"threads": _THREADS, "memory_limit": f"{megabytes // 2}MB", "temp_directory": ""}


def select(connection: duckdb.DuckDBPyConnection, query: str, limit: int) -> dict[str, Any]:
    seal(connection)
    statement = only_select(connection, query)
    tables = sorted(needs_of(connection, statement.query).tables)
    result = connection.execute(statement)
    columns: list[str] = []
    for name, *_ in result.description:
        while name in columns:
            name += "_"
        columns.append(name)
    rows = [dict(zip(columns, row, strict=True)) for row in result.fetchmany(limit)]
    total = len(rows) + sum(map(len, iter(lambda: result.fetchmany(_ROWS_AT_ONCE), [])))
    return {"columns": columns, "rows": plain(rows), "total": total, "tables": tables}


def serve(answering: Callable[..., dict[str, Any]]) -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # In case DuckDB loads NumPy, which reserves memory for each core.
    try:
        reply = answering(**json.load(sys.stdin))
    except (MemoryError, duckdb.OutOfMemoryException):
        reply = {"error": None}
    except Exception as error:  # Also Python's own, for values that it cannot represent.
        reply = {"error": cause(error)}
    json.dump(reply, sys.stdout)


if __name__ == "__main__":
    serve(answer)
