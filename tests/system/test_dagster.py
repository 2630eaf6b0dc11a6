"""The sensors and `index`, on a real Dagster instance. What the UI shows of runs is in test_dagster_ui.py."""

import shutil
from datetime import timedelta

import dagster as dg
import pytest
from dagster._core.events import StepMaterializationData
from dagster._core.execution.plan.objects import StepSuccessData

from librarian.engine import graph
from librarian.engine.build import Build
from librarian.model.staleness import STALENESS
from librarian.store.home import Home
from librarian.store.ledger import Ledger
from librarian_assets.assets import domains
from librarian_assets.definitions import definitions
from librarian_assets.instance.home import open_instance
from librarian_assets.sensors import cleanup, fetching
from librarian_assets.sensors.changes import SETTLE_SECONDS, UNSETTLED_SECONDS, advance
from librarian_resources.store import lease_file
from tests.dagster_deployment import Deployment, submitted
from tests.harness import ONE_FUNCTION, Project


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


def test_every_asset_is_partitioned_and_has_its_domains_policy(tmp_path):
    (tmp_path / "config.toml").write_text("llm.enabled = true\nnightly.hour = 4")
    loaded = definitions(Home(tmp_path))
    specs = {spec.key.to_user_string(): spec for spec in loaded.resolve_all_asset_specs()}
    assert loaded.resolve_schedule_def("nightly").cron_schedule == "0 4 * * *"
    for name, spec in ((name, specs[name]) for name in domains()):
        assert spec.partitions_def.name == "repository"
        limit = STALENESS[domains()[name]].limit
        assert spec.freshness_policy.fail_window.to_timedelta() == (limit or timedelta(minutes=1))
    assert specs["commits"].freshness_policy.fail_window.to_timedelta() == timedelta(minutes=5)
    assert specs["files"].metadata["staleness_limit"] == "0 s"
    assert {dep.asset_key.to_user_string() for dep in specs["entities"].deps} == {"contents", "files"}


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
    assert made["structure"].metadata["preview"].records[0].data["subject"] == "."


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
    assert request.run_config == {"ops": {}}  # By default, a run fetches.
    assert "cannot be fetched" in outside.json("status", "--repo", "project")["defeaters"][0]["description"]
    assert "cannot be fetched" in deployment.verify(60)[1]["commits"].description


def test_current_assets_are_verified_just_often_enough_and_others_are_not(project, deployment):
    watched = ("entities", "commits")
    made, checks = deployment.verify(store=watched)
    version = made["entities", "project"].tags["dagster/data_version"]
    assert made["entities", "project"].metadata["refresh"].value
    assert made["structure", "project"].metadata["preview"].records[0].data["subject"] == "."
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

    def run_of(asset):
        run = submitted(instance, "build", dg.DagsterRunStatus.SUCCESS, {})
        dagster_event = dg.DagsterEvent(
            "ASSET_MATERIALIZATION",
            "build",
            event_specific_data=StepMaterializationData(dg.AssetMaterialization(asset, partition="project")),
        )
        instance.report_dagster_event(dagster_event, run.run_id)
        return run.run_id

    shown, oldest, newest = map(run_of, ("contents", "head", "head"))
    monkeypatch.setattr(cleanup, "RUNS_KEPT", 1)
    monkeypatch.setattr(cleanup, "CHECK_RESULTS_KEPT", 2)
    check = deployment.verify(store=["entities", "embeddings"])[1]["entities"]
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
    assert instance.fetch_observations(dg.AssetKey("embeddings"), 99).records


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


def test_a_failed_rebuild_is_repeated_unless_only_a_slow_step_failed(project, deployment):
    tags = {"dagster/partition": "project", "dagster/sensor_name": "new_commits"}

    def requested_after(*succeeded, **selection):
        run = submitted(deployment.instance, "rebuild", dg.DagsterRunStatus.QUEUED, tags, **selection)
        assert not deployment.tick("new_commits").run_requests
        for step in succeeded:
            done = dg.DagsterEvent("STEP_SUCCESS", "rebuild", event_specific_data=StepSuccessData(1.0), step_key=step)
            deployment.instance.report_dagster_event(done, run.run_id)
        deployment.instance.report_run_failed(run)
        return [run.job_name for _ in range(2) for run in deployment.tick("new_commits", 5).run_requests]

    assert requested_after("build_index") == requested_after(step_keys_to_execute=["embeddings"]) == []
    assert requested_after(asset_selection={dg.AssetKey("embeddings")}) == []
    assert [requested_after() for _ in range(4)] == [["rebuild"], [], [], ["rebuild"]]  # It backs off for 30 s.


def test_a_querys_own_snapshot_is_not_reported_and_does_not_stand_in_for_a_build(project, deployment):
    deployment.verify()
    project.write({"a.py": "def two(): pass\n"})
    with Build(project.repository, print, steps=["entities"]) as build:
        build.publish()
    made, checks = deployment.verify(60)
    assert (checks["entities"].passed, any("refresh" in each.metadata for each in made.values())) == (False, False)
    assert (deployment.requested(), deployment.requested()) == ([], [("settled_edits", "project")])
