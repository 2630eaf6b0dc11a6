"""The assets, checks, sensors and schedule, on a real Dagster instance."""

import shutil
import time
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from unittest import mock

import dagster as dg
import duckdb
import pytest
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteJobOrigin, RemoteRepositoryOrigin
from dagster._core.test_utils import create_run_for_test

from librarian.engine import graph
from librarian.engine.step import Check
from librarian.features.llm.results import recorded
from librarian.model.staleness import STALENESS
from librarian.store.ledger import Ledger
from librarian_assets.assets import ASSETS, domains
from librarian_assets.definitions import definitions
from librarian_assets.instance.home import open_instance
from librarian_assets.sensors import cleanup, fetching
from librarian_assets.sensors.changes import SETTLE_SECONDS, UNSETTLED_SECONDS, advance
from librarian_resources.store import lease_file
from tests.harness import ONE_FUNCTION, Project

BUILDERS = ("new_commits", "settled_edits", "stored_changes")


class Deployment:
    """Evaluates sensors as the daemon does, on a clock that the test moves."""

    def __init__(self, project):
        self.home = project.repository.home
        (self.home.path / "config.toml").write_text("vectors.enabled = false")
        self.instance, self.definitions = open_instance(self.home), definitions(self.home)
        self.resources = {"repositories": self.definitions.resources["repositories"]}
        self.cursors, self.ahead = {}, 0
        self.tick("registered_repositories")

    def tick(self, name, after=0):
        self.ahead += after
        repository = self.definitions.get_repository_def()
        sensor = repository.get_sensor_def(name)
        options = {"repository_def": repository, "resources": self.resources}
        context = dg.build_sensor_context(self.instance, self.cursors.get(name), **options)
        partitions = dg.partition_loading_context(dynamic_partitions_store=self.instance)
        with context, partitions, mock.patch("time.time", return_value=time.time() + self.ahead):
            result = sensor.evaluate_tick(context)
        self.cursors[name] = result.cursor
        for request in result.dynamic_partitions_requests or []:
            if isinstance(request, dg.AddDynamicPartitionsRequest):
                self.instance.add_dynamic_partitions("repository", request.partition_keys)
            else:
                self.instance.delete_dynamic_partition("repository", *request.partition_keys)
        return result

    def requested(self, after=5):
        """Over one tick of each sensor that builds."""
        self.ahead += after
        return [(name, run.partition_key) for name in BUILDERS for run in self.tick(name).run_requests]

    def verify(self, after=0, store=()):
        """The materializations and checks reported. Only those of the assets in `store` are kept, as that is slow."""
        events = self.tick("verify", after).asset_events
        for event in events:
            if event.asset_key.to_user_string() in store:
                self.instance.report_runless_asset_event(event)
        checks = {e.asset_key.to_user_string(): e for e in events if isinstance(e, dg.AssetCheckEvaluation)}
        made = {
            (e.asset_key.to_user_string(), e.partition): e for e in events if isinstance(e, dg.AssetMaterialization)
        }
        return made, checks

    def run(self, job, assets=None):
        selection = assets and [dg.AssetKey(name) for name in assets]
        return self.definitions.resolve_job_def(job).execute_in_process(
            instance=self.instance, partition_key="project", asset_selection=selection, raise_on_error=False
        )


def submitted(instance, job, status, tags):
    """The record of a run that the daemon has made."""
    origin = RemoteJobOrigin(RemoteRepositoryOrigin(RegisteredCodeLocationOrigin("librarian"), "repository"), job)
    return create_run_for_test(instance, job, status=status, tags=tags, remote_job_origin=origin)


@pytest.fixture
def deployment(project, commit_and_index):
    made = Deployment(commit_and_index(project, ONE_FUNCTION))
    yield made
    made.instance.dispose()


@pytest.fixture
def other(project, deployment, commit_and_index):
    made = commit_and_index(Project.create(project.root.with_name("other"), project.home), ONE_FUNCTION)
    deployment.tick("registered_repositories")
    return made


