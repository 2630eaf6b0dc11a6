"""How much of its interval each sensor's tick takes with many repositories, by the records of a real daemon.

    python benchmarks/fleet.py REPOSITORY [--repositories 200]

REPOSITORY is cloned that many times, and every second clone is registered by its URL. Only one is built and evaluated.
The others get hard links to its snapshot, under a manifest that names their own sources: a sensor cannot tell that
from a build. Runs are created and queued, which is part of a tick, but none is launched.

With LIBRARIAN_POSTGRES_URL (an empty database) and LIBRARIAN_REDIS_URL set, the instance has a fleet's settings.
"""

import argparse
import json
import math
import os
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

from librarian.engine.observation import Observation
from librarian.features.evaluation.runs import recorded_runs
from librarian.repositories import checkouts
from librarian.sources import git
from librarian.store.files import write_atomically
from librarian.store.home import Home
from librarian.store.ledger import Ledger
from librarian_assets.definitions import definitions
from librarian_assets.instance.home import open_instance
from librarian_assets.instance.process import start_dagster

FLEET_SETTINGS = Path(__file__).parents[1] / "deploy" / "dagster.yaml"
FIRST_SECONDS_EACH = 0.25
IDLE_SECONDS, BURST_SECONDS = 65, 30  # The first covers a fetch of every URL.
ROUND_SECONDS = 5  # The daemon starts ticks only this often.
AUTHOR = ("-c", "user.name=Author One", "-c", "user.email=one@example.com")


def register(home, source, count):
    """Returns the clones."""
    clones, repositories = [home.path.with_name(f"r{number:04}") for number in range(count)], []
    for number, clone in enumerate(clones):
        subprocess.run(["git", "clone", "--quiet", source, clone], check=True)
        repositories.append(checkouts.register(home, clone.as_uri() if number % 2 else str(clone), say=lambda _: None))
    built, cases = repositories[0], home.path.with_name("cases.jsonl")
    cases.write_text(json.dumps({"query": "main", "files": [next(iter(Observation(built).tree.entries))]}))
    for command in (["refresh"], ["eval", "--cases", str(cases)]):
        subprocess.run([sys.executable, "-m", "librarian", *command], cwd=built.root, check=True, capture_output=True)
    (evaluated,) = recorded_runs(built)
    for repository in repositories:
        if repository != built:
            shutil.copytree(built.folder / "snapshots", repository.folder / "snapshots", copy_function=os.link)
            shutil.copyfile(built.folder / "current", repository.folder / "current")
            Ledger(repository).record("evaluation", repository.name, evaluated)
        (manifest,) = repository.folder.glob("snapshots/*/manifest.json")
        own = {"sources": Observation(repository).digests(), "by_dagster": True}
        write_atomically(manifest, json.dumps(json.loads(manifest.read_bytes()) | own), durable=False)
    return clones


def hold_runs(home):
    file = home.dagster / "dagster.yaml"
    open_instance(home).dispose()
    settings = yaml.safe_load((FLEET_SETTINGS if "LIBRARIAN_POSTGRES_URL" in os.environ else file).read_text())
    settings["concurrency"]["runs"]["max_concurrent_runs"] = 0
    file.write_text(yaml.safe_dump(settings))


def watch(home, instance, clones):
    """Returns when each phase began and ended."""
    command = ["dev", "--module-name=librarian_assets.definitions", "--port=0", "--log-level=error"]
    phases = {}

    def phase(name, seconds):
        phases[name] = (time.time() - 1, time.time() + seconds - 1)
        time.sleep(seconds)

    with start_dagster(home, *command) as daemon:
        while not instance.all_instigator_state():
            if daemon.poll() is not None:
                sys.exit("Dagster did not start")
            time.sleep(0.2)
        phase("first look", max(BURST_SECONDS, FIRST_SECONDS_EACH * len(clones)))
        phase("idle", IDLE_SECONDS)
        if instance.get_runs_count():
            sys.exit("The sensors took the copied snapshots for outdated")
        for clone in clones:
            git.run(clone, *AUTHOR, "commit", "--quiet", "--allow-empty", "--message=Change")
        phase("all changed", BURST_SECONDS)
        os.killpg(daemon.pid, signal.SIGKILL)
        print(f"Runs queued in {BURST_SECONDS} s after a commit in each: {instance.get_runs_count()}")
    return phases


def report(home, instance, phases):
    intervals = {
        sensor.name: math.ceil(sensor.minimum_interval_seconds / ROUND_SECONDS) * ROUND_SECONDS
        for sensor in definitions(home).sensors
    }
    print(f"{'Tick / interval: median, most':<32}", *(f"{name:>14}" for name in phases), "   ticks  failed")
    for state in sorted(instance.all_instigator_state(), key=lambda state: state.instigator_name):
        if interval := intervals.get(state.instigator_name):
            ticks = [t for t in instance.get_ticks(state.instigator_origin_id, state.selector_id) if t.end_timestamp]
            cells = []
            for start, end in phases.values():
                shares = [(t.end_timestamp - t.timestamp) / interval for t in ticks if start <= t.timestamp < end]
                cells.append(f"{statistics.median(shares):.2f}, {max(shares):.2f}" if shares else "no tick")
            failed = sum(tick.is_failure for tick in ticks if tick.timestamp < end - interval)
            name = f"{state.instigator_name} ({interval} s)"
            print(f"{name:<32}", *(f"{cell:>14}" for cell in cells), f"{len(ticks):8}{failed:8}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--repositories", type=int, default=200)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder).resolve() / "home"
        os.environ.update(
            LIBRARIAN_HOME=str(path), DAGSTER_HOME=str(path / "dagster"), LIBRARIAN_VECTORS__ENABLED="false"
        )
        home = Home(path)
        clones = register(home, arguments.repository.resolve(), arguments.repositories)
        hold_runs(home)
        with open_instance(home) as instance:
            instance.all_instigator_state()  # Creates its tables before the daemon can.
            report(home, instance, watch(home, instance, clones))


if __name__ == "__main__":
    main()
