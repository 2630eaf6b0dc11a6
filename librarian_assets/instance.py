"""The Dagster instance in Librarian's home."""

import json

import dagster as dg

from librarian.shipped import ROOT
from librarian.store.files import exclusive_lock, write_atomically
from librarian.store.home import Home
from librarian_assets.event_log import EventLog


def open_instance(home: Home) -> dg.DagsterInstance:
    """Its dagster.yaml follows the shipped one, until the user edits it."""
    home.create()
    # Under a lock, as two processes that create Dagster's databases at once can fail each other.
    with exclusive_lock(home.dagster / "setup.lock"):
        shipped = (ROOT / "dagster.yaml").read_text(encoding="utf-8") + _event_log_settings(home)
        active, last_shipped = home.dagster / "dagster.yaml", home.dagster / "dagster.shipped.yaml"
        is_edited = active.exists() and not (last_shipped.exists() and last_shipped.read_bytes() == active.read_bytes())
        if not is_edited:
            write_atomically(last_shipped, shipped, durable=False)
            write_atomically(active, shipped, durable=False)
        instance = dg.DagsterInstance.from_config(str(home.dagster))
        instance.get_runs_count()  # Storage is created on first use.
        instance.get_dynamic_partitions("")
    return instance


def _event_log_settings(home: Home) -> str:
    """Not in the shipped file, as they need the home's path."""
    folder = home.dagster / "history" / "runs"
    storage = {"module": EventLog.__module__, "class": EventLog.__name__, "config": {"base_dir": f"{folder}/"}}
    return f"\nevent_log_storage: {json.dumps(storage, ensure_ascii=False)}\n"