def test_every_asset_is_described_partitioned_and_has_its_domains_policy():
    specs = {spec.key.to_user_string(): spec for asset in ASSETS for spec in asset.specs}
    assert {spec.group_name for spec in specs.values()} == {
        "observe",
        "extract",
        "infer",
        "validate",
        "synthesize",
        "serve",
    }
    for name, spec in specs.items():
        assert spec.description
        assert spec.partitions_def.name == "repository"
        limit = STALENESS[domains()[name]].limit
        assert spec.freshness_policy.fail_window.to_timedelta() == (limit or timedelta(minutes=1))
    assert specs["commits"].freshness_policy.fail_window.to_timedelta() == timedelta(minutes=5)
    assert specs["files"].metadata["staleness_limit"] == "0 s"
    assert {dep.asset_key.to_user_string() for dep in specs["entities"].deps} == {"contents", "files"}


def test_every_released_asset_keeps_its_name_and_stage():
    """Asset names are public. Add a new asset to the file, and never take one out."""
    assets = {f"{spec.group_name} {spec.key.to_user_string()}" for asset in ASSETS for spec in asset.specs}
    assert assets == set(Path(__file__).with_name("assets.txt").read_text().splitlines())


def test_index_records_a_run_with_versions_counts_and_schemas(project):
    project.commit({"a.py": "def one(): pass\n"})
    outcome = project.run("index")
    assert (outcome.out.count(" librarian "), "DEBUG" in outcome.err) == (3, False)
    with open_instance(project.repository.home) as instance:
        (run,) = instance.get_runs()
        events = instance.get_latest_materialization_events([dg.AssetKey(name) for name in graph.steps()])
    assert (run.status, run.tags["dagster/partition"]) == (dg.DagsterRunStatus.SUCCESS, "project")
    made = {key.to_user_string(): event.asset_materialization for key, event in events.items()}
    assert all(each.partition == "project" and each.tags["dagster/data_version"] for each in made.values())
    assert made["entities"].metadata["dagster/row_count"].value == 2
    assert made["entities"].metadata["dagster/column_schema"].value.columns[0].name == "id"
    assert "| subject |" in made["structure"].metadata["preview"].value


def test_materializing_the_snapshot_alone_publishes_nothing_outdated(project, deployment):
    project.write({"a.py": "def two(): pass\n"})
    assert deployment.run("build", ["entities"]).success
    assert project.column("SELECT name FROM entities WHERE kind = 'function'") == ["one"]
    assert deployment.run("build", ["snapshot"]).success
    assert project.column("SELECT subject FROM identity WHERE kind = 'function'") == ["a.py::two"]


def test_a_failed_blocking_check_keeps_the_last_snapshot(project, deployment, monkeypatch):
    check = Check(
        "no_text_files", "files", "Text files are bad.", True, "SELECT path FROM files WHERE path LIKE '%.txt'"
    )
    monkeypatch.setattr(graph, "checks", lambda: (check,))
    project.write({"b.txt": "bad"})
    for _ in range(2):  # The second time, the step itself is up to date.
        outcome = project.run("refresh")
        assert (outcome.status, '{"path": "b.txt"}' in outcome.err) == (4, True)
    assert not deployment.run("build", ["snapshot"]).success
    assert project.column("SELECT path FROM files") == ["a.py"]


def test_the_nightly_rebuild_notices_a_difference_and_keeps_the_ledger(project, deployment):
    schedule = deployment.definitions.get_repository_def().get_schedule_def("nightly")
    context = dg.build_schedule_context(
        deployment.instance,
        repository_def=deployment.definitions.get_repository_def(),
        resources=deployment.resources,
    )
    assert [run.partition_key for run in schedule.evaluate_tick(context).run_requests] == ["project"]
    assert (schedule.cron_schedule, schedule.job_name) == ("0 3 * * *", "rebuild")

    Ledger(project.repository).record("model_selection", "kept", {})
    project.refresh()
    (working,) = project.repository.folder.glob("snapshots/*/librarian.duckdb")
    with duckdb.connect(working) as connection:  # As if a refresh had gone wrong.
        connection.execute("DELETE FROM structure; UPDATE build_log SET version = 'wrong' WHERE step = 'structure'")

    def rebuilt():
        checks = deployment.run("rebuild", ["snapshot"]).get_asset_check_evaluations()
        return next(
            (check.passed, check.metadata["steps"].value) for check in checks if check.check_name == "rebuild_matches"
        )

    passed, steps = rebuilt()
    assert (passed, "structure" in steps) == (False, True)
    assert project.column("SELECT subject FROM structure") == ["."]
    assert project.column("SELECT subject FROM ledger") == ["kept"]
    assert rebuilt() == (True, [])


