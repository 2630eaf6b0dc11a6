"""Repositories in the states that people have them in. A whole index is built only where a command is under test."""

import os
import re
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from librarian.engine.build import Build
from librarian.engine.observation import Observation
from librarian.model.source import Source
from librarian.repositories import checkouts
from librarian.sources import git, patches
from librarian.sources.blobs import read_blobs
from librarian.sources.refs import head_moved_at, read_named_refs
from librarian.store.home import Home
from tests.harness import Project

ONE, TWO, THREE = (f"Author {name} <{name.lower()}@example.com>" for name in ("One", "Two", "Three"))
FORMATTER = "Author Four <four@example.com>"
CORE = "pkg/core.py"
MOVER = "def mover(values):\n    total = sum(value * 2 for value in values)\n    return total + len(values)\n"
FILLER = "".join(f"\n\ndef filler_{n}(argument):\n    return argument + {n}\n" for n in range(8))
ODD_NAMES = ["日本 語.py", '-say "hi".py', "line\nbreak.py", os.fsdecode(b"caf\xe9.py")]
TOKEN = "ghp_" + "a1B2c3" * 6
OWNERS = "\ufeff* @everyone\r\n/pkg/ @login @org/team\r\n/pkg/free.py\r\n/pkg/ nobody\r\n"
GIT_VERSION = tuple(map(int, re.findall(r"\d+", subprocess.check_output(["git", "--version"], text=True))[:2]))


def kept(version):
    return f"def kept():\n    return {version}\n{FILLER}"


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    folder = tmp_path_factory.mktemp("states")
    project = Project.create(folder / "project", folder / "home")
    days = (f"2024-01-{day:02}T12:00:00Z" for day in range(1, 29))

    def commit(message, files, author=ONE):
        return project.commit(files, message, author=author, date=next(days))

    others = {f"pkg/other_{n}.py": f"value = {n}\n" for n in range(7)}
    first = {"a.py": kept(0), "old.py": f"{FILLER}\n\n{MOVER}", "pkg/free.py": "x = 1\n", **others}
    project.commit(
        {"ancient.py": "x = 0\n"}, "Begin", author="Author Five <five@example.com>", date="2020-01-01T12:00:00Z"
    )
    commit("Start", first | {name: f"def odd_{n}():\n    return 1\n" for n, name in enumerate(ODD_NAMES)})
    commit("Rename once", {"a.py": None, "b.py": kept(0)}, THREE)
    commit("Edit by noreply", {"b.py": kept(1)}, "Author One <1+login@users.noreply.github.com>")
    commit("Rename twice", {"b.py": None, CORE: kept(1)}, THREE)
    commit("Edit under a nickname", {CORE: kept(2), "CHANGES": f"- Leaked {TOKEN}\n"}, "nick <old@example.org>")
    commit(f"Pair\n\nCo-authored-by: {TWO}\nCo-authored-by: aide[bot] <aide@example.com>", {"paired.py": "x = 2\n"})
    commit("Bump", {CORE: kept(3)}, "dependabot[bot] <1+dependabot[bot]@users.noreply.github.com>")
    commit("Move mover", {"old.py": FILLER, "pkg/new.py": f"import os\n\n\n{MOVER}"}, TWO)
    swept = [*others, CORE, "pkg/free.py", "paired.py", "ancient.py"]
    commit("Tidy", {path: (project.root / path).read_bytes() + b"\n" for path in swept}, FORMATTER)
    ignored = commit("Quotes", {CORE: kept("(3)")}, FORMATTER)
    steering = {
        ".mailmap": f"{ONE} <old@example.org>\r\n".encode("utf-16"),
        ".git-blame-ignore-revs": f"\ufeff# Quotes\r\n{ignored}\r\n".encode(),
        ".github/CODEOWNERS": OWNERS.encode("utf-16-le"),
        "CODEOWNERS": "* @hidden\n",
    }
    commit("Steer", steering, THREE)
    project.git("tag", "v1.0rc1", "HEAD~5")
    project.git("tag", "v1.0", "HEAD~2")
    project.git("tag", "nightly")
    project.git("config", "uploadpack.allowFilter", "true")

    project.git("worktree", "add", "-q", "-b", "topic", "linked")
    project.at(project.root / "linked").commit({CORE: kept(9)}, "Work elsewhere", author=TWO, date=next(days))
    Project.create(project.root / "nested", project.home).commit({"inner.py": "def inner(): ...\n"})
    module = Project.create(project.root / "module", project.home).commit({"sub.py": "def sub(): ...\n"})
    project.git("update-index", "--add", "--cacheinfo", f"160000,{module},module")
    project.write({"pkg/new.py": f"def unborn():\n    pass\n\n\nimport os\n\n\n{MOVER}"})
    project.refresh()
    with project.kept_open():
        yield project


