"""A query brings its own tables up to date, and never reads tables from different sources."""

import os
import random
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from librarian import api, progress
from librarian.engine import graph, outline
from librarian.engine.build import Build
from librarian.engine.workers import WORTH_A_POOL
from librarian.repositories.opening import CatchUp, Reader
from librarian.store.files import exclusive_lock
from librarian.store.ledger import NOTE, Ledger
from librarian.store.marks import remove_marks
from librarian.store.snapshots import newest_manifest, open_snapshot, published
from tests.engine.test_purity import CHANGES

ROUNDS = int(os.environ.get("PURITY_ROUNDS", "2"))
SHOP = {
    "prices.txt": "Adds the prices up.\n",
    "core.js": "export function total(items) {\n  return items.length\n}\n",
    **{
        f"shop/m{number}.py": f"from shop.m{number // 2} import f{number // 2}\n\n"
        f"def f{number}(items):\n    return f{number // 2}(items)\n"
        for number in range(1, 30)
    },
}
NEW_CALLER = {"shop/new.py": "from shop.m1 import f1\n\ndef brand_new():\n    return f1([])\n"}
QUERIES = [
    ("callers", "f1"),
    ("references", "f2"),
    ("search", "adds the prices of items"),
    ("history", "core.js"),
    ("impact", "shop/m1.py"),
    ("impact", "shop/m1.py", "--tests"),
    ("owners", "shop"),
    ("show", "f3"),
    ("map", "risk"),
    ("sql", "SELECT path, count(*) FROM entities JOIN file_history USING (path) GROUP BY ALL ORDER BY ALL"),
]


@pytest.fixture
def shop(project, commit_and_index):
    return commit_and_index(project, SHOP)


def ask(project, *query):
    outcome = project.run(*query, "--json")
    return outcome.status, outcome.out or outcome.err


def names(reply):
    return [row["name"] for row in reply["results"]]


def changed(reply):
    return [each["subject"] for each in reply["defeaters"] if each["kind"] == "file_changed"]


def rows_by_table(snapshot):
    tables = [name for name in snapshot.db.tables() if name != "build_log"]
    return {name: snapshot.db.tuples(f'FROM "{name}" ORDER BY ALL') for name in tables}


@pytest.mark.system
@pytest.mark.parametrize("seed", range(ROUNDS))
def test_after_any_changes_and_queries_each_reply_is_that_of_a_fresh_build(shop, tmp_path, seed):
    chance, fresh, built = random.Random(seed), shop.at(shop.root), {}
    for number in range(3):
        shop.commit({"prices.txt": f"Adds the prices up, {number} times.\n"})
    changes, queries = chance.sample(CHANGES, len(CHANGES)), chance.sample(QUERIES, len(QUERIES))
    for number in range(5):
        for change in changes[2 * number : 2 * number + 2]:
            change(shop, chance)
        fresh.env["LIBRARIAN_HOME"] = str(tmp_path / f"fresh-{number}")
        fresh.refresh()
        built[str(newest_manifest(fresh.repository).sources)] = fresh.tables()
        if number in (0, chance.randrange(1, 5)):
            ask(shop, *chance.choice(QUERIES))
            shop.refresh()
        for query in queries[2 * number : 2 * number + 2]:
            assert ask(shop, *query) == ask(fresh, *query), query
        for tables in ((), None):  # The newest snapshot, and the complete one that stands in with --no-refresh.
            with open_snapshot(shop.repository, tables) as snapshot:
                assert rows_by_table(snapshot).items() <= built[str(snapshot.manifest.sources)].items()


