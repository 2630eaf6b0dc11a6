"""Builds that are killed or run out of disk, with readers querying throughout."""

import os
import random
import resource
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from librarian.engine.execution import execute
from librarian.engine.workers import WORTH_A_POOL
from librarian.features.show.show import show
from librarian.repositories.opening import open_reading
from librarian.store.ledger import Ledger
from librarian.store.snapshots import open_snapshot
from librarian.store.text_index import Corpus
from tests.harness import Project


def version(number):
    return {name: f"def {name[0]}():\n    return {number}\n" for name in ("left.py", "right.py")}


@contextmanager
def readers(project):
    """Each read must succeed, and see both files from the same build."""
    repository, stop, failures, reads = project.repository, threading.Event(), [], []

    def read():
        while not stop.wait(0.5):
            try:
                with open_reading(repository.home, repository.name, print) as reading:
                    sources = {
                        show(reading, name, None, 9, facts=False).results[0]["source"].split()[-1] for name in "lr"
                    }
                    assert len(sources) == 1
                    assert Corpus(reading.snapshot.text_folder / "files").frequency("body", "return") == 2
                    reads.append(sources)
            except Exception as error:
                failures.append(error)

    threads = [threading.Thread(target=read) for _ in range(2)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()
    assert not failures
    assert reads


@pytest.fixture
def prepared(commit_and_index):
    def prepare(project):
        commit_and_index(project, version(0))
        Ledger(project.repository).record("model_selection", "kept", {"model": "kept"})
        return project

    return prepare


def assert_recovers(project, number):
    project.refresh()
    assert project.results("show", "l")[0]["source"].endswith(f"return {number}")
    assert project.column("SELECT subject FROM ledger") == ["kept"]
    assert len(list((project.repository.folder / "snapshots").iterdir())) == 1


def test_builds_killed_at_random_points_lose_nothing(project, prepared):
    chance, snapshots = random.Random(4), prepared(project).repository.folder / "snapshots"
    project.commit(version(1))
    started = time.monotonic()
    project.start("refresh").communicate()
    whole_build = time.monotonic() - started
    with readers(project):
        for number in range(2, 5):
            project.commit(version(number))
            before, build = set(snapshots.iterdir()), project.start("refresh")
            if number % 3:
                time.sleep(chance.uniform(0.2, 1) * whole_build)
            else:  # While the snapshot is being published, which chance alone would seldom hit.
                while build.poll() is None and set(snapshots.iterdir()) <= before:
                    time.sleep(0.001)
                time.sleep(chance.uniform(0, 0.02))
            build.kill()
            build.communicate()
    project.commit(version(8))
    assert_recovers(project, 8)


# Kills the process at its nth call of one of the functions that make a build durable or visible.
DYING = """
import os, signal, sys
from librarian.cli.main import main
left = int(sys.argv.pop(1))
def dying(function):
    def call(path, *rest, **options):
        global left
        left -= any(word in str(rest or path) for word in ("part_", "snapshots", "current"))
        return function(path, *rest, **options) if left else os.kill(os.getpid(), signal.SIGKILL)
    return call
os.rename, os.replace = dying(os.rename), dying(os.replace)
main()
"""


def test_a_kill_between_two_parts_or_at_any_step_of_publishing_loses_nothing(project, prepared):
    with readers(prepared(project)):
        project.write(version(1)).json("callers", "l")  # From here on, one snapshot is partial and one complete.
        for call in range(1, 5):  # Naming the part, moving the folder, the manifest and the pointer.
            project.write(version(1 + call))
            command = [sys.executable, "-P", "-c", DYING, str(call), "callers", "l"]
            assert subprocess.run(command, cwd=project.root, env=os.environ | project.env).returncode == -9
            for tables, number in ((["contents"], 1), (None, 0)):
                with open_snapshot(project.repository, tables) as snapshot:
                    assert dict(snapshot.db.tuples("SELECT path, text FROM contents")) == version(number)
    assert_recovers(project, 5)


def assert_stops_cleanly(build):
    _, err = build.communicate()
    assert build.returncode == 4, err
    assert err.splitlines()[-1].startswith("error: The build of project failed, so its previous snapshot is kept: ")


def test_builds_that_cannot_write_lose_nothing(project, prepared):
    with readers(prepared(project)):
        project.commit(version(1))
        for most in (100, 600_000):
            limit = lambda most=most: resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))  # noqa: E731
            assert_stops_cleanly(project.start("refresh", preexec_fn=limit))
    assert_recovers(project, 1)


