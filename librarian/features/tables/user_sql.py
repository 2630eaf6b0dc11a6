"""Runs a user's SELECT in a child process, since DuckDB's own limits do not stop every query."""

import json
import subprocess
import sys

from librarian.errors import BadInput
from librarian.features.tables.export import table_gaps
from librarian.model.confidence import absent
from librarian.model.reply import Reply, Row
from librarian.repositories.reading import Reading
from librarian.store.home import Home

CONFIDENCE = absent("It depends on the query. Rows of maps carry their own.")


def run_sql(reading: Reading, query: str, limit: int) -> Reply:
    manifest = reading.snapshot.manifest
    request = {"folder": str(reading.snapshot.folder), "parts": manifest.parts, "tables": manifest.tables}
    answer = ask_child(reading.repository.home, "librarian.features.tables.user_sql_child", query, limit, request)
    columns, gaps = {"columns": answer["columns"]}, table_gaps(reading, answer["tables"])
    return reading.reply(
        answer["rows"], step="files", total=answer["total"], confidence=CONFIDENCE, gaps=gaps, extra=columns
    )


def ask_child(home: Home, module: str, query: str, limit: int, request: Row) -> Row:
    if not query.strip():
        raise BadInput('The query is empty. To list the tables: librarian sql "SHOW TABLES"')
    limits = home.settings.limits
    request = request | {
        "query": query,
        "limit": limit,
        "megabytes": limits.sql_memory_mb,
        "seconds": limits.sql_seconds,
    }
    # -P keeps the current folder, which is the user's repository, off the child's import path.
    child = [sys.executable, "-P", "-m", module]
    try:
        done = subprocess.run(
            child, input=json.dumps(request).encode(), capture_output=True, timeout=limits.sql_seconds
        )
    except subprocess.TimeoutExpired:
        raise BadInput(
            f"The query was stopped after {limits.sql_seconds} s. Narrow it, or raise limits.sql_seconds"
        ) from None
    answer: Row = json.loads(done.stdout) if done.returncode == 0 else {"error": None}
    if "error" in answer:
        too_large = f"The query needs over {limits.sql_memory_mb:,} MB. Narrow it, or raise limits.sql_memory_mb"
        raise BadInput(answer["error"] or too_large)
    return answer
