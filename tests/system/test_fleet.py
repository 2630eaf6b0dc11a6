"""A fleet on loopback: real Postgres, Redis, daemon and workers, from the settings and commands in deploy/."""

import importlib.util
import os
import re
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
from contextlib import ExitStack, closing
from pathlib import Path
from unittest import mock

import dagster as dg
import pytest
import yaml
from dagster._core.events import JobFailureData, RunFailureReason
from dagster._core.launcher import WorkerStatus
from dagster._core.test_utils import create_run_for_test

from librarian.errors import BadInput
from librarian.repositories import checkouts
from librarian.store.cache import Cache
from librarian.store.home import Home
from librarian.store.registry import registered
from librarian_assets.instance.home import open_instance
from librarian_assets.runs import PARTITION_TAG, TASK_TAG, WORKER_TAG, busy_repositories
from librarian_assets.sensors import cleanup
from librarian_resources.store import lease_file
from tests import servers
from tests.dagster_deployment import submitted
from tests.harness import Project
from tests.system.test_up import eventually

MISSING = [
    *(name for name in ("initdb", "redis-server") if not servers.program(name)),
    *(name for name in ("dagster_celery", "dagster_postgres") if not importlib.util.find_spec(name)),
]
pytestmark = pytest.mark.skipif(
    bool(MISSING) and not os.environ.get("REQUIRE_FLEET"),
    reason=f"A fleet needs PostgreSQL's and Redis's servers and the fleet extra. Not found: {', '.join(MISSING)}",
)

