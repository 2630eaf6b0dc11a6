"""A history that is long enough to be read in several jobs, indexed in shards and fitted on."""

import pickle
import sqlite3
import subprocess
from contextlib import closing

import pytest

from librarian.engine.build import Build
from librarian.repositories import checkouts
from librarian.store.cache import unpack
from librarian.store.home import Home
from librarian.store.ledger import Ledger
from librarian.store.text_index import Corpus
from tests.harness import Project

COMMITS, FILES = 2_600, 64
TABLES = ["commits", "people", "commit_facts", "file_history", "releases", "outcomes"]
TOKEN = "ghp_" + "a1B2c3" * 6


@pytest.fixture(scope="module")
def long(tmp_path_factory):
    folder = tmp_path_factory.mktemp("long")
    project, stream = Project.create(folder / "project", folder / "home"), []
    branch = project.git("symbolic-ref", "HEAD")
    for number in range(COMMITS):
        message, old_secret = f"Fix step{number}", f'token = "{TOKEN}"\n' * (number < COMMITS - FILES)
        stream += [f"commit {branch}", f"committer One <one@example.com> {10**9 + number} +0000"]
        stream += [f"data {len(message)}", message]
        for file in {number % FILES, number // 2 % FILES}:
            text = f"value_{file} = {number}\n{old_secret * (file == 0)}"
            stream += [f"M 644 inline part_{file}.py", f"data {len(text)}", text]
    subprocess.run(["git", "fast-import", "--quiet"], cwd=project.root, input="\n".join(stream), text=True, check=True)
    project.git("reset", "-q", "--hard")
    project.git("tag", "v1.0", "HEAD~9")
    return project


def registered(project, home=None):
    with project.environment():
        return checkouts.register(Home(home or project.home), str(project.root), vectors=False, say=lambda _: None)


def published(repository, steps, threads=1):
    """What each table holds, what the messages are found by, and the work that it took."""
    with Build(repository, lambda _: None, threads=threads, steps=steps) as build:
        build.run_all()
        db = build.context.db
        found = {name: db.tuples(f"FROM {name} ORDER BY ALL") for name in steps if name != "message_index"}
        if "message_index" in steps:
            scores = Corpus(db.text_folder / "messages").search("body", {"fix": 1, "step7": 1, "side": 1}, 30)
            found["message_index"] = list(scores.items())
        build.publish()
    return found, build


def test_after_any_move_of_head_only_new_commits_are_read_and_the_tables_equal_fresh_ones(long, tmp_path):
    steps, repository = [*TABLES, "message_index"], registered(long)
    Ledger(repository).record("outcome", "a claim", {"outcome": "failure", "of": "claim", "paths": ["part_1.py"]})

    def refreshed(read, threads=1):
        found, build = published(repository, steps, threads)
        assert build.work["commits"] == read
        assert {row[0] for row in found["commits"]} == set(long.git("rev-list", "HEAD").split())
        return found

    def outcome_paths(found):
        return [row[4] for row in found["outcomes"]]

    first = refreshed(COMMITS, threads=2)
    assert dict(first["message_index"][:1]).keys() == {long.git("rev-parse", f"HEAD~{COMMITS - 8}")}
    long.git("mv", "part_1.py", "moved.py")
    long.commit(message="Move it")
    assert outcome_paths(refreshed(1)) == ["moved.py"]
    long.commit({"part_2.py": "x = 1\n"})
    assert outcome_paths(refreshed(1)) == ["moved.py"]
    long.git("mv", "moved.py", "amended.py")
    long.git("commit", "-q", "--amend", "-m", "Move it again")
    assert outcome_paths(refreshed(1)) == ["amended.py"]
    long.git("checkout", "-q", "-b", "side", "v1.0~3")
    long.commit({"side.py": "x = 2\n"}, "Work on the side", date="1999-01-01T12:00:00Z")
    assert refreshed(1)["releases"] == []
    long.git("checkout", "-q", "-")
    long.git("merge", "-q", "side", "-m", "Merge pull request #4 from side")
    merged = refreshed(1)
    fresh, _ = published(registered(long, tmp_path / "home"), [step for step in steps if step != "outcomes"])
    assert fresh == {name: merged[name] for name in fresh}
    long.git("reset", "-q", "--hard", "HEAD~3")
    assert refreshed(0) == first


def test_outcomes_read_no_commit_while_their_files_are_in_place(long, tmp_path):
    repository = registered(long, tmp_path / "home")
    Ledger(repository).record("outcome", "a claim", {"outcome": "failure", "of": "claim", "paths": ["part_3.py"]})
    found, build = published(repository, ["outcomes"])
    assert ([row[4] for row in found["outcomes"]], build.work["commits"]) == (["part_3.py"], 0)


def test_a_secret_in_the_old_files_that_the_impact_model_learns_from_is_not_stored(long, tmp_path):
    repository = registered(long, tmp_path / "home")
    found, _ = published(repository, ["impact_model"])
    assert found["impact_model"][0][0]
    with closing(sqlite3.connect(repository.cache_file)) as cache:
        stored = pickle.dumps([unpack(value) for (value,) in cache.execute("SELECT value FROM cache")])
    assert (b"value_0" in stored, TOKEN.encode() in stored) == (True, False)