def clone(origin, folder, *options):
    origin.git("clone", "-q", *options, f"file://{origin.root}", str(folder))
    return Project(folder, folder.parent / "home")


@contextmanager
def built(project, *steps):
    with project.environment():
        repository = checkouts.register(Home.from_environment(), str(project.root), say=lambda _: None)
        with Build(repository, lambda _: None, steps=steps) as build:
            build.run_all()
            yield build
            build.publish()


def experts(project, path):
    return [(expert["email"], expert["changes"]) for expert in project.results("owners", path)[0]["experts"]]


def history_of(db):
    return db.tuples("SELECT * FROM file_history ORDER BY ALL")


def snapshot_history(origin):
    return origin.rows("SELECT * FROM file_history ORDER BY ALL")


def test_one_person_with_three_addresses_is_the_only_expert_beside_a_bot_a_renamer_and_a_reformatter(origin):
    assert experts(origin, CORE) == [("one@example.com", 3)]
    assert origin.column(f"SELECT person FROM authorship WHERE path = '{CORE}'") == ["one@example.com"]


def test_a_coauthor_shares_the_credit_unless_it_is_a_bot(origin):
    assert sorted(experts(origin, "paired.py")) == [("one@example.com", 1), ("two@example.com", 1)]
    assert origin.results("owners", "paired.py")[0]["bus_factor"] == 2


def test_an_expert_who_has_left_is_marked(origin):
    reply = origin.json("owners", "ancient.py")
    assert reply["results"][0]["departed"] == ["Author Five"]
    assert [defeater["kind"] for defeater in reply["defeaters"]] == ["coverage_gap"]


def test_codeowners_in_utf16_is_read_from_its_first_place_and_its_bad_line_is_named(origin):
    reply = origin.json("owners", CORE)
    assert (reply["results"][0]["declared"], reply["defeaters"]) == (["@login", "@org/team"], [])
    assert any(".github/CODEOWNERS skips line 4" in gap["missing"] for gap in reply["gaps"])
    assert origin.results("owners", "pkg/free.py")[0]["declared"] == []


def test_history_follows_a_file_renamed_twice(origin):
    found = {row["message"]: row for row in origin.results("history", CORE)}
    assert [row["moved_from"] for row in found.values() if row["change"] == "moved"] == ["b.py", "a.py"]
    assert [message for message, row in found.items() if row["is_bulk"]] == ["Quotes", "Tidy"]
    assert (found["Start"]["change"], found["Start"]["release"]) == ("introduced", "v1.0")
    assert found["Quotes"]["release"] is None


@pytest.mark.parametrize("target", ["mover", "pkg/new.py:9"])
def test_history_follows_code_to_another_file_from_below_an_uncommitted_edit(origin, target):
    found = [(row["message"], row["change"], row["moved_from"]) for row in origin.results("history", target)]
    assert found == [("Move mover", "moved", "old.py"), ("Start", "introduced", None)]


def test_a_key_in_an_old_changelog_line_is_masked(origin):
    (line,) = (line for row in origin.results("history", "kept") for line in row["changelog"])
    assert line.startswith("- Leaked ")
    assert TOKEN not in line


