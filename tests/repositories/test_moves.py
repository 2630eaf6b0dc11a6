"""A ledger stays with its repository, and never with a path."""

import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from librarian import api
from librarian.repositories import checkouts
from librarian.sources.remote_names import remote_name, usual_urls
from librarian.store.home import Home
from librarian.store.ledger import Ledger
from tests.harness import ONE_FUNCTION, Project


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
    before = second.json("show", "a", "--no-refresh")
    assert (before["repo"], before["root"]) == ("shop", str(second.root))
    assert second.refresh()["work"]["parsed"] == 1
    assert second.column("SELECT statement FROM notes") == ["Must stay cheap"]
    assert [row["name"] for row in second.results("repos")] == ["shop"]


def test_without_a_remote_history_decides_and_a_second_clone_shares_only_the_cache(project, commit_and_index, tmp_path):
    commit_and_index(project, ONE_FUNCTION)
    Ledger(project.repository).record("model_selection", "kept", {"model": "kept"})
    copy = project.at(shutil.copytree(project.root, tmp_path / "copy"))
    assert copy.refresh()["work"]["parsed"] == 0
    assert copy.column("SELECT subject FROM ledger") == []

    moved = project.at(project.root.rename(tmp_path / "moved"))
    stranger = Project.create(tmp_path / "stranger", project.home)
    stranger.commit({"z.py": "z = 1\n"})
    assert stranger.run("show", "one").status == 3
    assert moved.repository.name == "project"
    assert Ledger(moved.repository).last_number() == 1


@pytest.mark.parametrize(("remote", "name"), [("https://user:pw@example.com/a/shop", "old"), ("../fork.git", "new")])
def test_another_project_from_the_same_template_takes_nothing_over(project, tmp_path, remote, name):
    project.commit({"a.py": "a = 1\n"})
    home, old = Home(project.home), clone(project, tmp_path / "old", project.home)
    old.git("remote", "set-url", "origin", "https://example.com/a/shop.git")
    checkouts.register(home, str(old.root))
    new = clone(project, tmp_path / "new", project.home)
    shutil.rmtree(old.root)
    new.git("remote", "set-url", "origin", remote)
    assert checkouts.register(home, str(new.root)).name == name


def test_a_working_copy_of_a_url_moves_with_the_home(project, tmp_path):
    project.commit({"a.py": "a = 1\n"})
    checkouts.register(Home(project.home), project.root.as_uri())
    moved = Home(project.home.rename(tmp_path / "elsewhere"))
    assert (checkouts.find(moved, "project").root / "a.py").read_text() == "a = 1\n"


# The rest only register and find. Nothing is built, so each case costs a few git commands.

HTTPS, SSH = "https://example.com/team/shop.git", "git@example.com:team/shop"


def leave_note(project, text="mine"):
    Ledger(registered(project)).record("note", "a.py", {"text": text, "citations": []})
    return project


def registered(project):
    return checkouts.register(Home(project.home), str(project.root), say=lambda _: None)


def notes_in(repository):
    return [entry.body["text"] for entry in Ledger(repository).entries(kind="note")]


def clone_of(upstream, folder, url, *options):
    made = clone(upstream, folder, upstream.home, *options)
    made.git("remote", "set-url", "origin", url)
    return made


def strays(project):
    return [(row["place"], row["notes"]) for row in project.at(project.home).json("repos")["ledgers"]]


@pytest.fixture
def upstream(project):
    project.commit({"a.py": "a = 1\n"})
    project.commit({"a.py": "a = 2\n"})
    return project


