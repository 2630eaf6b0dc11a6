"""The ledger: data that cannot be rebuilt, such as notes. It is append-only, except when a user removes a note."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from librarian.digest import digest
from librarian.errors import LibrarianError
from librarian.shipped import SQL, sql
from librarian.store.free_text import masked
from librarian.store.home import Repository, refuse_newer

LONGEST_CORRECTION = 4_000  # Characters, as for a note.

_BUSY_SECONDS = 60
BULK = "bulk"  # The kind of an entry too large to list. Another entry holds its id.
CHECK, EXCHANGE = "check", "llm_exchange"
NOTE, NOTE_REMOVAL = "note", "note_removal"  # A removal's subject is the id of the note.
DIALOGUE = ANSWER, RATING, CORRECTION = "answer", "rating", "correction"  # These are a source of their own.
LIBRARY_ID, LIBRARY_PROPOSAL = "library_id", "library_proposal"
# No table but those of the dialogue depends on these, so a new one leaves the index current.
UNINDEXED = (CHECK, LIBRARY_ID, LIBRARY_PROPOSAL, *DIALOGUE, BULK, EXCHANGE, "evaluation", "rerank")


@dataclass(frozen=True)
class Entry:
    number: int
    id: str
    kind: str
    subject: str
    stored: dict[str, Any]  # Not for showing.
    recorded_at: datetime

    @classmethod
    def new(cls, kind: str, subject: str, body: dict[str, Any], at: datetime | None = None) -> "Entry":
        """It gets its number when it is added."""
        return cls(0, entry_id(kind, subject, body), kind, subject, body, at or datetime.now(UTC))

    @cached_property
    def body(self) -> dict[str, Any]:
        """With secrets masked."""
        return masked(self.stored)


def entry_id(kind: str, subject: str, body: dict[str, Any]) -> str:
    return digest(kind, subject, json.dumps(body, sort_keys=True))


class Ledger:
    def __init__(self, repository: Repository) -> None:
        self.path = repository.family_folder / "ledger.sqlite"

    def record(self, kind: str, subject: str, body: dict[str, Any]) -> str:
        """Returns the entry's id, which follows from its content: recording the same thing twice changes nothing."""
        self.change(add=[entry := Entry.new(kind, subject, body)])
        return entry.id

    def change(
        self,
        add: Iterable[Entry] = (),
        delete: Iterable[str] = (),
        rewrite: Mapping[str, dict[str, Any]] | None = None,
    ) -> None:
        """All or nothing. `delete` holds ids, and `rewrite` new bodies by id. What they take out is overwritten."""
        rows = [
            (e.id, e.kind, e.subject, json.dumps(e.stored, sort_keys=True), e.recorded_at.astimezone(UTC).isoformat())
            for e in add
        ]
        bodies = [(json.dumps(body, sort_keys=True), each) for each, body in (rewrite or {}).items()]
        with self._open() as connection:
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("BEGIN IMMEDIATE")
            connection.executemany("INSERT OR IGNORE INTO entries VALUES (NULL, ?, ?, ?, ?, ?)", rows)
            connection.executemany("DELETE FROM entries WHERE id = ?", [(each,) for each in delete])
            connection.executemany("UPDATE entries SET body = ? WHERE id = ?", bodies)
            connection.execute("COMMIT")

    def compact(self) -> None:
        """Writes the file anew. SQLite leaves stale copies of rows behind when it splits a page."""
        with self._open() as connection:
            connection.execute("VACUUM")

    def take_in(self, other: "Ledger") -> None:
        """Adds the other's entries, and numbers all anew by time, since the latest of a kind is the one that stands."""
        other.counts()  # Migrates it, or refuses it.
        with self._open() as connection:
            connection.execute("ATTACH ? AS other", (str(other.path),))
            connection.executescript(sql("queries/store/merge_ledgers"))

    def counts(self) -> dict[str, int]:
        """Of its entries, by kind."""
        return dict(self._rows("SELECT kind, count(*) FROM entries WHERE kind <> ? GROUP BY kind", BULK))

    def body(self, entry_id: str) -> dict[str, Any]:
        if not (found := self._rows("SELECT body FROM entries WHERE id = ?", entry_id)):
            raise KeyError(entry_id)
        return masked(json.loads(found[0][0]))

    def find(self, entry_id: str) -> Entry | None:
        return next(iter(self._entries("SELECT * FROM entries WHERE id = ? AND kind <> ?", entry_id, BULK)), None)

    def entries(self, kind: str | None = None, subject: str | None = None) -> list[Entry]:
        return self._entries(sql("queries/store/ledger_entries"), kind, subject, BULK)

    def dialogue(self, last_number: int) -> list[Entry]:
        query = "SELECT * FROM entries WHERE number <= ? AND kind IN (?, ?, ?) ORDER BY number"
        return self._entries(query, last_number, *DIALOGUE)

    def _entries(self, query: str, *values: object) -> list[Entry]:
        rows = self._rows(query, *values)
        return [
            Entry(n, i, kind, on, json.loads(body), datetime.fromisoformat(at)) for n, i, kind, on, body, at in rows
        ]

    def last_number(self) -> int:
        """Of the entries that an index depends on."""
        return self._number(sql("queries/store/last_indexed_entry"), json.dumps(UNINDEXED), CORRECTION, NOTE)

    def last_of_dialogue(self) -> int:
        return self._number("SELECT coalesce(max(number), 0) FROM entries WHERE kind IN (?, ?, ?)", *DIALOGUE)

    def _number(self, query: str, *values: object) -> int:
        return next((number for (number,) in self._rows(query, *values)), 0)

    def _rows(self, query: str, *values: object) -> list[Any]:
        """Reading never creates the file."""
        if not self.path.exists():
            return []
        with self._open() as connection:
            return connection.execute(query, values).fetchall()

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
