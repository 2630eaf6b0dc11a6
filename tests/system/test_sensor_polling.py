"""The sensors inspect a repository again only when something has changed, and then always."""

import subprocess
import time
from unittest import mock

import dagster as dg
import pytest

from librarian.repositories import checkouts
from librarian.store.files import exclusive_lock
from librarian.store.home import Home
from librarian.store.ledger import Ledger
from librarian_assets.checks import GRACE, behind_result
from librarian_assets.sensors import changes, fetching
from librarian_assets.status import cache
from librarian_assets.status.cache import Need, statuses_of
from librarian_assets.status.delays import Delay
from tests.dagster_deployment import Deployment, submitted
from tests.harness import ONE_FUNCTION, Project
from tests.system.test_up import eventually


def settled(repository):
    """Its needs, read from a cached status without starting a process."""
    statuses_of([repository], with_tree=True)
    with mock.patch.object(subprocess, "Popen", side_effect=AssertionError):
        return set(statuses_of([repository], with_tree=True)[repository.name].needs)


def test_every_kind_of_change_is_seen_and_so_is_its_undoing(project, commit_and_index):
    commit_and_index(project, ONE_FUNCTION)
    (project.root / ".git/info").mkdir(exist_ok=True)
    project.write({".git/info/exclude": "*.log\nlibrary.yaml\n", "logs/deep/a.log": ""})
    (project.root / "empty/inner").mkdir(parents=True)
    repository, head = project.repository, project.git("rev-parse", "HEAD")

    def writing(name, text, before=None):
        return lambda: project.write({name: text}), lambda: project.write({name: before})

    def git(do, undo):
        return lambda: project.git(*do.split()), lambda: project.git(*undo.split())

    cases = [
        (Need.EDITS, *writing("a.py", "def two(): pass\n", ONE_FUNCTION["a.py"])),
        (Need.EDITS, *writing("b.py", "")),
        (Need.EDITS, *writing("empty/inner/b.py", "")),
        (Need.EDITS, *writing("logs/deep/b.py", "")),
        (Need.EDITS, *writing("library.yaml", "[")),
        (Need.EDITS, *writing(".librarianignore", "[z-a]")),
        (Need.EDITS, *writing(".git/info/exclude", "", "*.log\nlibrary.yaml\n")),
        (Need.EDITS, *git("add -f logs/deep/a.log", "rm -q --cached logs/deep/a.log")),
        (Need.COMMITS, *git("commit -q --allow-empty -m More", f"reset -q {head}")),
        (Need.COMMITS, *git("tag deep/tag", "tag -d deep/tag")),
        (Need.COMMITS, *git("checkout -q --detach", "checkout -q main")),
        (Need.COMMITS, *git("worktree add -q --detach ../second", "worktree remove ../second")),
    ]
    for number, (need, do, undo) in enumerate(cases):
        assert settled(repository) == set(), number
        do()
        assert settled(repository) == {need}, number
        undo()
    Ledger(repository).record("model_selection", "a", {})
    assert settled(repository) == {Need.STORED}


def test_a_new_report_in_an_ignored_folder_is_seen(project):
    project.commit({".gitignore": "out/\n", "librarian.toml": "reports.paths = ['out/*.xml']", "out/other": ""})
    project.refresh()
    assert settled(project.repository) == set()
    project.write({"out/coverage.xml": ""})
    assert settled(project.repository) == {Need.STORED}


def test_a_fetch_calls_for_an_inspection_only_if_it_brought_something(project, tmp_path):
    project.commit(ONE_FUNCTION)
    repository = checkouts.register(Home(project.home), project.root.as_uri())
    settled(repository)
    before = statuses_of([repository], True)["project"]
    checkouts.fetch(repository)
    assert statuses_of([repository], True)["project"] == before
    project.commit({"b.py": ""})
    checkouts.fetch(repository)
    assert statuses_of([repository], True)["project"].needs != before.needs


def test_a_change_that_no_fingerprint_covers_is_seen_once_the_status_is_old(project):
    project.commit(ONE_FUNCTION)
    repository = checkouts.register(Home(project.home), str(project.root))
    settled(repository)
    later = time.time() + cache.MAX_AGE_SECONDS + 1
    with mock.patch("time.time", return_value=later):
        assert statuses_of([repository], True)["project"].at == later


@pytest.fixture
def many(project):
    """More unbuilt repositories than one tick takes on."""
    for number in range(6):
        each = Project.create(project.root.with_name(f"r{number}"), project.home)
        checkouts.register(Home(project.home), str(each.root))
    made = Deployment(each)
    yield made
    made.instance.dispose()


def test_ticks_that_are_out_of_time_still_reach_every_repository_once(many, monkeypatch):
    monkeypatch.setattr(changes, "INSPECT_SECONDS", 0)
    ticks = [[run.partition_key for run in many.tick("new_commits", 5).run_requests] for _ in range(6)]
    assert max(map(len, ticks)) == changes.RUNS_A_POLL
    assert sorted(name for tick in ticks for name in tick) == [f"r{number}" for number in range(6)]


def test_a_first_run_does_not_wait_for_an_inspection_of_every_other_repository(many, monkeypatch):
    monkeypatch.setattr(changes, "INSPECT_SECONDS", 0)
    monkeypatch.setattr(cache, "MIN_INSPECTIONS", 1)
    assert [len(many.tick("new_commits", 5).run_requests) for _ in range(3)] == [0, 1, 1]


def test_a_queued_build_holds_off_the_next_and_a_queued_rebuild_does_not(many):
    for name, job in (("r0", "build"), ("r1", "rebuild")):
        submitted(many.instance, job, dg.DagsterRunStatus.QUEUED, {"dagster/partition": name})
    assert {name for _ in range(5) for _, name in many.requested()} == {"r1", "r2", "r3", "r4", "r5"}


def test_a_tick_does_not_wait_for_a_fetch_that_hangs(project):
    project.commit(ONE_FUNCTION)
    repository = checkouts.register(Home(project.home), project.root.as_uri())
    with exclusive_lock(project.home / "locks" / f"fetch+{repository.family}.lock"):
        fetching.fetch_due([repository])
        assert checkouts.last_fetch(repository).at == 0
    eventually(lambda: checkouts.last_fetch(repository).at)


def test_the_behind_check_names_twenty_and_counts_the_rest():
    result = behind_result("files", [Delay(f"r{number:02}", 2 * GRACE, "changed") for number in range(25)])
    assert result.description.endswith("r19 is behind by 1 min (changed); and 5 more")