def test_each_kind_of_change_starts_one_run_for_its_repository_alone(project, deployment, other):
    assert deployment.instance.get_dynamic_partitions("repository") == ["project", "other"]
    assert deployment.requested() == deployment.requested() == []

    for number in range(3):  # A burst.
        project.commit({"a.py": f"x = {number}\n"})
        assert deployment.requested() == []
    assert deployment.requested() == [("new_commits", "project")]
    project.refresh()

    project.write({"a.py": "x = 9\n"})
    assert (deployment.requested(), deployment.requested()) == ([], [("settled_edits", "project")])
    project.refresh()

    Ledger(project.repository).record("model_selection", "a", {})
    assert (deployment.requested(), deployment.requested()) == ([], [("stored_changes", "project")])

    project.run("repos", "remove", "other")
    deployment.tick("registered_repositories")
    assert deployment.instance.get_dynamic_partitions("repository") == ["project"]


def test_a_running_build_holds_off_the_next_unless_its_process_has_died(project, deployment):
    job = deployment.definitions.resolve_job_def("build")
    run = deployment.instance.create_run_for_job(
        job, tags={"dagster/partition": "project"}, status=dg.DagsterRunStatus.STARTED
    )
    project.commit()
    assert deployment.requested() == deployment.requested() == []

    lease = lease_file(deployment.home, run.run_id)
    lease.parent.mkdir(parents=True)
    lease.touch()  # What a killed run leaves.
    assert (deployment.requested(), deployment.requested()) == ([], [("new_commits", "project")])
    assert deployment.instance.get_run_by_id(run.run_id).status == dg.DagsterRunStatus.FAILURE


def test_a_vanished_repository_fails_alone_is_named_and_is_retried_with_back_off(project, deployment, other):
    shutil.rmtree(project.root)
    retried = [("new_commits", "project")]
    assert [deployment.requested(wait) for wait in (0, 5, 20, 11, 50, 11)] == [[], retried, [], retried, [], retried]
    assert not deployment.run("build", ["snapshot"]).success

    other.commit({"b.txt": "three"})
    other.refresh()
    made, checks = deployment.verify()
    assert (checks["entities"].passed, checks["entities"].metadata["repositories"].value) == (False, "project")
    assert "project is behind by" in checks["entities"].description
    assert "is gone" in checks["entities"].description
    assert "verified" not in made["entities", "other"].metadata


def test_a_repository_registered_by_url_is_fetched(project, tmp_path, monkeypatch):
    monkeypatch.setattr(fetching, "WAIT_SECONDS", None)
    project.commit({"a.py": "def one(): pass\n"})
    outside = project.at(tmp_path)
    outside.json("refresh", "--repo", project.root.as_uri())
    clone = project.at(outside.results("repos")[0]["root"])
    deployment = Deployment(clone)

    project.commit({"a.py": "def two(): pass\n"})
    project.git("commit", "-q", "--amend", "-m", "Rewritten")
    assert (deployment.requested(61), deployment.requested()) == ([], [("new_commits", "project")])
    assert outside.json("refresh", "--repo", "project")["commit"] == project.git("rev-parse", "HEAD")

    project.root.rename(tmp_path / "moved")
    deployment.requested(61)
    (request,) = deployment.tick("new_commits", 5).run_requests
    assert request.tags["librarian/fetch"] == "true"
    assert "cannot be fetched" in outside.json("status", "--repo", "project")["defeaters"][0]["description"]
    assert "cannot be fetched" in deployment.verify(60)[1]["commits"].description


