"""Edits, commits and worktrees: what queries say before a refresh, and what a refresh does."""

import os
import shutil
import time
from datetime import timedelta
from unittest import mock

import pytest

from librarian.model.priority import Waiting, priority
from librarian.model.staleness import STALENESS, Domain
from librarian.store.files import exclusive_lock

FILES = {
    "shop.py": "from prices import total\n\ndef checkout():\n    return total()\n",
    "prices.py": "def total():\n    return 1\n",
    "other.py": "def unrelated():\n    return 0\n",
}


@pytest.fixture
def shop(project, commit_and_index):
    return commit_and_index(project, FILES)


def doubts(reply):
    return {(each["kind"], each["severity"], each["subject"]) for each in reply["defeaters"]}


def later(seconds):
    return mock.patch("time.time", return_value=time.time() + seconds)


def test_only_what_changed_is_read_and_parsed(shop):
    assert shop.refresh()["results"] == []

    shop.commit({"other.py": "def unrelated():\n    return 2\n"})
    work = shop.refresh()["work"]
    assert (work["read"], work["parsed"], work["resolved"], work["commits"]) == (1, 1, 1, 1)

    shop.git("reset", "-q", "--hard", "HEAD~")
    work = shop.refresh()["work"]
    assert (work["read"], work["parsed"], work["commits"]) == (1, 0, 0)


def test_an_edit_that_keeps_size_and_mtime_is_seen_and_so_is_its_revert(shop):
    path, before = shop.root / "prices.py", shop.tables()
    stat = path.stat()
    for text, name in ((FILES["prices.py"].replace("total", "tally"), "tally"), (FILES["prices.py"], "total")):
        path.write_text(text)
        os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
        shop.refresh()
        assert shop.column("SELECT name FROM entities WHERE parent = 'prices.py'") == [name]
    assert shop.tables() == before


def test_edges_from_an_untouched_file_come_and_go_with_their_target(shop):
    def targets_after(files):
        shop.write(files).refresh()
        return shop.column("SELECT target FROM calls WHERE path = 'shop.py' AND confident")

    assert targets_after({}) == ["prices.py::total"]
    assert targets_after({"prices.py": None}) == []
    assert targets_after({"prices/__init__.py": "", "prices/sums.py": FILES["prices.py"]}) == []
    assert targets_after({"prices/__init__.py": "from .sums import total\n"}) == ["prices/sums.py::total"]


def test_unchanged_code_is_fresh_however_old_its_index(shop):
    (shop.root / "prices.py").touch()
    with later(365 * 86400):
        reply = shop.json("show", "total")
    assert (reply["defeaters"], reply["confidence"]["value"]) == ([], 1)


def test_a_query_after_an_edit_says_what_changed_and_what_rests_on_it(shop):
    shop.write({"prices.py": "def total():\n    return 2\n", "new.py": "", "other.py": None})

    edited = shop.json("show", "total", "--no-refresh")
    assert edited["results"][0]["source"].endswith("return 1")
    assert doubts(edited) >= {
        ("file_changed", "medium", "prices.py"),
        ("file_changed", "low", "new.py"),
        ("file_changed", "low", "other.py"),
    }
    assert edited["confidence"]["inputs"]["freshness"] == 0
    assert edited["next"][0] == "librarian refresh"

    importer = shop.json("show", "checkout", "--no-refresh")
    assert ("stale_data", "low", "shop.py") in doubts(importer)
    assert importer["confidence"]["inputs"]["freshness"] == 0.95

    status = shop.json("status")
    assert {row["path"]: row["change"] for row in status["changed"]} == {
        "new.py": "added",
        "other.py": "deleted",
        "prices.py": "modified",
    }
    assert (status["fresh"], status["catch_up"]["files"]) == (False, 2)
    assert "prices.py  modified" in shop.run("status").out


def test_a_moved_head_decays_history_and_leaves_structure_fresh(shop):
    shop.commit(date=f"@{int(time.time()) + 1} +0000")
    assert ("stale_data", "medium", "HEAD") in doubts(shop.json("search", "total", "--no-refresh"))

    def states(after):
        with later(after):
            status = shop.json("status")
        assert status["catch_up"]["commits"] == 1
        return {row["step"]: (row["state"], row["freshness"]) for row in status["results"]}

    assert states(150)["entities"] == ("fresh", 1)
    assert states(150)["commits"] == ("behind", pytest.approx(0.5, abs=0.05))
    assert states(450)["commits"] == ("stale", pytest.approx(0.125, abs=0.02))


def test_a_vanished_repository_still_answers_and_says_so(shop, tmp_path):
    shutil.rmtree(shop.root)
    outside = shop.at(tmp_path)
    reply = outside.json("show", "total", "--repo", "project")
    assert reply["results"][0]["path"] == "prices.py"
    assert ("stale_data", "high", "repository") in doubts(reply)
    assert outside.run("refresh", "--repo", "project").status == 2


@pytest.mark.system
def test_a_second_build_waits_and_says_so_while_readers_carry_on(shop):
    shop.write({"other.py": "def renamed(): pass\n"})
    with exclusive_lock(shop.repository.lock_file):
        second = shop.start("refresh")
        assert second.stderr.readline() == "Waiting for another build of project\n"
        assert shop.results("search", "unrelated")[0]["name"] == "unrelated"
        assert second.poll() is None
    second.communicate()
    assert second.returncode == 0
    assert shop.results("search", "renamed")[0]["name"] == "renamed"


def test_a_new_worktree_indexes_itself_from_the_caches_and_is_pruned_when_removed(shop):
    shop.git("worktree", "add", "-q", "-b", "topic", "inside")
    worktree = shop.at(shop.root / "inside").write({"other.py": "def only_here(): pass\n"})

    first = worktree.run("search", "only_here", "--json")
    assert "it is a new worktree" in first.err
    assert '"name": "only_here"' in first.out
    assert worktree.results("search", "unrelated") == []
    assert shop.results("search", "only_here") == []

    folder = worktree.repository.folder
    shop.git("worktree", "remove", "--force", "inside")
    assert [row["name"] for row in shop.results("repos")] == ["project"]
    assert not folder.exists()

    shop.git("worktree", "add", "-q", "again", "topic")
    work = shop.at(shop.root / "again").refresh()["work"]
    assert (work["read"], work["parsed"], work["commits"]) == (3, 0, 0)


def test_freshness_halves_with_each_half_life():
    semantics = STALENESS[Domain.SEMANTICS]
    assert [semantics.freshness(timedelta(minutes=m)) for m in (30, 60, 90)] == [0.5, 0.25, 0.125]
    assert [semantics.severity(timedelta(minutes=m)) for m in (60, 61, 121)] == [None, "medium", "high"]


def test_slow_work_goes_by_active_query_then_staleness_then_demand_then_confidence():
    hour, day_ago = 3600, 86400
    in_order = [
        Waiting(Domain.SEMANTICS, 0, [5], 1.0),
        Waiting(Domain.SEMANTICS, 3 * hour, [], 1.0),
        Waiting(Domain.SEMANTICS, 1.5 * hour, [day_ago] * 9, 1.0),
        Waiting(Domain.SEMANTICS, 0, [day_ago] * 2, 1.0),
        Waiting(Domain.SEMANTICS, 0, [day_ago], 0.1),
        Waiting(Domain.SEMANTICS, 0, [day_ago], 0.9),
    ]
    keys = [priority(item) for item in in_order]
    assert keys == sorted(set(keys))