def test_an_uncommitted_function_has_no_history_and_says_why(origin):
    reply = origin.json("history", "unborn")
    assert (reply["results"], [gap["action"] for gap in reply["gaps"]]) == ([], ["git commit"])


@pytest.mark.parametrize("number", range(len(ODD_NAMES)))
def test_odd_paths_have_their_history(origin, number):
    reply = origin.json("history", f"odd_{number}")
    assert ([(row["message"], row["change"]) for row in reply["results"]], reply["gaps"]) == (
        [("Start", "introduced")],
        [],
    )


def test_a_submodule_a_nested_clone_and_a_worktree_are_listed_and_not_mixed_in(origin):
    assert {row["path"] for row in origin.json("status")["skipped"]} == {"linked", "module", "nested"}
    assert origin.column("SELECT path FROM entities WHERE name IN ('inner', 'sub', 'kept')") == [CORE]
    (topic,) = origin.results("map", "agent_coordination", "topic")
    assert (topic["kind"], topic["worktree"], topic["paths"]) == ("worktree", str(origin.root / "linked"), [CORE])


def test_each_worktree_and_each_repository_of_the_same_name_has_its_own_index(origin, tmp_path):
    namesake = Project.create(tmp_path / "project", origin.home)
    namesake.commit({"a.py": "x = 1\n"}, "Elsewhere")
    query = "SELECT subject FROM commits JOIN head ON commit = id"
    for project, subject in ((origin.at(origin.root / "linked"), "Work elsewhere"), (namesake, "Elsewhere")):
        with built(project, "commits", "head") as build:
            assert build.context.db.column(query) == [subject]
            assert build.repository.folder != origin.repository.folder
    assert origin.column(query) == ["Steer"]


def test_no_commits_and_no_repository_are_indexed_with_a_history_gap(project):
    project.write({"a.py": "def first():\n    pass\n"}).refresh()
    reply = project.json("history", "first")
    assert (reply["results"], [gap["action"] for gap in reply["gaps"]]) == ([], ["git commit"])
    (project.root / ".git").rename(project.root.parent / "away")
    project.refresh()
    reply = project.json("owners", "first")
    assert (reply["results"][0]["experts"], reply["results"][0]["bus_factor"]) == ([], None)
    assert reply["gaps"][0]["action"] == "git init"


def test_in_a_shallow_clone_the_boundary_commits_author_owns_nothing(origin, tmp_path):
    shallow = clone(origin, tmp_path / "shallow", "--depth=4")
    shallow.refresh()
    assert experts(shallow, "pkg/new.py") == experts(shallow, CORE) == []
    for command in (["history", "mover"], ["map", "ownership"], ["map", "risk"]):
        assert "git fetch --unshallow" in [gap["action"] for gap in shallow.json(*command)["gaps"]]
    assert [(row["message"], row["change"]) for row in shallow.results("history", "kept")] == [("Quotes", "changed")]
    assert {row["level"] for row in shallow.results("map", "risk")} == {"unknown"}


def test_a_blobless_and_sparse_clone_is_indexed_without_fetching(origin, tmp_path):
    partial = clone(origin, tmp_path / "partial", "--filter=blob:none", "--sparse")
    partial.git("sparse-checkout", "add", "pkg")
    packs = sorted((partial.root / ".git/objects/pack").iterdir())
    partial.refresh()
    reply = partial.json("history", "kept")
    assert reply["results"][-1]["message"] == "Start"
    assert any("commits of the whole file" in gap["missing"] for gap in reply["gaps"])
    missing = " ".join(gap["missing"] for gap in partial.json("owners", CORE)["gaps"])
    assert "The clone is partial" in missing
    assert "outside the sparse checkout" in missing
    assert sorted((partial.root / ".git/objects/pack").iterdir()) == packs


