"""What is kept under the home: snapshots, the ledger, the registry and the cache."""

import json
import sqlite3
from contextlib import closing

import pytest

from librarian.errors import LibrarianError
from librarian.repositories import checkouts
from librarian.store import ledger as ledger_module
from librarian.store.cache import VERSIONS_KEPT, Cache, pack
from librarian.store.drafts import start_draft
from librarian.store.home import Home, Repository
from librarian.store.ledger import Ledger
from librarian.store.snapshots import open_snapshot
from tests.harness import ONE_FUNCTION, Project

# A ledger as format 1 wrote it. Never edit this: every later release must open it.
LEDGER_FORMAT_1 = """
CREATE TABLE entries (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, subject TEXT NOT NULL,
    body TEXT NOT NULL, recorded_at TEXT NOT NULL
);
INSERT INTO entries VALUES (1, 'f00d', 'model_selection', 'embeddings', '{"model": "m"}', '2026-01-02T03:04:05+00:00');
PRAGMA user_version = 1;
"""


@pytest.fixture
def repository(tmp_path):
    made = Repository(Home(tmp_path), "name", tmp_path, "family")
    made.family_folder.mkdir(parents=True)
    return made


def old_ledger(repository, script=LEDGER_FORMAT_1):
    ledger = Ledger(repository)
    with closing(sqlite3.connect(ledger.path)) as connection:
        connection.executescript(script)
    return ledger


def test_a_ledger_in_format_1_opens_whole(repository):
    (entry,) = old_ledger(repository).entries()
    assert (entry.id, entry.kind, entry.body, entry.recorded_at.year) == (
        "f00d",
        "model_selection",
        {"model": "m"},
        2026,
    )


def test_a_migration_is_applied_whole_or_not_at_all(repository, tmp_path, monkeypatch):
    (tmp_path / "migrations").mkdir()
    (tmp_path / "migrations" / "001.sql").touch()
    second = tmp_path / "migrations" / "002.sql"
    monkeypatch.setattr(ledger_module, "SQL", tmp_path)
    ledger = old_ledger(repository)

    second.write_text("UPDATE entries SET subject = subject || '!';\nnot SQL;\n")
    with pytest.raises(LibrarianError, match="left as it is"):
        ledger.entries()
    second.write_text("UPDATE entries SET subject = subject || '!';\n")
    assert [ledger.entries()[0].subject for _ in range(2)] == ["embeddings!"] * 2


def test_a_newer_ledger_is_refused_untouched(repository):
    ledger = old_ledger(repository, LEDGER_FORMAT_1 + "PRAGMA user_version = 999;")
    before = ledger.path.read_bytes()
    with pytest.raises(LibrarianError, match="newer Librarian"):
        ledger.record("note", "a", {})
    assert ledger.path.read_bytes() == before


def test_recording_the_same_entry_twice_changes_nothing(repository):
    ledger = Ledger(repository)
    assert ledger.record("note", "a", {"x": 1, "y": 2}) == ledger.record("note", "a", {"y": 2, "x": 1})
    assert len(ledger.entries()) == ledger.last_number() == 1


def test_the_cache_keeps_a_few_versions_of_each_file(tmp_path):
    cache = Cache(tmp_path / "cache.sqlite")
    cache.put("parsed", [("other.py", "other", pack("other"))])
    for number in range(10):
        cache.put("parsed", [("a.py", str(number), pack(number))])
    kept = dict(cache.get_many("parsed", ["other", *map(str, range(10))]))
    assert set(kept.values()) == {"other", *range(10 - VERSIONS_KEPT, 10)}