def test_a_query_builds_only_its_own_tables_and_the_others_stay_as_they_were(shop):
    before = shop.results("map", "identity", "--limit", 100)
    shop.write(NEW_CALLER)
    assert "brand_new" not in names(stale := shop.json("callers", "f1", "--no-refresh"))
    assert changed(stale) == ["shop/new.py"]
    with shop.environment(), api.open(shop.root) as opened:
        assert "brand_new" not in [row["name"] for row in opened.callers("f1").results]
    shop.json("status"), shop.json("repos")
    assert len(published(shop.repository)) == 1

    assert "brand_new" in names(reply := shop.json("callers", "f1"))
    assert reply["defeaters"] == []
    states = {row["step"]: row["state"] for row in shop.results("status")}
    assert [step for step in ("entities", "identity", "chunks") if states[step] == "fresh"] == ["entities"]
    stale = shop.json("map", "identity", "--limit", 100, "--no-refresh")
    assert (stale["results"], changed(stale)) == (before, ["shop/new.py"])
    assert shop.results("sql", "SELECT name FROM entities WHERE path = 'shop/new.py' AND kind = 'function'") == [
        {"name": "brand_new"}
    ]

    ran = {row["step"] for row in shop.refresh()["results"]}
    assert "identity" in ran and "entities" not in ran
    assert shop.json("status")["fresh"]


def test_an_edit_writes_only_its_own_rows_and_shares_the_rest(shop):
    (old,) = published(shop.repository)
    shop.write({"shop/m3.py": "def other(): pass\n"}).json("callers", "other")
    with open_snapshot(shop.repository, ["entities"]) as snapshot:
        newest, *older = snapshot.manifest.parts
        assert older and all((old / f"{part}.duckdb").samefile(snapshot.folder / f"{part}.duckdb") for part in older)
        assert snapshot.db.column(f'SELECT DISTINCT path FROM {newest}.data."entities edits"') == ["shop/m3.py"]
    assert shop.run("sql", f"FROM {older[0]}.data.contents").status == 2
    shop.write({"shop/m3.py": SHOP["shop/m3.py"]}).refresh()
    assert changed(shop.json("callers", "f3", "--no-refresh")) == []