@pytest.mark.parametrize("how", ["by path", "by name", "after remove", "same remote", "fork"])
def test_another_repository_at_a_reused_path_inherits_nothing_and_is_told(upstream, tmp_path, how):
    old = leave_note(clone_of(upstream, tmp_path / "shop", HTTPS))
    if how == "after remove":
        assert old.run("repos", "remove", "shop").status == 0
    shutil.rmtree(old.root)
    if how == "fork":
        new = clone_of(upstream, old.root, "https://example.com/someone/shop.git")
    else:
        new = Project.create(old.root, old.home)
        new.commit({"a.py": "other = 1\n"})
    if how == "same remote":
        new.git("remote", "add", "origin", HTTPS)

    said, home = [], Home(old.home)
    find = checkouts.register if how == "after remove" else checkouts.find
    assert notes_in(find(home, "shop" if how == "by name" else str(new.root), say=said.append)) == []
    [ledger] = new.json("repos")["ledgers"]
    assert (ledger["place"], ledger["notes"]) == (str(old.root), 1)
    assert f"librarian repos attach {ledger['id']} --repo shop" in said[-1]

    assert notes_in(registered(clone_of(upstream, tmp_path / "again", SSH))) == ["mine"]
    assert strays(new) == []


def test_a_repository_with_no_commit_is_not_known_by_the_names_of_its_files(project):
    leave_note(project.write({"README.md": "A shop\n", "main.py": "def sell(): pass\n"})).refresh()
    shutil.rmtree(project.root / ".git")  # The folder keeps its inode, as one that is made again often does.
    project.write({"README.md": "A game\n", "main.py": "def play(): pass\n"}).git("init", "-q")
    assert (notes_in(project.repository), strays(project)) == ([], [(str(project.root), 1)])


def test_a_remote_that_is_not_called_origin_tells_a_fork_from_a_new_clone(upstream, tmp_path):
    def cloned(name, url):
        made = clone_of(upstream, tmp_path / name, url)
        made.git("remote", "rename", "origin", "github")
        return made

    shutil.rmtree(leave_note(cloned("shop", HTTPS)).root)
    assert notes_in(registered(cloned("fork", "https://example.com/someone/shop.git"))) == []
    assert notes_in(registered(cloned("again", SSH))) == ["mine"]


def test_show_names_the_notes_that_a_deleted_clone_has_left(upstream, tmp_path):
    def advice():
        return [gap["action"] for gap in new.json("show", "a.py")["gaps"] if gap["category"] == "ledger"]

    old, new = leave_note(clone_of(upstream, tmp_path / "old", HTTPS)), clone_of(upstream, tmp_path / "new", SSH)
    fork = leave_note(clone_of(upstream, tmp_path / "fork", "https://example.com/someone/shop.git"), "theirs")
    new.refresh()
    shutil.rmtree(fork.root)
    assert advice() == []
    shutil.rmtree(old.root)
    [action] = advice()
    assert new.run(*action.partition("librarian ")[2].split()).status == 0
    assert (notes_in(new.repository), advice()) == (["mine"], [])


@pytest.mark.parametrize(("folder", "options"), [("shop", []), ("elsewhere", []), ("shop", ["--depth=1"])])
@pytest.mark.parametrize("is_removed", [False, True])
def test_a_new_clone_over_ssh_keeps_the_ledger_despite_unpushed_work(upstream, tmp_path, folder, options, is_removed):
    old = clone_of(upstream, tmp_path / "shop", HTTPS)
    old.commit({"a.py": "never = 'pushed'\n"})
    leave_note(old)
    if is_removed:
        old.run("repos", "remove", "shop")
    shutil.rmtree(old.root)
    upstream.commit({"a.py": "a = 3\n"})
    new = clone_of(upstream, tmp_path / folder, SSH, *options)
    assert (notes_in(registered(new)), strays(new), len(new.results("repos"))) == (["mine"], [], 1)


