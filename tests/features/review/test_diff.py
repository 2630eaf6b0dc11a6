"""Which versions `--diff` compares, and which files it finds changed. No index is built here."""

import hashlib
import os
import shlex

import pytest

from librarian.engine.observation import Observation
from librarian.features.review.changes.change import Change
from librarian.features.review.changes.revisions import Wanted
from librarian.repositories import checkouts
from librarian.store.home import Home

TEXT = "".join(f"line {number}\n" for number in range(10))


def read(project, revision=None, staged=False):
    repository = checkouts.register(Home(project.home), str(project.root))
    return Change.read(Observation(repository), Wanted(revision, staged))


def changed(project, revision=None, staged=False):
    return {one.path: one.status for one in read(project, revision, staged).files}


@pytest.fixture
def branched(project):
    project.commit({"kept.txt": "kept\n", "edited.txt": "one\n", ".gitignore": "*.log\n"})
    project.git("branch", "topic")
    project.commit({"later.txt": "on main\n"})
    project.git("switch", "-q", "topic")
    project.commit(
        {"committed.txt": "c\n"}, "Add\n\nCo-authored-by: Three <Three@example.com>", author="Two <two@example.com>"
    )
    project.write({"staged.txt": "s\n", "intended.txt": "i\n"}).git("add", "staged.txt")
    project.git("add", "-N", "intended.txt")
    return project.write({"edited.txt": "two\n", "untracked.txt": "u\n", "ignored.log": "i\n"})


def test_each_form_compares_its_own_two_versions(branched):
    uncommitted = {"staged.txt", "intended.txt", "edited.txt", "untracked.txt"}
    assert changed(branched).keys() == uncommitted
    assert changed(branched, "main").keys() == {"committed.txt", *uncommitted}
    assert changed(branched, staged=True).keys() == {"staged.txt"}
    assert changed(branched, "main", staged=True).keys() == {"staged.txt", "committed.txt"}
    assert changed(branched, "main..topic") == changed(branched, "main...") == {"committed.txt": "added"}
    assert changed(branched, "topic..main") == {"later.txt": "added"}


def test_the_authors_are_those_of_the_commits_and_whoever_has_uncommitted_work(branched):
    branched.git("config", "user.email", "me@example.com")
    branched.git("config", "user.name", "Me")
    assert read(branched, "main..topic").authors == ["three@example.com", "two@example.com"]
    assert read(branched).authors == ["me@example.com"]


def test_before_the_first_commit_every_file_is_new(project):
    assert changed(project.write({"a.txt": "a\n"})) == {"a.txt": "added"}
    assert changed(project, staged=True) == {}


def test_renames_are_found_with_and_without_edits_whatever_the_name(project):
    odd = os.fsdecode(b"-caf\xe9 \n.txt")
    project.commit({"a.txt": TEXT, "b.txt": TEXT.upper(), "c.txt": "c\n", "empty": ""})
    project.write({"a.txt": None, odd: TEXT, "b.txt": None, "d.txt": TEXT.upper() + "more\n", "c.txt": None})
    project.write({"empty": None, "void": ""})
    expected = {
        "-caf\\xe9 \n.txt": "renamed",
        "d.txt": "renamed",
        "c.txt": "deleted",
        "empty": "deleted",
        "void": "added",
    }
    assert changed(project) == expected
    project.commit()
    assert changed(project, "HEAD~..HEAD") == expected