def test_current_assets_are_verified_just_often_enough_and_others_are_not(project, deployment):
    watched = ("entities", "commits")
    made, checks = deployment.verify(store=watched)
    version = made["entities", "project"].tags["dagster/data_version"]
    assert made["entities", "project"].metadata["refresh"].value
    assert "| subject |" in made["structure", "project"].metadata["preview"].value
    assert all(check.passed for check in checks.values())

    def reported(after):
        made, checks = deployment.verify(after)
        return {asset: event for (asset, _), event in made.items() if asset in watched}, checks.keys() & set(watched)

    assert reported(0) == ({}, set())
    made, checks = reported(35)
    assert (list(made), checks) == (["entities"], set())
    assert made["entities"].tags["dagster/data_version"] == version
    assert made["entities"].metadata["verified"].value

    project.write({"a.py": "def two(): pass\n"})
    made, checks = reported(300)
    assert (list(made), checks) == (["commits"], {"entities"})


def test_tidying_bounds_the_instance_and_keeps_each_last_materialization(project, deployment, monkeypatch):
    instance, key = deployment.instance, dg.AssetKey("entities")
    shown, oldest, newest = (deployment.run("build", [name]).run_id for name in ("contents", "head", "head"))
    monkeypatch.setattr(cleanup, "RUNS_KEPT", 1)
    monkeypatch.setattr(cleanup, "CHECK_RESULTS_KEPT", 2)
    check = deployment.verify(store=["entities"])[1]["entities"]
    for _ in range(3):
        instance.report_runless_asset_event(check)
        deployment.verify(40, store=["entities"])
    assert len(instance.fetch_materializations(key, 99).records) == 4

    deployment.verify(3600)
    assert len(instance.fetch_materializations(key, 99).records) == 1
    assert len(instance.event_log_storage.get_asset_check_execution_history(check.asset_check_key, 99)) == 2
    assert [run.run_id for run in instance.get_runs()] == [newest, shown]
    assert not list(deployment.home.dagster.rglob(f"{oldest}*"))
    assert instance.fetch_materializations(dg.AssetKey("head"), 99).records


def test_an_instance_that_is_not_librarians_own_is_never_tidied(deployment, tmp_path):
    (tmp_path / "theirs").mkdir()
    with dg.DagsterInstance.local_temp(str(tmp_path / "theirs")) as theirs:
        theirs.report_runless_asset_event(dg.AssetMaterialization("their_asset"))
        cleanup.clean_up(theirs, deployment.home)
        assert len(theirs.fetch_materializations(dg.AssetKey("their_asset"), 9).records) == 1


def test_a_tree_that_never_settles_is_built_all_the_same():
    pending, started = None, []
    for now in range(0, 2 * UNSETTLED_SECONDS, SETTLE_SECONDS):
        pending, is_due = advance(pending, f"state at {now}", now)
        started += [now] * is_due
    assert started == [UNSETTLED_SECONDS]


def test_the_model_runs_once_for_a_commit_and_its_check_fails_on_a_planted_result(project, llm):
    llm.serve(project).commit({"a.py": "def first(): pass\n"})
    project.refresh()
    with project.environment():
        deployment = Deployment(project)

        def requested():
            return [run for after in (0, 5) for run in deployment.tick("waiting_summaries", after).run_requests]

        assert [run.tags["librarian/seconds"] for run in requested()] == ["30"]
        [event] = deployment.run("summarize").get_asset_materialization_events()
        assert (event.materialization.metadata["work"].value["described"], len(llm.requests)) == (3, 3)
        project.write({"a.py": "def first(): return 1\n"})
        assert requested() == []

        ledger = Ledger(project.repository)
        replace(next(iter(recorded(ledger))), provenance=None).record(ledger)
        [check] = deployment.run("narrate").get_asset_check_evaluations()
        assert (check.check_name, check.passed, check.metadata["violations"].value) == ("llm_mandate", False, 1)
    deployment.instance.dispose()
