"""Opens the Dagster instance in Librarian's home, and writes its dagster.yaml."""

import json
from pathlib import Path

import dagster as dg

from librarian.shipped import ROOT
from librarian.store.files import exclusive_lock, write_atomically
from librarian.store.home import Home

_SQLITE = "librarian_assets.instance.sqlite"


def open_instance(home: Home) -> dg.DagsterInstance:
    """Overwrites the home's dagster.yaml with the shipped one, unless the user has edited it."""
    home.create()
    # Without the lock, two processes that create Dagster's databases at the same time can both fail.
    with exclusive_lock(home.dagster / "setup.lock"):
        shipped = (ROOT / "dagster.yaml").read_text(encoding="utf-8") + _storage_settings(home)
        active, last_shipped = home.dagster / "dagster.yaml", home.dagster / "dagster.shipped.yaml"
        is_edited = active.exists() and not (last_shipped.exists() and last_shipped.read_bytes() == active.read_bytes())
        if not is_edited:
            write_atomically(last_shipped, shipped, durable=False)
            write_atomically(active, shipped, durable=False)
        instance = dg.DagsterInstance.from_config(str(home.dagster))
        instance.get_runs_count()  # Storage is created on first use.
        instance.get_dynamic_partitions("")
    return instance


def is_owned(instance: dg.DagsterInstance, home: Home) -> bool:
    """Whether this is the instance in Librarian's home, and not a deployment that is shared with other projects."""
    return instance.root_directory == str(home.dagster)


def event_log_folder(home: Home) -> Path:
    return home.dagster / "history" / "runs"


def _storage_settings(home: Home) -> str:
    """These settings contain the home's path, so they cannot be in the shipped file."""
    storages = {
        "event_log_storage": ("librarian_assets.event_log", "EventLog", event_log_folder(home)),
        "run_storage": (_SQLITE, "PooledSqliteRuns", home.dagster / "history"),
        "schedule_storage": (_SQLITE, "PooledSqliteSchedules", home.dagster / "schedules"),
    }
    lines = []
    for key, (module, name, folder) in storages.items():
        storage = {"module": module, "class": name, "config": {"base_dir": f"{folder}/"}}
        lines.append(f"\n{key}: {json.dumps(storage, ensure_ascii=False)}\n")
    return "".join(lines)
