"""A checkout or a home at another path."""

import shutil

import pytest

from librarian.analysis import checkouts
from librarian.store.home import Home
from librarian.store.ledger import Ledger
from tests.harness import Project


def clone(upstream, folder, home, *options):
    upstream.git("clone", "-q", *options, upstream.root.as_uri(), str(folder))
    return Project(folder, home)


def test_a_cached_home_answers_from_another_checkout_path_and_keeps_its_notes(project, tmp_path):
    project.commit({"a.py": "def a():\n    return 1\n", "b.py": "def b():\n    return 1\n"})
    first = clone(project, tmp_path / "one" / "shop", tmp_path / "cache", "--depth=1")
    first.refresh()
    first.json("note", "a", "Must stay cheap")
    project.commit({"b.py": "def b():\n    return 2\n"})
    shutil.copytree(first.home, tmp_path / "restored")
    shutil.rmtree(first.home)
    shutil.rmtree(first.root)

    second = clone(project, tmp_path / "two" / "work", tmp_path / "restored", "--depth=1")
    before = second.json("show", "a")
    assert (before["repo"], before["root"]) == ("shop", str(second.root))
    assert second.refresh()["work"]["parsed"] == 1
    assert second.column("SELECT statement FROM notes") == ["Must stay cheap"]
    assert [row["name"] for row in second.results("repos")] == ["shop"]


def test_without_a_remote_history_decides_and_a_second_clone_shares_only_the_cache(project, tmp_path):
    project.commit({"a.py": "def a():\n    return 1\n"})
    project.refresh()
    Ledger(project.repository).record("model_selection", "kept", {"model": "kept"})
    copy = project.at(shutil.copytree(project.root, tmp_path / "copy"))
    assert copy.refresh()["work"]["parsed"] == 0
    assert copy.column("SELECT subject FROM ledger") == []

    moved = project.at(project.root.rename(tmp_path / "moved"))
    stranger = Project.create(tmp_path / "stranger", project.home)
    stranger.commit({"z.py": "z = 1\n"})
    assert stranger.run("show", "a").status == 3
    assert moved.repository.name == "project"
    assert Ledger(moved.repository).last_number() == 1


@pytest.mark.parametrize(("remote", "name"), [("https://user:pw@example.com/a/shop", "old"), ("../fork.git", "new")])
def test_another_project_from_the_same_template_takes_nothing_over(project, tmp_path, remote, name):
    project.commit({"a.py": "a = 1\n"})
    home, old = Home(project.home), clone(project, tmp_path / "old", project.home)
    old.git("remote", "set-url", "origin", "https://example.com/a/shop.git")
    checkouts.register(home, str(old.root))
    new = old.at(old.root.rename(tmp_path / "new"))
    new.git("remote", "set-url", "origin", remote)
    assert checkouts.register(home, str(new.root)).name == name


def test_a_working_copy_of_a_url_moves_with_the_home(project, tmp_path):
    project.commit({"a.py": "a = 1\n"})
    checkouts.register(Home(project.home), project.root.as_uri())
    moved = Home(project.home.rename(tmp_path / "elsewhere"))
    assert (checkouts.find(moved, "project").root / "a.py").read_text() == "a = 1\n"
