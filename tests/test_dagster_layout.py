"""Dagster's private API is used in one package, and the classes that users' settings name stay where they are."""

import ast
import importlib
import inspect
import re
import zlib
from pathlib import Path
from pkgutil import resolve_name

import pytest

import librarian
from librarian.engine import graph
from librarian.engine.step import Stage

ROOT = Path(librarian.__file__).parents[1]
INSTANCE = ROOT / "librarian_assets" / "instance"
PRIVATE_MODULE = re.compile(r"\bdagster\w*(\.\w+)*\._(?!_)")
PRIVATE_IMPORT = re.compile(r"^\s*from dagster\S* import (\([^)]*|.*)\b_[a-zA-Z]", re.MULTILINE)


def files_where(is_found, *packages):
    files = [file for package in packages for file in (ROOT / package).rglob("*.py")]
    return [file for file in files if is_found(file.read_text())]


def uses_foreign_private_attribute(source):
    """Whether it uses some `x._name`, other than one that its own classes define."""
    used, own = set(), {"_replace"}  # NamedTuple's is public.
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Attribute) and re.match("_[^_]", node.attr):
            is_own = isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self"
            (own if is_own else used).add(node.attr)
        elif isinstance(node, ast.FunctionDef):
            own.add(node.name)
    return bool(used - own)


def test_only_the_instance_package_imports_dagsters_private_modules():
    def is_found(source):
        return PRIVATE_MODULE.search(source) or PRIVATE_IMPORT.search(source)

    found = files_where(is_found, "librarian", "librarian_assets", "librarian_resources")
    assert {file.parent for file in found} == {INSTANCE}, found


def test_only_the_instance_package_uses_dagsters_private_attributes():
    found = files_where(uses_foreign_private_attribute, "librarian_assets", "librarian_resources")
    assert {file.parent for file in found} == {INSTANCE}, found


@pytest.mark.parametrize(
    ("module", "name", "needs"),
    [
        ("librarian_assets.event_log", "EventLog", "dagster"),
        ("librarian_assets.instance.sqlite", "PooledSqliteRuns", "dagster"),
        ("librarian_assets.instance.sqlite", "PooledSqliteSchedules", "dagster"),
        ("librarian_assets.fleet.storage", "Storage", "dagster_postgres"),
        ("librarian_assets.fleet.launcher", "Launcher", "dagster_celery"),
    ],
)
def test_a_class_that_a_released_dagster_yaml_names_keeps_its_path(module, name, needs):
    """Librarian never rewrites a dagster.yaml that the user has edited, or copied from deploy/."""
    pytest.importorskip(needs)
    assert getattr(importlib.import_module(module), name).__module__ == module


def test_no_step_reads_from_a_later_stage():
    """One edge that runs backwards is enough for Dagster's UI to draw the stages out of order."""
    steps, order = graph.steps(), list(Stage)
    edges = [(steps[name], step) for step in steps.values() for name in step.reads]
    assert [(a.name, b.name) for a, b in edges if order.index(a.stage) > order.index(b.stage)] == []


# The methods that instance/ replaces or relies on. dagster_internals.txt has a checksum of the source of each.
RELIED_ON = {
    "storage.event_log.sqlite.sqlite_event_log:SqliteEventLogStorage": "_connect _initdb has_table dispose store_event",
    "storage.event_log.sql_event_log:SqlEventLogStorage": (
        "has_secondary_index _has_asset_key_col_on_connection _store_asset_event"
    ),
    "storage.runs.sqlite.sqlite_run_storage:SqliteRunStorage": "__init__ from_local connect",
    "storage.schedules.sqlite.sqlite_schedule_storage:SqliteScheduleStorage": "__init__ from_local connect",
    "storage.asset_check_execution_record:AssetCheckExecutionRecord": "targets_latest_materialization",
    "definitions.data_version:DataProvenance": "from_tags",
    "definitions.data_version:CachingStaleStatusResolver": "_is_dep_updated",
}
PRUNED_TABLES = ("event_logs", "asset_event_tags", "asset_check_executions")


def internals():
    for owner, names in RELIED_ON.items():
        for name in names.split():
            source = inspect.getsource(getattr(resolve_name(f"dagster._core.{owner}"), name))
            yield f"{owner.partition(':')[2]}.{name} {zlib.crc32(source.encode()):08x}"
    tables = resolve_name("dagster._core.storage.event_log.schema:SqlEventLogStorageMetadata").tables
    yield from (f"{name} {' '.join(tables[name].columns.keys())}" for name in PRUNED_TABLES)


def test_the_parts_of_dagster_that_the_instance_package_relies_on_are_unchanged():
    """After an upgrade, read what changed in those that differ, adapt instance/, and then update the file."""
    assert list(internals()) == Path(__file__).with_name("dagster_internals.txt").read_text().splitlines()
