"""The child process of `librarian sql`: one request on standard input, one answer on standard output."""

import json
import os
import resource
import signal
import sys
from collections.abc import Callable
from typing import Any

import duckdb

from librarian.features.tables.tables_read import needs_of
from librarian.model.reply import plain
from librarian.store.database import CONFIG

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


def answer(database: str, query: str, limit: int, megabytes: int, seconds: int) -> dict[str, Any]:
    return select(database, query, limit, confine(megabytes, seconds))


def confine(megabytes: int, seconds: int) -> dict[str, Any]:
    """Limits this process, and returns the settings that keep DuckDB within that."""
    signal.alarm(seconds + 1)  # Ends this process even if its parent has been killed.
    resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))
    return CONFIG | {"threads": _THREADS, "memory_limit": f"{megabytes // 2}MB", "temp_directory": ""}


def select(database: str, query: str, limit: int, config: dict[str, Any]) -> dict[str, Any]:
    connection = duckdb.connect(database, read_only=True, config=config)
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