def test_a_treeless_clone_has_its_commits_without_their_changes(origin, tmp_path):
    treeless = clone(origin, tmp_path / "treeless", "--filter=tree:0")
    packs = sorted((treeless.root / ".git/objects/pack").iterdir())
    with built(treeless, "file_history", "branches", "head") as build:
        assert build.context.db.tuples("SELECT count(*), sum(len(changes)) FROM commits") == [(12, 0)]
        assert build.context.db.value("SELECT is_treeless FROM head")
    assert sorted((treeless.root / ".git/objects/pack").iterdir()) == packs


def test_a_bare_repository_has_the_same_history_and_releases(origin, tmp_path):
    with built(clone(origin, tmp_path / "bare.git", "--bare"), "file_history", "releases") as build:
        assert history_of(build.context.db) == snapshot_history(origin)
        assert build.context.db.tuples("SELECT name, is_prerelease FROM releases") == [
            ("v1.0", False),
            ("v1.0rc1", True),
        ]


@pytest.mark.parametrize("operation", ["merge", "rebase"])
def test_a_conflict_under_way_on_a_detached_head_is_indexed(origin, tmp_path, operation):
    project = clone(origin, tmp_path / "copy")
    project.git("switch", "-q", "--detach")
    project.commit({CORE: kept(10)}, "Clash")
    with pytest.raises(AssertionError):
        project.git(operation, "origin/topic")
    assert project.git("ls-files", "--unmerged")
    with built(project, "file_history", "branches", "entities") as build:
        db = build.context.db
        assert db.value("SELECT arg_max(commit, position) FROM file_history") == project.git("rev-parse", "HEAD")
        assert db.value("SELECT count(*) FROM entities WHERE path = $path AND name = 'filler_7'", path=CORE) == 1
        assert db.value("SELECT name FROM branches WHERE is_here").startswith("detached at")


def test_the_users_settings_change_nothing(origin, tmp_path, monkeypatch):
    project = clone(origin, tmp_path / "copy")
    lines = patches.line_log(project.root, "HEAD", CORE, 1, 2), patches.patches_of(project.root, ["HEAD~3", "HEAD~10"])
    settings = (
        "core.quotepath=true color.ui=always color.diff=always log.showSignature=true diff.noprefix=true"
        " log.follow=true diff.renames=false diff.mnemonicPrefix=true diff.context=9 diff.suppressBlankEmpty=true"
        " log.showRoot=false format.pretty=oneline log.decorate=full i18n.logOutputEncoding=UTF-16"
        " core.abbrev=4 diff.renameLimit=1"
    )
    for setting in settings.split():
        project.git("config", *setting.split("="))
    monkeypatch.setenv("LC_ALL", "de_DE.UTF-8")
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    with built(project, "file_history") as build:
        assert history_of(build.context.db) == snapshot_history(origin)
    assert patches.line_log(project.root, "HEAD", CORE, 1, 2) == lines[0]
    assert patches.patches_of(project.root, ["HEAD~3", "HEAD~10"]) == lines[1]


def test_a_moved_branch_is_seen_with_one_git_call_and_reruns_no_commit_step(origin, tmp_path, monkeypatch):
    project = clone(origin, tmp_path / "copy")
    with built(project, "file_history", "branches"):
        pass
    project.git("branch", "--no-track", "stacked", "origin/topic")
    with built(project, "file_history", "branches") as build:
        assert [name for name, result in build.results.items() if result.seconds is not None] == ["branches"]
        assert sorted(build.context.db.column("SELECT name FROM branches")) == ["origin/topic", "stacked"]
        build.run("agent_coordination")
        assert build.context.db.value("SELECT kind FROM agent_coordination WHERE subject = $path", path=CORE) == "file"
    observed, calls, run = Observation(build.repository), [], subprocess.run
    observed.digest(Source.GIT)
    monkeypatch.setattr(subprocess, "run", lambda *given, **options: calls.append(given) or run(*given, **options))
    observed.digest(Source.REFS)
    assert len(calls) == 1


