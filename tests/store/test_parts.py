"""Tables that are spread over a snapshot's parts, and rows on their way into DuckDB."""

import itertools
from datetime import UTC, date, datetime

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from librarian.store.database import Database
from librarian.store.drafts import start_draft
from librarian.store.home import Home, Repository
from librarian.store.places import MOST_PARTS
from librarian.store.rows import selections

PATHS = [f"it's {number}.py" for number in range(40)]
TABLES = [f"whole_{number}" for number in range(MOST_PARTS + 2)]
# Each file has a key and a number of rows, so its key may change while its rows do not. None deletes it.
EDITS = st.dictionaries(
    st.sampled_from(PATHS[:8]), st.none() | st.tuples(st.integers(0, 2), st.integers(0, 2)), max_size=3
)


def rows_of(files):
    return [(path, line, "module", None, None) for path, (_, count) in sorted(files.items()) for line in range(count)]


@settings(max_examples=4)
@given(st.lists(st.tuples(EDITS, st.permutations(TABLES), st.booleans()), min_size=12, max_size=12))
def test_after_any_builds_each_table_has_its_last_rows_in_a_few_parts(tmp_path_factory, builds):
    home = tmp_path_factory.mktemp("parts")
    repository, seed = Repository(Home(home), "name", home, "family"), None
    files, values, versions = dict.fromkeys(PATHS, (0, 1)), {}, {}
    for number, (edits, _, is_thorough) in enumerate(builds):
        files = {path: state for path, state in (files | edits).items() if state}
        draft = start_draft(repository, seed)
        db, table = draft.db, builds[0][1][number % len(TABLES)]
        db.begin()
        keys = {path: str(state) for path, state in files.items()}
        db.replace_parts("imports", "path", keys, lambda paths, now=files: rows_of({path: now[path] for path in paths}))
        version = db.version("imports")
        db.commit(is_unchanged=version == versions.get("last"))
        assert versions.setdefault(repr(rows_of(files)), version) == version
        assert list(versions.values()).count(version) == 1 + (version == versions.get("last"))
        versions["last"], values[table] = version, number
        db.begin()
        db.replace_with_query(table, "SELECT $number AS number FROM range($size)", number=number, size=100 + number)
        db.version(table)
        if not number:
            db.replace_with_view("counted", "SELECT count(*), deterministic().kind FROM imports")
        db.commit()
        draft.save(is_thorough)
        seed = draft.folder.rename(home / str(number))

        assert len(list(seed.glob("*.duckdb"))) == len(db.parts) <= MOST_PARTS
        read = Database.read_only(seed, list(db.parts), ())
        assert read.tuples("FROM imports ORDER BY ALL") == rows_of(files)
        assert read.tuples("FROM counted") == [(len(rows_of(files)), "deterministic")]
        assert {name: read.value(f"FROM {name}") for name in values} == values
        read.close()


@pytest.mark.parametrize("paths", [[], ["a.py"]])
def test_a_table_that_is_replaced_by_file_takes_the_columns_of_its_new_query(tmp_path, paths):
    repository, seed = Repository(Home(tmp_path), "name", tmp_path, "family"), None
    for column, more in (("path", ""), ("added", ", 1 AS added")):
        draft = start_draft(repository, seed)
        query = f"SELECT unnest($parts::JSON::VARCHAR[]) AS path{more}"
        draft.db.begin()
        draft.db.replace_parts_with_query("listed", "path", dict.fromkeys(paths, query), query)
        draft.db.commit()
        assert (list(draft.db.columns("listed"))[-1], draft.db.column("FROM listed")) == (column, paths)
        draft.save(is_thorough=True)
        seed = draft.folder.rename(tmp_path / column)


def through_duckdb(kind, values):
    connection = duckdb.connect()
    types = {"value": connection.sql(f"SELECT NULL::{kind}").types[0]}
    batches = selections(types, [(value,) for value in values])
    return [row[0] for row in itertools.chain(*(connection.execute(*batch).fetchall() for batch in batches))]


@pytest.mark.parametrize(
    ("kind", "given_and_read"),
    [
        (
            "TIMESTAMP",
            [(1_000_001, datetime(1970, 1, 1, 0, 0, 1, 1)), (datetime(2024, 1, 2, tzinfo=UTC), datetime(2024, 1, 2))],
        ),
        ("DATE", [(date(2024, 1, 2), date(2024, 1, 2)), (None, None)]),
        ("STRUCT(a INT, b VARCHAR)[]", [([(1, "x"), {"a": 2}], [{"a": 1, "b": "x"}, {"a": 2, "b": None}])]),
        ("MAP(VARCHAR, VARCHAR[])", [([("b", ["1"]), ("a", [])], {"b": ["1"], "a": []}), ({}, {}), (None, None)]),
    ],
)
def test_a_value_keeps_its_meaning(kind, given_and_read):
    given_values, read = zip(*given_and_read, strict=True)
    assert through_duckdb(kind, given_values) == list(read)


@settings(max_examples=8)
@given(st.lists(st.none() | st.text() | st.sampled_from(["null", '"a"', "\0"])), st.lists(st.floats(allow_nan=False)))
def test_any_text_and_any_number_arrive_whole_and_in_order(texts, numbers):
    assert through_duckdb("VARCHAR", texts * 100) == texts * 100
    assert through_duckdb("DOUBLE", numbers) == numbers


def test_texts_that_move_to_a_new_part_stay_uncompressed(tmp_path):
    repository, seed = Repository(Home(tmp_path), "name", tmp_path, "family"), None
    rows = [(path, "some words " * 2000, "hash", 1, None, []) for path in PATHS]
    for number, filler in enumerate((1000, 1)):  # The second build leaves most of the first part unused.
        draft = start_draft(repository, seed)
        draft.db.begin()
        draft.db.replace_parts("contents", "path", dict.fromkeys(PATHS, "key"), lambda _: rows)
        draft.db.replace_with_query("filler", "FROM range($size)", size=filler)
        draft.db.version("contents"), draft.db.version("filler")
        draft.db.commit()
        draft.save(is_thorough=True)
        seed = draft.folder.rename(tmp_path / str(number))
    (part,) = draft.db.parts
    query = "SELECT DISTINCT compression FROM pragma_storage_info('contents') WHERE column_path = '[1]'"
    assert Database.read_only(seed, [part], ()).column(query) == ["Uncompressed"]


def test_the_databases_memory_grows_with_a_large_repository(tmp_path):
    repository, query = Repository(Home(tmp_path), "name", tmp_path, "family"), "SELECT current_setting('memory_limit')"
    for files, limit in ((2_000, "488.2 MiB"), (15_000, "1.3 GiB")):
        draft = start_draft(repository, None, files=files)
        assert draft.db.value(query) == limit
        draft.discard()
