"""A content-addressed cache, shared by a repository's worktrees. Losing it costs only time."""

import json
import pickle
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from librarian.batches import batches
from librarian.shipped import sql

VERSIONS_KEPT = 4  # For each slot: enough for a few branches or worktrees, and a bound on the cache's size.
IN_MEMORY = Path(":memory:")  # To SQLite, this is no file.
_BUSY_SECONDS = 120
_BATCH = 500
_WORTH_COMPRESSING = 600  # Bytes. Setting zlib up costs more than the rest of storing a commit.
_OUTSIDE_FAULTS = frozenset(
    {sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL, sqlite3.SQLITE_INTERRUPT}
    | {sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN}
)


def pack(value: object, compress: bool = True) -> bytes:
    data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    is_worth = compress and len(data) >= _WORTH_COMPRESSING and not hasattr(value, "is_compressed")
    return zlib.compress(data, 1) if is_worth else data


def unpack(data: bytes) -> Any:
    return pickle.loads(data if data.startswith(pickle.PROTO) else zlib.decompress(data))


def _checksum(key: str, value: bytes) -> int:
    """SQLite has none. It covers the key too, as a damaged index could lead to another key's value."""
    return zlib.crc32(value, zlib.crc32(key.encode()))


def copy_cache(source: Path, target: Path) -> None:
    """Safe while a build writes the source. If it fails, the target merely starts empty."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with suppress(sqlite3.Error), closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        old.backup(new)


class Cache:
    """A key covers all that its value depends on. A slot, such as a path, says which older values it displaces.

    A damaged value counts as missing, and a damaged file is replaced with an empty one.
    """

    def __init__(self, path: Path, is_shared: bool = False) -> None:
        self.path = path
        self._journal = "DELETE" if is_shared else "WAL"  # WAL needs memory that machines cannot share.
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            self._connection = self._connect()
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if _is_sound(error):
                raise
            self._replace()

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.path, timeout=_BUSY_SECONDS, check_same_thread=False)
        connection.execute(f"PRAGMA journal_mode = {self._journal}")
        connection.executescript(sql("schema/_cache"))
        return connection

    def missing(self, namespace: str, keys: Iterable[str]) -> set[str]:
        wanted = set(keys)
        query = "SELECT key FROM cache WHERE namespace = ? AND key IN (SELECT value FROM json_each(?))"
        return wanted - {key for (key,) in self._select(query, namespace, sorted(wanted))}

    def get(self, namespace: str, key: str) -> Any | None:
        return next((value for _, value in self.get_many(namespace, [key])), None)

    def get_many(self, namespace: str, keys: Sequence[str]) -> Iterator[tuple[str, Any]]:
        """The keys that are there, with their values, in no particular order."""
        rows = self._select(sql("queries/store/cached_values"), namespace, keys)
        return ((key, unpack(value)) for key, value, stored in rows if stored == _checksum(key, value or b""))

    def put(self, namespace: str, entries: Iterable[tuple[str, str, bytes]]) -> None:
        """Stores (slot, key, packed value) entries."""
        rows = [(namespace, slot, key, value, _checksum(key, value)) for slot, key, value in entries]
        with self._mending(), self._connection:
            self._connection.executemany("INSERT OR REPLACE INTO cache VALUES (?, ?, ?, ?, ?)", rows)
            self._connection.executemany(
                sql("queries/store/displace_cached"),
                [(namespace, slot, VERSIONS_KEPT) for _, slot, key, *_ in rows if slot != key],
            )

    def clear(self) -> None:
        with self._mending(), self._connection:
            self._connection.execute("DELETE FROM cache")

    def close(self) -> None:
        self._connection.close()

    def _select(self, query: str, namespace: str, keys: Sequence[str]) -> Iterator[Any]:
        for batch in batches(list(keys), _BATCH):
            with self._mending():
                yield from self._connection.execute(query, (namespace, json.dumps(batch))).fetchall()

    @contextmanager
    def _mending(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if _is_sound(error):
                raise
            self.close()
            self._replace()

    def _replace(self) -> None:
        for file in self.path.parent.glob(f"{self.path.name}*"):
            file.unlink(missing_ok=True)
        self._connection = self._connect()


def _is_sound(error: Exception) -> bool:
    """Whether the fault is outside the file: it is busy, or the disk is full, failing or read-only."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _OUTSIDE_FAULTS
