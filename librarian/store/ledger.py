"""The ledger: what cannot be rebuilt. Entries are only ever added."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from librarian.digest import digest
from librarian.errors import LibrarianError
from librarian.shipped import SQL
from librarian.store.home import Repository, refuse_newer

_BUSY_SECONDS = 60
BULK = "bulk"  # The kind of an entry too large to list. Another entry holds its id.
CHECK = "check"
DIALOGUE = ANSWER, RATING, CORRECTION = "answer", "rating", "correction"  # These are a source of their own.
LIBRARY_ID, LIBRARY_PROPOSAL = "library_id", "library_proposal"
# No table but those of the dialogue depends on these, so a new one leaves the index current.
UNINDEXED = (CHECK, LIBRARY_ID, LIBRARY_PROPOSAL, *DIALOGUE, BULK, "llm_exchange", "evaluation", "rerank")


@dataclass(frozen=True)
class Entry:
    number: int
    id: str
    kind: str
    subject: str
    body: dict[str, Any]
    recorded_at: datetime


class Ledger:
    def __init__(self, repository: Repository) -> None:
        self.path = repository.family_folder / "ledger.sqlite"

    def record(self, kind: str, subject: str, body: dict[str, Any]) -> str:
        """Returns the entry's id, which follows from its content: recording the same thing twice changes nothing."""
        text = json.dumps(body, sort_keys=True)
        entry_id = digest(kind, subject, text)
        with self._open() as connection:
            connection.execute(
                "INSERT OR IGNORE INTO entries (id, kind, subject, body, recorded_at) VALUES (?, ?, ?, ?, ?)",
                (entry_id, kind, subject, text, datetime.now(UTC).isoformat()),
            )
        return entry_id

    def body(self, entry_id: str) -> dict[str, Any]:
        with self._open() as connection:
            found = connection.execute("SELECT body FROM entries WHERE id = ?", (entry_id,)).fetchone()
        if not found:
            raise KeyError(entry_id)
        return dict(json.loads(found[0]))

    def find(self, entry_id: str) -> Entry | None:
        return next(iter(self._entries("id = ?", entry_id)), None)

    def entries(self, after: int = 0, kind: str | None = None, subject: str | None = None) -> list[Entry]:
        wanted = "number > ? AND kind = coalesce(?, kind) AND subject = coalesce(?, subject)"
        return self._entries(wanted, after, kind, subject)

    def dialogue(self, last_number: int) -> list[Entry]:
        return self._entries("number <= ? AND kind IN (?, ?, ?)", last_number, *DIALOGUE)

    def _entries(self, condition: str, *values: object) -> list[Entry]:
        if not self.path.exists():
            return []
        with self._open() as connection:
            rows = connection.execute(
                "SELECT number, id, kind, subject, body, recorded_at FROM entries"
                f" WHERE {condition} AND kind <> ? ORDER BY number",
                (*values, BULK),
            ).fetchall()
        return [
            Entry(n, i, kind, on, json.loads(body), datetime.fromisoformat(at)) for n, i, kind, on, body, at in rows
        ]

    def last_number(self) -> int:
        """Of the entries that an index depends on."""
        return self._last("kind NOT IN", UNINDEXED)

    def last_of_dialogue(self) -> int:
        return self._last("kind IN", DIALOGUE)

    def _last(self, condition: str, kinds: tuple[str, ...]) -> int:
        if not self.path.exists():
            return 0
        with self._open() as connection:
            query = f"SELECT coalesce(max(number), 0) FROM entries WHERE {condition} (SELECT value FROM json_each(?))"
            return int(connection.execute(query, (json.dumps(kinds),)).fetchone()[0])

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self.path, timeout=_BUSY_SECONDS, isolation_level=None)) as connection:
                _migrate(connection, self.path)
                yield connection
        except sqlite3.DatabaseError as error:
            raise LibrarianError(f"The ledger {self.path} cannot be used, and is left as it is: {error}") from error


def _migrate(connection: sqlite3.Connection, path: Path) -> None:
    """`user_version` counts the files of sql/migrations that have been applied."""
    migrations = sorted((SQL / "migrations").glob("*.sql"))
    if _version(connection) == len(migrations):
        return
    refuse_newer(path, _version(connection), len(migrations))
    connection.execute("BEGIN IMMEDIATE")
    # Read again under the write lock, as another process may have been first.
    for migration in migrations[_version(connection) :]:
        for statement in migration.read_text(encoding="utf-8").split(";\n"):
            connection.execute(statement)
    connection.execute(f"PRAGMA user_version = {len(migrations)}")
    connection.execute("COMMIT")


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])