def test_a_ref_to_a_missing_commit_fails_no_build(origin, tmp_path):
    project = clone(origin, tmp_path / "copy")
    for ref in ("heads/broken", "tags/v9.9"):
        (project.root / ".git/refs" / ref).write_text("1" * 40 + "\n")
    with built(project, "branches", "releases") as build:
        assert build.context.db.tuples("SELECT name, state FROM branches") in (
            [("origin/topic", "active")],
            [("", "unreadable")],
        )


def completeness(build):
    return build.context.db.tuples("SELECT is_partial, is_treeless FROM head")[0]


def loose_copy(origin, folder):
    """Each object is a file of its own, which a test can take away."""
    shutil.copytree(origin.root / ".git", folder / ".git", ignore=shutil.ignore_patterns("worktrees"))
    project = Project(folder, folder.parent / "home")
    project.git("reset", "-q", "--hard")
    return project


def object_file(project, name):
    found = project.git("rev-parse", name)
    return project.root / ".git/objects" / found[:2] / found[2:]


def test_a_clone_that_was_filtered_and_has_every_object_is_whole(origin, tmp_path):
    project = clone(origin, tmp_path / "copy", "--filter=blob:limit=1m")
    assert list(project.root.glob(".git/objects/pack/*.promisor"))
    project.git("config", "remote.origin.partialclonefilter", "tree:0")
    with built(project, "head", "file_history") as build:
        assert completeness(build) == (False, False)
        assert history_of(build.context.db) == snapshot_history(origin)


def test_a_partial_clone_is_whole_once_the_old_files_have_arrived(origin, tmp_path):
    project = clone(origin, tmp_path / "copy", "--filter=blob:none")
    with built(project, "head") as build:
        assert completeness(build) == (True, False)
    project.git("-c", "diff.renames=false", "log", "--patch", "--format=")
    with built(project, "head") as build:
        assert completeness(build) == (False, False)
        assert build.context.db.tuples("FROM commits ORDER BY id") == origin.rows("FROM commits ORDER BY id")


def test_an_unreadable_old_file_costs_only_the_answers_that_need_it(origin, tmp_path):
    project = loose_copy(origin, tmp_path / "copy")
    lost, damaged = object_file(project, f"HEAD~4:{CORE}"), object_file(project, f"v1.0:{CORE}")
    whole = damaged.read_bytes()
    damaged.unlink()
    damaged.write_bytes(whole[:-20])
    lost.unlink()
    project.refresh()
    assert project.rows("SELECT * FROM file_history ORDER BY ALL") == snapshot_history(origin)
    assert project.rows("SELECT severity, action FROM gaps WHERE category = 'history'") == [("medium", "git fsck")]
    assert [row["change"] for row in project.results("history", "mover")] == ["moved", "introduced"]
    reply = project.json("history", "kept")
    assert reply["results"][-1]["message"] == "Start"
    assert any("commits of the whole file" in gap["missing"] for gap in reply["gaps"])
    assert project.column(f"SELECT public_then FROM release_changes WHERE path = '{CORE}'") == [None]
    refused = project.run("check", "--diff", "v1.0")
    assert (refused.status, "git fsck" in refused.err) == (2, True)


@pytest.mark.parametrize(("name", "commits"), [("HEAD~2^{tree}", 12), ("HEAD~4", 4)])
def test_a_lost_folder_or_commit_leaves_the_rest_of_history(origin, tmp_path, name, commits):
    project = loose_copy(origin, tmp_path / "copy")
    file = object_file(project, name)
    file.rename(tmp_path / "aside")
    with built(project, "head", "file_history", "branches", "release_changes", "impact_pairs") as build:
        assert completeness(build) == (True, True)
        assert build.context.db.value("SELECT count(*) FROM commits") == commits
        assert build.context.db.value("SELECT count(*) FROM file_history WHERE path = '.mailmap'") == 1
    (tmp_path / "aside").rename(file)
    project.commit(date="2024-01-11T12:00:00Z")
    with built(project, "head", "file_history") as build:
        assert completeness(build) == (False, False)
        assert history_of(build.context.db) == snapshot_history(origin)