@pytest.mark.parametrize("is_copied", [False, True], ids=["renamed", "to another disk"])
def test_two_clones_in_a_moved_folder_each_keep_their_own(upstream, tmp_path, is_copied):
    for name in ("one", "two"):
        leave_note(clone_of(upstream, tmp_path / "before" / name, HTTPS), name)
    if is_copied:
        shutil.copytree(tmp_path / "before", tmp_path / "after")
        shutil.rmtree(tmp_path / "before")
    else:
        (tmp_path / "before").rename(tmp_path / "after")
    said = []
    checkouts.find(Home(upstream.home), str(tmp_path / "after" / "two"), say=said.append)
    assert "If that checkout has only moved" in said[-1]  # To attach it here would take it from the other.
    for name in ("two", "one"):
        found = upstream.at(tmp_path / "after" / name).repository
        assert (found.name, notes_in(found)) == (name, [name])


def test_repositories_that_swap_paths_each_keep_their_own(upstream, tmp_path):
    other = Project.create(tmp_path / "other", upstream.home)
    leave_note(upstream, "first"), leave_note(other, "second")
    upstream.root.rename(tmp_path / "aside")
    other.root.rename(upstream.root)
    (tmp_path / "aside").rename(other.root)
    assert (notes_in(upstream.repository), notes_in(registered(other))) == (["second"], ["first"])


def test_whatever_happens_within_one_git_directory_keeps_the_ledger(project, tmp_path):
    leave_note(project.write({"a.py": "a = 1\n"}))
    steps = [
        [("add", "-A"), ("commit", "-m", "First")],
        [("remote", "add", "origin", HTTPS)],
        [
            ("commit", "--amend", "-m", "Another root"),
            ("reflog", "expire", "--expire=now", "--all"),
            ("gc", "--prune=now"),
        ],
        [("remote", "set-url", "origin", "https://example.org/renamed")],
        [("checkout", "--orphan", "pages"), ("commit", "-m", "No parent"), ("config", "user.name", "Someone")],
        [("remote", "remove", "origin")],
    ]
    for commands in steps:
        for command in commands:
            project.git(*command)
        assert notes_in(project.repository) == ["mine"], commands
    assert notes_in(project.at(project.root.rename(tmp_path / "moved")).repository) == ["mine"]


def test_a_git_directory_that_is_filled_from_another_remote_is_another_repository(upstream, tmp_path):
    workspace, other = leave_note(clone_of(upstream, tmp_path / "job", HTTPS)), Project.create(tmp_path / "o", "")
    other.commit({"z.py": "z = 1\n"})
    workspace.git("remote", "set-url", "origin", str(other.root))
    workspace.git("fetch", "-q")
    workspace.git("reset", "-q", "--hard", "origin/main")
    assert (notes_in(workspace.repository), strays(workspace)) == ([], [(str(workspace.root), 1)])


def test_worktrees_share_a_ledger_through_a_move_and_a_reused_worktree_path_has_none(upstream, tmp_path):
    upstream.git("worktree", "add", "-q", str(tmp_path / "branch"))
    branch = leave_note(upstream.at(tmp_path / "branch"))
    assert notes_in(upstream.repository) == ["mine"]
    moved = upstream.at(upstream.root.rename(tmp_path / "moved"))
    moved.git("worktree", "repair")
    moved.git("config", "user.name", "Someone")
    assert notes_in(branch.repository) == notes_in(moved.repository) == ["mine"]
    assert [row["name"] for row in moved.results("repos")] == ["branch", "project"]

    moved.git("worktree", "remove", str(branch.root))
    Project.create(branch.root, branch.home)
    assert (notes_in(branch.repository), notes_in(moved.repository)) == ([], ["mine"])


def test_a_url_in_another_spelling_and_a_replaced_bare_repository(upstream, tmp_path):
    home, bare = Home(upstream.home), tmp_path / "served" / "shop.git"
    upstream.git("clone", "-q", "--bare", ".", str(bare))
    Ledger(checkouts.register(home, bare.as_uri())).record("note", "a.py", {"text": "by URL"})
    again = checkouts.register(home, f"{bare.as_uri()}/")
    assert (again.name, notes_in(again), len(list(home.clones.iterdir()))) == ("shop", ["by URL"], 1)

    Ledger(checkouts.register(home, str(bare))).record("note", "a.py", {"text": "bare"})
    shutil.rmtree(bare)
    other = Project.create(tmp_path / "other", upstream.home)
    other.commit({"z.py": "z = 1\n"})
    other.git("clone", "-q", "--bare", ".", str(bare))
    assert (notes_in(checkouts.register(home, str(bare))), strays(other)) == ([], [(str(bare), 1)])