def test_where_it_cannot_catch_up_a_query_answers_from_the_last_snapshot_and_says_why(shop, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("librarian.engine.running.execute", lambda *_: 1 / 0)
        assert "could not be updated: division by zero" in str(shop.write(NEW_CALLER).json("callers", "f1"))
    reply = shop.write(NEW_CALLER | {"librarian.toml": "not = [toml"}).json("callers", "f1")
    assert names(reply) == ["f2", "f3"]
    assert any("could not be updated: librarian.toml" in each["description"] for each in reply["defeaters"])
    with exclusive_lock(shop.write({"librarian.toml": None}).repository.lock_file):
        assert changed(shop.json("callers", "f1")) == ["shop/new.py"]
        remove_marks(shop.repository.folder)  # As the build does that erases a note.
        assert changed(shop.json("callers", "f1")) == ["shop/new.py"]


def test_a_repository_that_was_never_indexed_is_not_built_by_a_query(project):
    project.commit(SHOP)
    project.run("index", "--no-build")
    assert project.run("callers", "f1").status == 3


def test_a_first_build_answers_callers_and_search_before_it_has_read_the_history(project):
    project.commit(SHOP | {f"notes/{number}.txt": f"Note {number}\n" for number in range(WORTH_A_POOL)})
    project.run("index", "--no-build")
    with Build(project.repository, lambda _: None) as build:
        next(build.each())
        for query, first in ((("callers", "f1"), "f2"), (("search", "f7"), "f7")):
            reply = project.json(*query)
            assert (names(reply)[0], reply["commit"]) == (first, project.git("rev-parse", "HEAD"))
            assert [gap["category"] for gap in reply["gaps"] if "still" in gap["missing"]] == ["history"]
            assert reply["defeaters"] == []
        assert project.run("history", "core.js", "--no-refresh").status == 3
    # That build never ended. The next query goes on from its first snapshot.
    assert "Change things" in str(project.results("history", "core.js"))
    assert not [gap for gap in project.json("callers", "f1")["gaps"] if "still" in gap["missing"]]
    assert project.refresh()["work"]["parsed"] == 0
    assert project.json("status")["fresh"]


def test_only_a_slow_catch_up_shows_its_progress(monkeypatch):
    said = []
    with progress.once_slow(said.append, "Updating") as say:
        say("quick")
    monkeypatch.setattr(progress, "_SLOW_SECONDS", 0)
    with progress.once_slow(said.append, "Updating") as say:
        while len(said) < 2:
            say("slow")
            time.sleep(0.001)
    assert said == ["Updating", "slow"]


def test_steps_that_are_recalled_from_the_file_are_those_that_are_declared(tmp_path):
    declared = {step.name: step for step in outline.imported_steps()}
    outline.remember(tmp_path / "steps.json", graph.steps().values())
    recalled = {step.name: step for step in outline.recalled_steps(tmp_path / "steps.json")}
    assert recalled.keys() == declared.keys()
    for name, step in declared.items():
        assert vars(recalled[name]) == vars(step) | dict.fromkeys(("function", "ahead", "prepare"))
        assert outline.loaded(recalled[name]).function is step.function


def test_a_query_that_waits_for_a_first_build_holds_up_no_other_and_status_starts_none(project):
    project.commit(SHOP | {f"notes/{number}.txt": f"Note {number}\n" for number in range(WORTH_A_POOL)})
    project.run("index", "--no-build")
    repository, is_waiting = project.repository, threading.Event()
    old_cache = repository.family_folder / "cache-older.sqlite"
    old_cache.write_text("A secret that an older version did not mask")
    served = api.Repository(Reader(repository, lambda _: is_waiting.set(), CatchUp.SERVING))
    with served, ThreadPoolExecutor() as pool:
        with Build(repository, lambda _: None) as build:
            next(build.each())
            history = pool.submit(served.history, "core.js")
            assert is_waiting.wait(60)
            assert pool.submit(served.callers, "f1").result(10).results[0]["name"] == "f2"
        assert "Change things" in str(history.result().results)
    assert not old_cache.exists()
    assert [row["state"] for row in project.results("repos")] == ["indexed"]
    before, outcome = published(repository), project.run("status")
    assert (outcome.status, "has not ended" in outcome.err, published(repository)) == (3, True, before)


def test_what_a_query_has_caught_up_with_counts_elsewhere(shop, tmp_path):
    shop.json("note", "f1", "Must stay cheap")
    shop.write(NEW_CALLER).git("add", "-A")
    shop.git("commit", "--amend", "-m", "The indexed commit is gone")
    assert names(shop.json("search", "brand_new"))[0] == "brand_new"
    assert names(everywhere := shop.json("search", "--all", "brand_new"))[0] == "brand_new"
    assert everywhere["defeaters"] == []
    assert shop.json("notes", "export", "--out", tmp_path / "notes.jsonl")["commit"] == shop.git("rev-parse", "HEAD")

    shop.git("clone", "-q", shop.root.as_uri(), tmp_path / "again")
    shutil.rmtree(shop.root)
    again = shop.at(tmp_path / "again")
    again.git("remote", "remove", "origin")
    assert again.run("index", "--no-build").status == 0
    assert [entry.body["text"] for entry in Ledger(again.repository).entries(kind=NOTE)] == ["Must stay cheap"]


def test_damage_that_a_review_finds_is_not_handed_to_it_again(shop):
    shop.write(NEW_CALLER).git("add", "-A")
    shop.write({"unstaged.txt": "So that the review needs a side.\n"})
    blocks = shop.column("SELECT DISTINCT block_id FROM pragma_storage_info('contents') WHERE block_id >= 0")
    part = newest_manifest(shop.repository).tables["contents"].partition(".")[0]
    with open(published(shop.repository)[0] / f"{part}.duckdb", "r+b") as file:
        for block in blocks:
            file.seek(3 * 4096 + block * 2**18 + 100)  # After DuckDB's three headers.
            file.write(b"damage")
    assert shop.run("check", "--staged").status == 4
    assert shop.run("check", "--staged").status == 0