DEPLOY = Path(__file__).parents[2] / "deploy"
SERVICES = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]
LEASE_SECONDS = 10
STATUS = dg.DagsterRunStatus
SOURCES = {
    "a": {"a.py": "def one(): return two()\ndef two(): pass\n"},
    "b": {"b.go": "package b\nfunc One() { Two() }\nfunc Two() {}\n"},
    "c": {"c.ts": "export function one() { two() }\nfunction two() {}\n"},
    "d": {"d.rs": "pub fn one() { two() }\nfn two() {}\n"},
    "e": {"E.java": "class E { void one() { two(); } void two() {} }\n"},
    # Enough files for the pool of processes, which a Celery task itself may not start. Its run is the last to start.
    "lost": {f"m{number}.py": f"def f{number}(): pass\n" for number in range(64)},
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    assert not MISSING
    folder = tmp_path_factory.mktemp("fleet")
    made = Home(folder / "home")
    settings = yaml.safe_load((DEPLOY / "dagster.yaml").read_text())
    settings["run_launcher"]["config"]["lease_seconds"] = LEASE_SECONDS
    settings["run_monitoring"]["poll_interval_seconds"] = 2
    made.dagster.mkdir(parents=True)
    (made.dagster / "dagster.yaml").write_text(yaml.safe_dump(settings))
    with servers.postgres(folder) as postgres, servers.redis(folder) as redis:
        variables = {"LIBRARIAN_POSTGRES_URL": postgres, "LIBRARIAN_REDIS_URL": redis}
        variables |= {"LIBRARIAN_HOME": str(made.path), "DAGSTER_HOME": str(made.dagster)}
        with mock.patch.dict(os.environ, variables | {"LIBRARIAN_VECTORS__ENABLED": "false"}):
            yield made


@pytest.fixture
def instance(home):
    with open_instance(home) as opened:
        yield opened
        opened.wipe()


def command_of(service):
    name, *arguments = SERVICES[service]["command"]
    return [Path(sys.executable).with_name(name), *arguments]


def runs_of(instance, name):
    return instance.get_runs(dg.RunsFilter(tags={PARTITION_TAG: name}), ascending=True)


def start_fleet(stack, home, logs):
    """Returns the workers by name, once both are ready."""

    def start(name, command):
        return stack.enter_context(servers.running(command, logs / f"{name}.log", cwd=home.dagster))

    start("daemon", command_of("daemon"))
    names = ("one@fleet", "two@fleet")
    workers = {name: start(name, [*command_of("worker"), f"--hostname={name}", "--loglevel=info"]) for name in names}
    for name, worker in workers.items():
        servers.wait_for_line(worker, logs / f"{name}.log", f"{name} ready")
    return workers


def test_two_workers_build_six_repositories_and_a_killed_workers_run_is_retried(home, instance, tmp_path):
    places = {}
    for number, (name, files) in enumerate(SOURCES.items()):
        source = Project.create(tmp_path / name, home.path)
        source.commit(files)
        places[name] = source.root.as_uri() if number in (1, 3) else source.root
    fleet, local = Project(tmp_path, home.path), Project(tmp_path, tmp_path / "local")

    with ExitStack() as stack:
        workers = start_fleet(stack, home, tmp_path)
        # A writer in its cache stops that build half-way, for as long as it takes to kill the worker.
        lost = fleet.at(places["lost"])
        assert len(fleet.results("index", "--no-build", *places.values())) == 6
        Cache(lost.repository.cache_file, home.is_shared).close()
        with closing(sqlite3.connect(lost.repository.cache_file, isolation_level=None)) as writer:
            writer.execute("BEGIN IMMEDIATE")
            assert writer.execute("PRAGMA journal_mode").fetchone() == ("delete",)
            for place in places.values():  # Meanwhile.
                local.json("refresh", "--repo", place)
            eventually(lambda: list(lost.repository.folder.glob("work")))
            (killed,) = runs_of(instance, "lost")
            assert killed.status == STATUS.STARTED
            servers.kill_family(workers[killed.tags[WORKER_TAG]])
        eventually(lambda: len(instance.get_runs(dg.RunsFilter(statuses=[STATUS.SUCCESS]))) == 6)

    failed, retry = runs_of(instance, "lost")
    (failure,) = instance.all_logs(failed.run_id, dg.DagsterEventType.RUN_FAILURE)
    assert f"{killed.tags[WORKER_TAG]} took the run, and its lease has lapsed" in failure.dagster_event.message
    assert (failed.run_id, retry.parent_run_id, retry.status) == (killed.run_id, killed.run_id, STATUS.SUCCESS)
    assert retry.tags[WORKER_TAG] != killed.tags[WORKER_TAG]
    others = [run for name in "abcde" for run in runs_of(instance, name)]
    assert [run.status for run in others] == [STATUS.SUCCESS] * 5
    assert {run.tags[WORKER_TAG] for run in others} == set(workers)
    for name in SOURCES:
        built, expected = (each.at(registered(Home(each.home))[name].root).tables() for each in (fleet, local))
        assert built["entities"]
        assert built == expected


def launched(instance, name, status):
    """A run as the daemon leaves it, once it has gone to Celery."""
    return submitted(instance, "build", status, {PARTITION_TAG: name, TASK_TAG: "task"})


def leases_for(seconds):
    from librarian_assets.fleet.leases import Leases

    return Leases(os.environ["LIBRARIAN_REDIS_URL"], seconds)


def let_lapse(instance, run):
    assert leases_for(1).take(run.run_id, "paused")
    eventually(lambda: instance.run_launcher.has_lapsed(run))


def supervised(leases, run_id):
    """Whether the lease held, and the exit status of a process that runs until its input closes."""
    from librarian_assets.fleet.supervisor import supervise

    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as process:
        is_held = supervise(process, leases, run_id)
    return is_held, process.returncode


def test_no_clock_or_lock_fails_a_run_that_waits_in_the_queue_or_holds_its_lease(home, instance):
    waiting, running = launched(instance, "waiting", STATUS.STARTING), launched(instance, "running", STATUS.STARTED)
    assert leases_for(600).take(running.run_id, "elsewhere")
    lease_file(home, running.run_id).parent.mkdir(parents=True, exist_ok=True)
    lease_file(home, running.run_id).touch()  # As if its lock could not be seen from here.
    with mock.patch("time.time", return_value=4e9):
        assert busy_repositories(instance, home) == {"waiting", "running"}
        assert instance.run_launcher.check_run_worker_health(running).status == WorkerStatus.RUNNING
    assert [instance.get_run_by_id(run.run_id).status for run in (waiting, running)] == [waiting.status, running.status]


def test_a_worker_writes_to_a_run_only_after_its_launcher_has(instance):
    from librarian_assets.fleet.supervisor import wait_for_launcher

    run = instance.add_run(dg.DagsterRun("build", tags={TASK_TAG: "of the run that this one retries"}))
    threading.Timer(0.2, instance.add_run_tags, [run.run_id, {TASK_TAG: "own"}]).start()
    wait_for_launcher(instance, run.run_id, "own")
    assert instance.get_run_by_id(run.run_id).tags[TASK_TAG] == "own"


def test_a_run_of_the_command_line_needs_no_lease(instance):
    run = create_run_for_test(instance, "build", status=STATUS.STARTED)
    assert instance.run_launcher.check_run_worker_health(run).status == WorkerStatus.RUNNING


def test_a_run_lost_before_its_start_is_left_to_dagster_and_a_failed_step_to_the_sensors(home, instance):
    lost, broken = launched(instance, "lost", STATUS.STARTING), launched(instance, "broken", STATUS.STARTED)
    instance.report_run_failed(broken, "A step failed.", JobFailureData(None, RunFailureReason.STEP_FAILURE))
    let_lapse(instance, lost)
    assert busy_repositories(instance, home) == {"lost"}
    retried = [instance.get_run_by_id(run.run_id).tags["dagster/will_retry"] for run in (lost, broken)]
    assert retried == ["true", "false"]
    instance.add_run_tags(lost.run_id, {"dagster/auto_retry_run_id": launched(instance, "lost", STATUS.SUCCESS).run_id})
    assert busy_repositories(instance, home) == set()


def test_a_worker_back_from_a_pause_kills_its_run_and_nobody_takes_that_again(instance):
    run, leases = launched(instance, "paused", STATUS.STARTED), instance.run_launcher.leases
    let_lapse(instance, run)
    assert not leases.take(run.run_id, "another")
    assert supervised(leases, run.run_id) == (False, -signal.SIGKILL)
    assert instance.run_launcher.check_run_worker_health(run).status == WorkerStatus.FAILED


def test_a_worker_that_cannot_reach_redis_kills_its_run(home):
    from librarian_assets.fleet.leases import Leases

    with socket.create_server(("127.0.0.1", 0)) as silent:
        leases = Leases(f"redis://127.0.0.1:{silent.getsockname()[1]}", 1)
        assert supervised(leases, "run") == (False, -signal.SIGKILL)


def test_cancelling_reaches_a_running_run_and_ends_a_waiting_one(instance):
    running, waiting = launched(instance, "a", STATUS.STARTED), launched(instance, "b", STATUS.STARTING)
    leases = leases_for(600)
    assert leases.take(running.run_id, "worker")
    assert all(instance.run_launcher.terminate(run.run_id) for run in (running, waiting))
    statuses = [instance.get_run_by_id(run.run_id).status for run in (running, waiting)]
    assert (statuses, supervised(leases, running.run_id)) == ([STATUS.CANCELING, STATUS.CANCELED], (True, 0))


def test_postgres_is_tidied_unless_it_holds_the_assets_of_others(home, instance, project, monkeypatch):
    monkeypatch.setattr(cleanup, "RUNS_KEPT", 0)
    name = checkouts.register(home, str(project.root)).name
    theirs = create_run_for_test(instance, "their_job", status=STATUS.SUCCESS)

    def left_after(*assets):
        launched(instance, name, STATUS.SUCCESS)
        for asset in assets:
            instance.report_runless_asset_event(dg.AssetMaterialization(asset, partition=name))
        assert cleanup.clean_up(instance, home)
        return len(instance.fetch_materializations(dg.AssetKey("files"), 9).records), instance.get_run_ids()

    assert left_after("files", "files") == (1, [theirs.run_id])
    reports, runs = left_after("files", "their_asset")
    assert (reports, len(runs)) == (2, 2)


def test_a_worker_refuses_embedded_vectors_and_a_home_without_a_fleets_settings(home, tmp_path, monkeypatch):
    from librarian_assets.fleet.worker import create_app

    with pytest.raises(BadInput, match=r"Copy deploy/dagster\.yaml"):
        create_app(Home(tmp_path))
    monkeypatch.setenv("LIBRARIAN_VECTORS__ENABLED", "true")
    with pytest.raises(BadInput, match=r"Set vectors\.url"):
        create_app(Home(home.path))


def test_the_containers_publish_nothing_beyond_loopback_and_have_no_default_password():
    assert [port for service in SERVICES.values() for port in service.get("ports", [])] == ["127.0.0.1:3000:3000"]
    uses = re.findall(r"\$\{\w+(..)", (DEPLOY / "compose.yaml").read_text())
    assert set(uses) == {":?"}