def test_a_tables_version_tells_apart_what_simpler_hashes_confuse(repository):
    db = start_draft(repository, None).db

    def version(values):
        db.replace_with_query("t", f"SELECT a::INT AS a, b::INT[] AS b FROM (VALUES {values}) AS v (a, b)")
        return db.version("t")

    different = ["(1, [])", "(1, [NULL])", "(1, NULL)", "(1, [1]), (2, [2])", "(1, [2]), (2, [1])", "(1, []), (1, [])"]
    assert len({version(values) for values in different}) == len(different)
    assert version("(1, [1]), (2, [2])") == version("(2, [2]), (1, [1])")

    nested = [
        "NULL",
        "{a: NULL}",
        "{a: []}",
        "{a: [NULL]}",
        "{a: [[]]}",
        "{a: [[NULL]]}",
        "{m: MAP {}}",
        "{m: MAP {0: 0}}",
    ]
    for number, value in enumerate(nested):
        db.replace_with_query(f"t{number}", f"SELECT {value}::STRUCT(a INT[][], m MAP(INT, INT)) AS s")
    assert len({db.version(f"t{number}") for number in range(len(nested))}) == len(nested)


def test_an_open_snapshot_outlives_the_next_build_and_goes_with_the_one_after(project, commit_and_index):
    commit_and_index(project, ONE_FUNCTION)
    with open_snapshot(project.repository) as old:
        project.write({"a.txt": "two"}).refresh()
        assert old.db.column("SELECT text FROM contents") == [ONE_FUNCTION["a.py"]]
    project.write({"a.txt": "three"}).refresh()
    assert not old.folder.exists()


def test_an_older_index_is_rebuilt_by_a_query_and_a_newer_one_is_refused(project, commit_and_index):
    commit_and_index(project, ONE_FUNCTION)

    def set_format(number):
        (manifest,) = project.repository.folder.glob("snapshots/*/manifest.json")
        manifest.write_text(json.dumps({"format": number}))
        return manifest

    set_format(0)
    assert project.results("show", "one")[0]["line"] == 1

    newer = set_format(999)
    for command in (["show", "one"], ["refresh"]):
        outcome = project.run(*command)
        assert (outcome.status, "newer Librarian" in outcome.err) == (4, True)
    assert json.loads(newer.read_text()) == {"format": 999}


def test_a_registry_in_format_1_opens_whole(project):
    row = {
        "name": "old",
        "root": str(project.root),
        "family": "old-1",
        "origin": None,
        "worktree": None,
        "vectors": False,
    }
    project.home.mkdir()
    (project.home / "repos.json").write_text(json.dumps({"format": 1, "repositories": [row]}))
    assert [(each["name"], each["state"]) for each in project.results("repos")] == [("old", "not indexed")]
    assert (project.repository.family, project.repository.vectors) == ("old-1", False)


@pytest.mark.parametrize("name", ["docs", ""])
def test_removing_what_is_not_a_repository_leaves_the_one_around_it(project, name):
    project.write({"docs/a.md": "one"})
    with project.environment():
        checkouts.register(Home.from_environment(), str(project.root))

    assert project.run("repos", "remove", name, "--purge").status == 2
    assert [each["name"] for each in project.results("repos")] == ["project"]
    assert project.run("repos", "remove", ".").status == 0


def test_only_purge_deletes_the_ledger(project, commit_and_index):
    commit_and_index(project, ONE_FUNCTION)
    ledger = Ledger(project.repository)
    ledger.record("model_selection", "kept", {})

    assert project.run("repos", "remove", "project").status == 0
    assert project.run("status").status == 3
    project.refresh()
    assert project.column("SELECT subject FROM ledger") == ["kept"]

    project.run("repos", "remove", "project", "--purge")
    assert not ledger.path.exists()
    assert (project.root / "a.py").read_text() == ONE_FUNCTION["a.py"]


def test_a_home_inside_the_repository_is_not_indexed(tmp_path):
    project = Project.create(tmp_path / "project", tmp_path / "project" / ".cache")
    project.write({"a.txt": "one"}).refresh()
    assert project.json("status")["fresh"]
    assert project.column("SELECT path FROM files") == ["a.txt"]
