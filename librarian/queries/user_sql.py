"""Runs a user's SELECT in a child process, since DuckDB's own limits do not stop every query."""

import json
import subprocess
import sys

from librarian.errors import BadInput
from librarian.model.confidence import absent
from librarian.model.reply import Reply, Row
from librarian.queries.reading import Reading


def run_sql(reading: Reading, query: str, limit: int) -> Reply:
    if not query.strip():
        raise BadInput('The query is empty. To list the tables: librarian sql "SHOW TABLES"')
    limits = reading.repository.home.settings.limits
    request = {
        "database": str(reading.snapshot.database_file),
        "query": query,
        "limit": limit,
        "megabytes": limits.sql_memory_mb,
        "seconds": limits.sql_seconds,
    }
    # -P keeps the current folder, which is the user's repository, off the child's import path.
    child = [sys.executable, "-P", "-m", "librarian.queries.user_sql_child"]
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
    return reading.reply(
        answer["rows"],
        step="files",
        total=answer["total"],
        confidence=absent("It depends on the query. Rows of maps carry their own."),
        extra={"columns": answer["columns"]},
    )