def test_a_setting_that_breaks_git_is_an_error_and_not_an_empty_history(origin, tmp_path):
    project = clone(origin, tmp_path / "copy")
    project.git("config", "log.date", "nonsense")
    with pytest.raises(git.GitError, match="nonsense"), built(project, "commits"):
        pass


def test_a_repository_that_is_too_new_for_this_git_is_refused_with_what_it_needs(project):
    project.git("config", "core.repositoryFormatVersion", "1")
    project.git("config", "extensions.future", "true")
    assert project.run("refresh").err.endswith("unknown repository extension found: future\n")


def test_old_files_are_read_under_any_name_and_past_those_that_are_absent(origin):
    places = [("HEAD", path) for path in ("line\nbreak.py", "no\nfile", "pkg", "absent 1 2", "日本 語.py")]
    odd = [f"def odd_{n}():\n    return 1\n".encode() for n in range(3)]
    assert list(read_blobs(origin.root, places)) == [odd[2], None, None, None, odd[0]]


def test_a_git_that_is_too_old_is_named_with_the_least_version(project, tmp_path):
    (old := tmp_path / "bin/git").parent.mkdir()
    old.write_text("#!/bin/sh\necho git version 2.30.2\n")
    old.chmod(0o755)
    project.env["PATH"] = str(old.parent)
    assert "needs git 2.34 or later, and the git on PATH is 2.30.2" in project.start("refresh").communicate()[1]


@pytest.mark.parametrize("default", ["sha1", "sha256"])
@pytest.mark.parametrize("objects", ["sha1", "sha256"])
def test_a_url_is_fetched_whatever_its_object_format_and_the_users_default(tmp_path, objects, default):
    (tmp_path / "served").mkdir()
    served = Project(tmp_path / "served", tmp_path / "home")
    served.git("init", "-q", f"--object-format={objects}")
    commit = served.commit({"a.py": "x = 1\n"})
    (tmp_path / "settings").write_text(f"[init]\ndefaultObjectFormat = {default}\n")
    served.env |= {"GIT_CONFIG_GLOBAL": str(tmp_path / "settings"), "GIT_DEFAULT_HASH": default}
    with served.environment():
        copy = checkouts.register(Home.from_environment(), served.root.as_uri(), say=lambda _: None)
    assert (Observation(copy).refs.head, (copy.root / "a.py").read_text()) == (commit, "x = 1\n")


def test_a_bare_repository_is_read_where_git_uses_only_those_that_are_named(origin, tmp_path):
    bare = clone(origin, tmp_path / "bare.git", "--bare")
    (tmp_path / "settings").write_text("[safe]\nbareRepository = explicit\n")
    bare.env["GIT_CONFIG_GLOBAL"] = str(tmp_path / "settings")
    with built(bare, "head") as build:
        assert build.context.db.value("SELECT commit FROM head") == origin.git("rev-parse", "HEAD")
        assert git.locate(bare.root / "refs").root == bare.root
        assert git.locate(origin.root / ".git/objects").root == origin.root


@pytest.mark.parametrize("form", ["files", "reftable"])
def test_detached_worktrees_and_the_time_that_head_moved_are_read_in_each_form_of_refs(origin, tmp_path, form):
    if form == "reftable" and GIT_VERSION < (2, 45):
        pytest.skip("git makes reftable repositories from 2.45 on")
    project = clone(origin, tmp_path / "copy", *["--ref-format=reftable"] * (form == "reftable"))
    project.git("worktree", "add", "-q", "--detach", str(tmp_path / "aside"), "HEAD~1")
    location = git.locate(project.root)
    detached = [(ref.object, ref.worktree) for ref in read_named_refs(location).refs if not ref.name]
    assert detached == [(project.git("rev-parse", "HEAD~1"), str(tmp_path / "aside"))]
    project.git("switch", "-q", "-c", "same", date="@4000000100 +0000")
    project.commit(date="@4000000200 +0000")
    project.commit(date="@4000000300 +0000")
    assert head_moved_at(location, 4_000_000_000) == 4_000_000_200