def test_a_plain_folder_is_known_by_its_files_also_to_a_reader_that_is_kept_open(tmp_path):
    folder = Project(tmp_path / "plain", tmp_path / "home").write({"a.py": "def a(): pass\n"})
    with folder.environment(), api.open(folder.root, refresh=True) as kept:
        kept.note("a", "mine")
        folder.write({"a.py": "def a(): return 1\n", "b.py": "b = 1\n"})
        assert notes_in(folder.repository) == ["mine"]
        shutil.rmtree(folder.root)
        folder.write({"z.py": "def a(): pass  # Another project\n"})
        listed = kept.notes()
    assert (listed.results, [gap["category"] for gap in listed.gaps]) == ([], ["ledger"])


def test_a_stray_ledger_is_merged_in_order_of_time_or_purged(upstream, tmp_path, commit_and_index):
    own = commit_and_index(Project.create(tmp_path / "own", upstream.home), ONE_FUNCTION)
    first, second = (clone_of(upstream, tmp_path / name, HTTPS) for name in ("first", "second"))
    leave_note(first, "older"), leave_note(own, "newer"), leave_note(second, "unwanted")
    first.run("repos", "remove", "first")
    shutil.rmtree(second.root)
    assert strays(own) == [(str(first.root), 1), (str(second.root), 1)]
    for command in ("attach", "purge"):
        assert own.run("repos", command, own.repository.family).status == 2

    assert own.run("repos", "attach", "first").out == "Attached to own: 1 note in 1 entry.\n"
    assert notes_in(own.repository) == own.column("SELECT statement FROM notes") == ["older", "newer"]
    assert own.run("repos", "purge", own.json("repos")["ledgers"][0]["id"]).status == 0
    assert (strays(own), [row["name"] for row in own.results("repos")]) == ([], ["own"])


def test_a_query_by_name_runs_no_git_to_know_the_repository(upstream, monkeypatch):
    leave_note(upstream).commit({"a.py": "a = 3\n"})
    monkeypatch.setenv("PATH", "")
    assert notes_in(checkouts.find(Home(upstream.home), "project")) == ["mine"]


@pytest.mark.parametrize(
    "urls",
    [
        [HTTPS, SSH, "ssh://git@Example.com:2222/Team/Shop.git/", "https://me:pw@example.com:8443/scm/team/shop"],
        ["https://team@dev.azure.com/team/project/_git/shop", "git@ssh.dev.azure.com:v3/team/project/shop"],
        ["https://github.com/team/shop", "ssh://git@ssh.github.com:443/team/shop.git", "github.com:team/shop"],
        ["/srv/shop.git", "file:///srv/shop.git/", "../shop", "/srv/shop/.git"],
    ],
)
def test_the_urls_of_one_remote_have_one_name(urls):
    [name] = {remote_name(url, Path("/srv/work")) for url in urls}
    others = ("https://example.com/team/shop2", "https://example.org/team/shop", "/srv/Shop", "")
    assert name not in {remote_name(url, Path("/srv/work")) for url in others}


@given(st.from_regex(r"[a-z]{1,5}\.org", fullmatch=True), st.from_regex(r"[a-z]{1,5}(/[\w-]{1,5})+", fullmatch=True))
def test_every_usual_spelling_has_the_same_name(host, path):
    assert len({remote_name(url, Path("/")) for url in usual_urls(f"git@{host}:{path}.git")}) == 1