def test_an_edit_that_keeps_size_and_time_counts_and_line_ends_and_modes_do_not(project):
    project.commit({"a.txt": "one\n", "b.txt": "b\n", "c.sh": "c\n"})
    before = (project.root / "a.txt").stat()
    project.write({"a.txt": "two\n", "b.txt": b"b\r\n"})
    os.utime(project.root / "a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    (project.root / "c.sh").chmod(0o755)
    assert changed(project) == {"a.txt": "modified"}


def test_links_are_compared_and_never_followed(project, tmp_path):
    (tmp_path / "outside").write_text("private")
    project.commit({"a.txt": "a\n"})
    (project.root / "link").symlink_to(tmp_path / "outside")
    [one] = read(project).files
    assert (one.new.text, one.new.skipped) == ("", "symbolic link")
    project.commit()
    assert changed(project) == {}


def test_no_filter_or_monitor_of_the_repository_runs(project, tmp_path):
    project.commit({"a.txt": "a\n", ".gitattributes": "* filter=spy diff=spy\n"})
    for key in ("filter.spy.clean", "filter.spy.smudge", "diff.spy.textconv", "diff.external", "core.fsmonitor"):
        project.git("config", key, f"touch {tmp_path / 'ran'}; cat")
    project.write({"a.txt": "b\n"})
    assert (changed(project), changed(project, staged=True)) == ({"a.txt": "modified"}, {})
    assert not (tmp_path / "ran").exists()


def test_a_secret_in_the_base_is_masked(project):
    secret = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    project.commit({"a.py": f"def f(token='{secret}'): pass\n"})
    [one] = read(project.write({"a.py": "def f(token=None): pass\n"})).files
    assert "def f(token=" in one.old.text
    assert secret not in one.old.text


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--diff", "nothing"], "nothing is not a commit"),
        (["--diff=nothing"], "nothing is not a commit"),
        (["--diff", "--", "--output=x"], "is not a commit"),
        (["--diff", "kept.txt"], "takes a revision"),
        (["--diff", ""], "takes a branch"),
        (["--diff", "main", "topic"], "takes one revision"),
        (["--staged", "main..topic"], "Give one of them"),
        (["--diff", "--json", "--format", "sarif"], "Give one of them"),
    ],
)
def test_a_base_that_cannot_be_used_is_bad_input(project, arguments, said):
    project.commit({"kept.txt": "kept\n"})
    outcome = project.run("check", *arguments)
    assert (outcome.status, outcome.out, said in outcome.err) == (2, "", True)


def test_unrelated_histories_and_plain_folders_are_bad_input(project, tmp_path):
    project.commit({"a.txt": "a\n"})
    project.git("switch", "-q", "--orphan", "other")
    project.commit({"b.txt": "b\n"})
    assert "shares no history" in project.run("check", "--diff", "main").err
    (tmp_path / "plain").mkdir()
    assert "is not a git repository" in project.at(tmp_path / "plain").run("check", "--diff").err


@pytest.mark.parametrize("options", [["--depth=1"], ["--depth=1", "--no-single-branch"], ["--filter=blob:none"]])
def test_a_clone_that_lacks_the_base_exits_2_with_the_command_that_mends_it(branched, tmp_path, options):
    branched.commit()
    branched.git("config", "uploadpack.allowFilter", "true")
    branched.git("clone", "-q", *options, f"file://{branched.root}", str(tmp_path / "clone"))
    clone = branched.at(tmp_path / "clone")
    outcome = clone.run("check", "--diff", "origin/main")
    assert outcome.status == 2
    clone.git(*shlex.split(outcome.err.partition("Run: git ")[2]))
    assert changed(clone, "origin/main")["edited.txt"] == "modified"


def test_a_file_that_git_converts_is_changed_only_when_git_says_so(project):
    content = b"weights"
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{hashlib.sha256(content).hexdigest()}\nsize 7\n"
    project.git("config", "filter.upper.clean", "tr a-z A-Z")
    attributes = "id.txt ident\nwide.txt working-tree-encoding=UTF-16LE\nbig.bin filter=lfs\nloud.txt filter=upper\n"
    files = {"id.txt": "$Id: old $\n", "wide.txt": "a\n".encode("utf-16-le"), "big.bin": pointer, "loud.txt": "quiet\n"}
    project.commit({".gitattributes": attributes, **files})
    project.write({"id.txt": "$Id: new $\n", "wide.txt": files["wide.txt"], "big.bin": content})
    (project.root / "loud.txt").chmod(0o664)  # Which changes its ctime.
    assert changed(project) == {}
    project.write({"id.txt": "$Id$ a\n", "wide.txt": b"b\0", "big.bin": b"Weights", "loud.txt": "louder\n"})
    assert changed(project) == dict.fromkeys(files, "modified")
