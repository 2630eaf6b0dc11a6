"""The working database: a checkout's tables while they are being built. Its one writer holds the checkout's lock.

It reads the last snapshot's parts, and writes one new part. That needs no write-ahead log: it is thrown away unless it
is published.
"""

import copy
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import duckdb

from librarian.digest import digest
from librarian.shipped import SQL, sql
from librarian.store.database import CONFIG, TEXT_FOLDER, Database, attach, literal, look_in, part_file, quoted
from librarian.store.places import NEW, TYPES, Place, Record, parts_in_use, parts_to_empty
from librarian.store.rows import Rows, Types, row_hash, selections

# DuckDB spills to disk beyond its limit, which by default is most of the machine's memory. Not all can be spilled, so
# the limit grows with the repository: 512 MB was too little for 15,000 files.
_LEAST_MEGABYTES, _FILES_A_MEGABYTE = 512, 10
_WHOLE_BEYOND = 1 / 8  # The share of a table's files that may change before the table is written whole again.


class WorkingDatabase(Database):
    def __init__(
        self, folder: Path, parts: Mapping[str, int], places: Mapping[str, Place], threads: int, files: int
    ) -> None:
        """`parts` are in the folder. Each is given with its number of rows, the newest first."""
        self.folder, self.parts, self.places = folder, dict(parts), dict(places)
        self._written: dict[str, Place] = {}  # In this connection's transaction.
        memory = f"{max(_LEAST_MEGABYTES, files // _FILES_A_MEGABYTE)}MB"
        limits = dict[str, Any](memory_limit=memory, threads=threads, temp_directory=str(folder / "spilled"))
        super().__init__(duckdb.connect(config=CONFIG | limits), self.places)
        try:
            attach(self.connection, folder, parts)
            file = literal(str(part_file(folder, NEW)))
            self.connection.execute(f"ATTACH {file} AS {NEW} (RECOVERY_MODE no_wal_writes); USE {NEW}")
            self.connection.execute(f"BEGIN; {sql('schema/_part')} {'' if places else sql('schema/_types')} COMMIT")
            self.places.setdefault(TYPES, Place(NEW))
            look_in(self.connection, [NEW, *parts])
        except BaseException:
            self.discard()
            raise

    def beside(self) -> "WorkingDatabase":
        """The same database, for another thread."""
        other = copy.copy(self)
        other.connection, other._written = self.connection.cursor(), {}
        look_in(other.connection, [NEW, *self.parts])
        return other

    @property
    def text_folder(self) -> Path:
        return self.folder / TEXT_FOLDER

    def tables(self) -> list[str]:
        return sorted(self.places.keys() - {TYPES})

    def begin(self) -> None:
        self.connection.begin()

    def commit(self, is_unchanged: bool = False) -> None:
        """A table whose rows are as they were stays in its part, so that nothing is written twice."""
        written, self._written = self._written, {}
        is_rewritten = any(place.view or (place.column and place.part == NEW) for place in written.values())
        if is_unchanged and not is_rewritten and self.places.keys() >= written.keys():
            self.connection.rollback()
            written = {name: replace(self.places[name], records=place.records) for name, place in written.items()}
        else:
            self.connection.commit()
        self.places.update(written)

    def rollback(self) -> None:
        self._written = {}
        with suppress(duckdb.Error):  # After a fatal error there is nothing left to roll back.
            self.connection.rollback()

    def replace_with_query(self, table: str, query: str, **values: Any) -> None:
        self.connection.execute(f"CREATE OR REPLACE TABLE {_new(table)} AS {query}", values)
        self._written[table] = Place(NEW)

    def replace_with_view(self, name: str, query: str) -> None:
        self.connection.execute(f"CREATE OR REPLACE VIEW {NEW}.main.{quoted(name)} AS {query}")
        self._written[name] = Place(NEW, view=query)

    def replace(self, table: str, rows: Rows) -> None:
        """Rows have the columns of `sql/schema/TABLE.sql`, in order."""
        self._create(table, _new(table))
        self._append(_new(table), rows)
        self._written[table] = Place(NEW)

    def replace_parts(
        self, table: str, column: str, keys: Mapping[str, str], produce: Callable[[list[str]], Rows]
    ) -> None:
        """Rewrites only the parts (files or commits, named in `column`) whose key has changed, and drops those gone.

        A part's key must cover all that its rows depend on. `produce` gives the rows of the parts that it is asked
        for, in the order of `keys`, and may correct their keys meanwhile.
        """

        def write(target: str, stale: list[str]) -> None:
            self._create(table, target)
            self._append(target, produce(stale) if stale else ())

        self._replace_parts(table, column, keys, write)

    def replace_parts_with_query(self, table: str, column: str, keys: Mapping[str, str], query: str) -> None:
        """The same, with a query that gives the rows of the parts in the JSON array `$parts`."""

        def write(target: str, stale: list[str]) -> None:
            self.tuples(f"CREATE TABLE {target} AS {query}", parts=json.dumps(stale))

        self._replace_parts(table, column, keys, write)

    def part_versions(self, table: str) -> dict[str, int]:
        """A hash of the rows of each part of a table that is replaced by parts."""
        return self._stored(table, "row_hashes", 2)

    def version(self, table: str) -> tuple[str, int]:
        """A digest of the table's content, whatever the order of its rows, and their number."""
        if (place := self._place(table)).column:
            unchanged, changed = self._unchanged_records(table, place), list(filter(None, place.records.values()))
            [(count, hashes)] = self.tuples(f"SELECT sum(row_count), sum(row_hashes) FROM ({unchanged})")
            count, hashes = sum((one[1] for one in changed), count or 0), sum((one[2] for one in changed), hashes or 0)
        else:
            hashed = row_hash(self._types(f"FROM {quoted(table)}"))
            [(count, hashes)] = self.tuples(f"SELECT count(*), sum({hashed}) FROM {quoted(table)}")
        if table in self._written and place.part == NEW:
            self._written[table] = replace(place, rows=count)
        return digest(count, hashes or 0), count

    @contextmanager
    def offering(self, shape: str, rows: Rows) -> Iterator[None]:
        """Offers the rows as the table `incoming`, with the columns of the query `shape`."""
        self.connection.execute(f"CREATE OR REPLACE TEMP TABLE incoming AS FROM ({shape}) LIMIT 0")
        self._append("incoming", rows)
        yield
        self.connection.execute("DROP TABLE incoming")

    def save(self, is_thorough: bool, built_from: object) -> None:
        """Closes the database, names the new part, and deletes the folder's links to parts that are no longer read."""
        if emptied := parts_to_empty(self.places, self.parts, is_thorough):
            self.begin()
            for table, place in self.places.items():
                if emptied & {place.part, place.edits}:
                    self._move(table, place, is_whole=place.part in emptied)
            self.commit()
        self.connection.execute(f"CHECKPOINT {NEW}")
        self.close()
        name = f"part_{digest(built_from, list(self.parts))[:16]}"
        part_file(self.folder, NEW).rename(part_file(self.folder, name))
        for table, place in self.places.items():
            renamed = {key: name for key in ("part", "edits") if getattr(place, key) == NEW}
            self.places[table] = replace(place, **renamed)  # type: ignore[arg-type]
        self.parts = {name: sum(place.rows for place in self.places.values() if place.part == name)} | self.parts
        for part in self.parts.keys() - parts_in_use(self.places):
            part_file(self.folder, part).unlink()
            del self.parts[part]

    def discard(self) -> None:
        with suppress(duckdb.Error):
            self.connection.execute("PRAGMA disable_checkpoint_on_shutdown")
        with suppress(duckdb.Error):
            self.close()

    def _replace_parts(
        self, table: str, column: str, keys: Mapping[str, str], write: Callable[[str, list[str]], None]
    ) -> None:
        old = self.places.get(table)
        stored = self._stored(table, "key", 0) if old and old.column else {}
        stale = [part for part, key in keys.items() if stored.get(part) != key]
        if len(stale) == len(keys):  # No row is kept, and after a change to the query its columns may differ.
            old, stored = None, {}
        elif stored == keys:
            return
        outdated = {*stale, *(stored.keys() - keys.keys())}
        is_whole = not old or len(outdated.union(old.records)) > _WHOLE_BEYOND * len(keys)
        target = _new(f"{table} rewritten" if is_whole and old else table if is_whole else _edits(table))
        write(target, stale)
        hashed = row_hash(self._types(f"FROM {target}"))
        totals = self.tuples(f"SELECT {quoted(column)}, count(*), sum({hashed}) FROM {target} GROUP BY ALL")
        found = {part: (count, hashes) for part, count, hashes in totals}
        records = dict.fromkeys(outdated) | {part: (keys[part], *found.get(part, (0, 0))) for part in stale}
        if not old:
            self._keep_records(table, records)
            self._written[table] = Place(NEW, column=column)
        elif is_whole:
            self._copy_rows(quoted(table), target, column, outdated)
            self._settle(table, replace(old, records={**old.records, **records}))
        else:
            if old.edits:
                self._copy_rows(f"{old.edits}.data.{quoted(_edits(table))}", target, column, outdated)
            replaced = tuple(sorted(outdated.union(old.replaced)))
            self._overlay(table, replace(old, records={**old.records, **records}, replaced=replaced))

    def _copy_rows(self, source: str, target: str, column: str, but: set[str]) -> None:
        wanted = f"{quoted(column)} NOT IN (SELECT unnest($parts::JSON::VARCHAR[]))"
        self.tuples(f"INSERT INTO {target} FROM {source} WHERE {wanted}", parts=json.dumps(sorted(but)))

    def _overlay(self, table: str, place: Place) -> None:
        """Makes the table a view: its older rows less those replaced, and the edits in the new part."""
        older = f"{place.part}.data.{quoted(table)} WHERE {quoted(place.column)} NOT IN ({_listed(place.replaced)})"
        self.connection.execute(f"CREATE VIEW {_new(table)} AS FROM {older} UNION ALL FROM {quoted(_edits(table))}")
        self._written[table] = replace(place, edits=NEW)

    def _settle(self, table: str, place: Place) -> None:
        """Gives the rewritten table its name, and its records."""
        self.connection.execute(f"ALTER TABLE {_new(f'{table} rewritten')} RENAME TO {quoted(table)}")
        self.connection.execute(f"INSERT INTO {NEW}.build.parts {self._unchanged_records(table, place)}")
        self._keep_records(table, place.records)
        self._written[table] = Place(NEW, place.rows, column=place.column)

    def _move(self, table: str, place: Place, is_whole: bool) -> None:
        """To the new part. Unless `is_whole`, only its edits."""
        if table == TYPES:
            self.connection.execute(f"USE {NEW}.main; {sql('schema/_types')}")
            look_in(self.connection, [NEW, *self.parts])
            self._written[table] = Place(NEW)
        elif place.view:
            self.replace_with_view(table, place.view)
        elif not place.column:
            self.connection.execute(f"CREATE TABLE {_new(table)} AS FROM {place.part}.data.{quoted(table)}")
            self._written[table] = replace(place, part=NEW)
        elif is_whole:
            self._copy(table, _new(f"{table} rewritten"), quoted(table))
            self.connection.execute(f"DROP VIEW IF EXISTS {_new(table)}; DROP TABLE IF EXISTS {_new(_edits(table))}")
            self._settle(table, place)
        else:
            self._copy(table, _new(_edits(table)), f"{place.edits}.data.{quoted(_edits(table))}")
            self._overlay(table, place)

    def _copy(self, table: str, target: str, source: str) -> None:
        """By its schema if it has one, as CREATE TABLE AS would compress the columns that must not be."""
        if (SQL / "schema" / f"{table}.sql").exists():
            self._create(table, target)
            self.connection.execute(f"INSERT INTO {target} FROM {source}")
        else:
            self.connection.execute(f"CREATE TABLE {target} AS FROM {source}")

    def _place(self, table: str) -> Place:
        return self._written.get(table) or self.places[table]

    def _stored(self, table: str, column: str, field: int) -> dict[str, Any]:
        """One field of each part's record."""
        place = self._place(table)
        found = dict(self.tuples(f"SELECT part, {column} FROM ({self._unchanged_records(table, place)})"))
        return found | {part: record[field] for part, record in place.records.items() if record}

    def _unchanged_records(self, table: str, place: Place) -> str:
        is_unchanged = f"part NOT IN ({_listed(place.records)})" if place.records else "true"
        return f"FROM {place.part}.build.parts WHERE name = {literal(table)} AND {is_unchanged}"

    def _keep_records(self, table: str, records: Mapping[str, Record | None]) -> None:
        rows = ((table, part, one[0], one[1], str(one[2])) for part, one in sorted(records.items()) if one)
        self._append(f"{NEW}.build.parts", rows)

    def _create(self, table: str, target: str) -> None:
        self.connection.execute(sql(f"schema/{table}").replace(f"TABLE {table} ", f"OR REPLACE TABLE {target} ", 1))

    def _append(self, target: str, rows: Rows) -> None:
        for query, values in selections(self._types(f"FROM {target}"), rows):
            self.connection.execute(f"INSERT INTO {target} {query}", values)

    def _types(self, query: str) -> Types:
        relation = self.connection.sql(query)
        return dict(zip(relation.columns, relation.types, strict=True))


def _new(table: str) -> str:
    return f"{NEW}.data.{quoted(table)}"


def _edits(table: str) -> str:
    return f"{table} edits"


def _listed(parts: Iterable[str]) -> str:
    return ", ".join(map(literal, parts))