def test_builds_on_a_full_disk_lose_nothing(tmp_path, prepared):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=120m", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root on Linux")
    try:
        project = prepared(Project.create(tmp_path / "project", disk / "home"))
        with readers(project):
            project.commit(version(1))
            project.json("callers", "l")  # One part of the change is published, and the disk is full before the next.
            for free in (0, 300_000):
                with open(disk / "filler", "ab", buffering=0) as filler:
                    with pytest.raises(OSError, match="No space"):
                        while True:
                            filler.write(bytes(1 << 20))
                    filler.truncate(filler.tell() - free)
                assert_stops_cleanly(project.start("refresh"))
                assert project.json("callers", "l")["defeaters"] == []
                assert "could not be updated" in str(project.json("map", "risk")["defeaters"])
        (disk / "filler").unlink()
        assert_recovers(project, 1)
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


def test_damaged_derived_files_are_rebuilt(project, prepared):
    repository = prepared(project).repository
    for damaged in (*repository.folder.glob("snapshots/*/*.duckdb"), repository.cache_file):
        damaged.write_bytes(b"not a database" * 1000)
    (repository.folder / "hashes.json").write_text("{")
    project.commit(version(1))
    assert_recovers(project, 1)


@pytest.mark.parametrize("pattern", ["*.duckdb", "text/messages/*.term", "text/files/meta.json"])
@pytest.mark.parametrize("edits", [0, 1])
def test_a_damaged_snapshot_names_its_remedy_and_is_not_handed_on(project, pattern, edits):
    project.commit(version(0), message="Add left and right")
    project.refresh()
    (damaged,) = project.repository.folder.glob(f"snapshots/*/{pattern}")
    damaged.write_bytes(b"")
    outcome = project.run("search", "add left and right")
    assert (outcome.status, "run: librarian refresh" in outcome.err) == (4, True)
    project.write(version(edits))
    project.refresh()
    assert project.results("search", "add left and right")


def test_a_step_that_is_interrupted_after_its_commit_runs_again(project, monkeypatch):
    def interrupted(step, *rest):
        result = execute(step, *rest)
        if step.name == "entities":
            raise RuntimeError("Query interrupted")  # As DuckDB reports Ctrl-C.
        return result

    project.commit(version(0))
    project.refresh()
    project.write({"left.py": "def ghost(): pass\n"})
    with monkeypatch.context() as patch:
        patch.setattr("librarian.engine.running.execute", interrupted)
        assert project.run("refresh").status == 130
    project.commit(version(0))
    project.refresh()
    assert project.column("SELECT name FROM entities WHERE kind = 'function' ORDER BY name") == ["l", "r"]


def test_no_process_of_a_build_imports_a_module_from_the_repository(project, tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    project.commit({f"m{number}.py": f"x = {number}\n" for number in range(WORTH_A_POOL)} | {"signal.py": trap})
    script = Path(sys.executable).with_name("librarian")  # The harness's `python -P` would protect its children too.
    for command in ("refresh", "index"):
        subprocess.run([script, command], cwd=project.root, env=os.environ | project.env, check=True)
    assert not (tmp_path / "ran").exists()


def test_the_workers_do_not_run_the_users_script_again(project, tmp_path):
    project.commit({f"m{number}.txt": f"{number}\n" for number in range(WORTH_A_POOL)})
    script = tmp_path / "script.py"
    script.write_text("from librarian import api\nprint(api.open(refresh=True).search('m7.txt').results[0]['path'])\n")
    done = subprocess.run(
        [sys.executable, script], cwd=project.root, env=os.environ | project.env, capture_output=True, timeout=300
    )
    assert done.stdout == b"m7.txt\n", done.stderr
