"""What Dagster's UI shows and launches, through its GraphQL API. Each test leaves the repositories built and green."""

import json
import re
import sys
from dataclasses import replace
from pathlib import Path
from unittest import mock

import dagster as dg
import pytest

from librarian.engine import graph
from librarian.engine.step import Check, Stage
from librarian.features.llm.describing import Described
from librarian.features.llm.results import recorded
from librarian.store import doc_feedback_file
from librarian.store.files import exclusive_lock
from librarian.store.ledger import Ledger
from librarian_assets.assets import SLOW
from librarian_assets.build import check_result
from librarian_assets.sensors import fetching
from librarian_resources.llm import Llm
from tests.dagster_deployment import BUILDERS, LOCATION, METADATA, Deployment, Ui, values
from tests.harness import ONE_FUNCTION, Project

BY_HAND = "__ASSET_JOB"


@pytest.fixture(scope="module")
def project(tmp_path_factory, commit_and_index):
    folder = tmp_path_factory.mktemp("ui")
    return commit_and_index(Project.create(folder / "project", folder / "home"), ONE_FUNCTION)


@pytest.fixture(scope="module")
def other(project, commit_and_index):
    return commit_and_index(Project.create(project.root.with_name("other"), project.home), ONE_FUNCTION)


@pytest.fixture(scope="module")
def ui(project, other):
    with project.environment(), Ui.of(deployment := Deployment(project)) as opened, deployment.instance:
        yield opened


@pytest.fixture(scope="module")
def nodes(ui):
    fields = (
        "assetKey { path } groupName kinds description dependencyKeys { path } internalFreshnessPolicy { __typename }"
    )
    return {node["assetKey"]["path"][0]: node for node in ui.ask(f"{{ assetNodes {{ {fields} }} }}")}


def functions_in(project):
    return [row["subject"] for row in project.results("map", "identity") if row["kind"] == "function"]


def test_the_lineage_has_six_stages_and_no_edge_runs_backwards(nodes):
    stage = {name: list(Stage).index(node["groupName"]) for name, node in nodes.items()}
    edges = {(stage[key["path"][0]], stage[name]) for name, node in nodes.items() for key in node["dependencyKeys"]}
    assert all(source <= target for source, target in edges)
    assert edges >= {(number, number + 1) for number in range(5)}  # So the UI can draw them in no other order.


def test_every_released_asset_keeps_its_name_and_stage(nodes):
    """Asset names are public. Add a new asset to the file, and never take one out."""
    assets = {f"{node['groupName']} {name}" for name, node in nodes.items()}
    assert assets == set(Path(__file__).with_name("assets.txt").read_text().splitlines())


def test_one_kind_selects_the_maps(project, nodes):
    maps = {row["name"] for row in project.results("map", "--limit", 99)}
    assert {name for name, node in nodes.items() if "map" in node["kinds"]} == maps


def test_every_asset_job_sensor_and_schedule_is_described(ui, nodes):
    fields = " ".join(f"{kind} {{ name description }}" for kind in ("jobs", "sensors", "schedules"))
    query = f"""query($at: RepositorySelector!) {{
        repositoryOrError(repositorySelector: $at) {{ ... on Repository {{ {fields} }} }}
    }}"""
    listed = {each["name"]: each for kind in ui.ask(query, at=LOCATION).values() for each in kind} | nodes
    assert listed.keys() > {"build", "embed", "summarize", "narrate", "review_docs", "evaluate", "verify", "nightly"}
    assert [name for name, each in listed.items() if not each["description"]] == [BY_HAND]


def test_a_run_says_which_steps_worked_and_its_maps_are_readable(project, ui):
    deep = "/".join(["a_folder_with_a_long_name"] * 6)
    project.commit({f"{deep}/last.py": "def two(): pass\n"})
    (run,) = ui.follow(*BUILDERS)
    assert (run.job, run.status, run.made.keys()) == ("build", "SUCCESS", {*graph.steps(), "snapshot"})
    steps = {name: (run.made[name]["reused"], run.made[name]["seconds"] > 0) for name in graph.steps()}
    assert (steps["entities"], steps["call_rules"], set(steps.values())) == (
        (False, True),
        (True, False),
        {(False, True), (True, False)},
    )
    listed = re.findall(r"(\w+) [\d.]+ s", run.made["snapshot"]["steps_run"])
    assert set(listed) == {name for name, (reused, _) in steps.items() if not reused}

    def rows(name):
        return list(map(json.loads, run.made[name]["preview"]["records"]))

    (cut,) = [row["subject"] for row in rows("identity") if row["subject"].endswith("/last.py::two")]
    assert cut.startswith("…")
    assert rows("structure")[0]["languages"] == "python"
    assert rows("ownership")[0]["experts"] == "Author One (100%)"
    for name in (name for name, step in graph.steps().items() if step.is_map):
        columns = {each["name"]: each["description"] for each in run.made[name]["dagster/column_schema"]["columns"]}
        assert all(columns.values()), name
        assert set(re.findall(r"^-- column (\w+)", graph.steps()[name].sql, re.M)) < columns.keys(), name
    assert run.made["entities"]["dagster/column_schema"]["columns"][0]["description"].startswith("A file's path")
    project.git("reset", "-q", "--hard", "HEAD~")
    project.refresh()


def test_materializing_or_backfilling_one_map_publishes_it(project, other, ui):
    commit = project.commit({"a.py": "def three(): pass\n"})
    run = ui.launch(BY_HAND, "project", ["identity"], [("identity", "rows_are_grounded"), ("identity", "behind")])
    assert [ui.check("identity", name)[0] for name in ("rows_are_grounded", "behind")] == ["SUCCEEDED"] * 2
    assert (
        {"identity", "entities", "snapshot"} < run.made.keys() - {"call_rules"} == run.made.keys()
    )  # All that changed.
    assert (project.results("repos")[1]["commit"], functions_in(project)) == (commit, ["a.py::three"])

    commit = other.commit({"a.py": "def four(): pass\n"})
    assert [run.status for run in ui.backfill(["identity"], ["other"])] == ["SUCCESS"]
    assert (other.results("repos")[0]["commit"], functions_in(other)) == (commit, ["a.py::four"])
    (backfill,) = ui.ask("{ partitionBackfillsOrError { ... on PartitionBackfills { results { status } } } }")[
        "results"
    ]
    assert backfill["status"] == "COMPLETED_SUCCESS"


def test_rebuild_needs_no_tag_notices_a_difference_and_keeps_the_ledger(project, ui):
    preview = """mutation($at: ScheduleSelector!) { scheduleDryRun(selectorData: $at, timestamp: 1893553200) {
        ... on DryRunInstigationTick { evaluationResult { runRequests { runKey runConfigYaml } } }
    } }"""
    requests = ui.ask(preview, at=LOCATION | {"scheduleName": "nightly"})["evaluationResult"]["runRequests"]
    assert requests == [{"runKey": name, "runConfigYaml": "{}\n"} for name in ("other", "project")]

    Ledger(project.repository).record("model_selection", "kept", {})
    project.commit({"a.py": "def five(): pass  # TODO: finish\n"})
    faulty = replace(graph.steps()["comments"], function=lambda context: context.db.replace("comments", []))
    with mock.patch.dict(graph.steps(), comments=faulty):
        project.refresh()
    run = ui.launch("rebuild", "project")
    assert (run.status, any(each.get("reused") for each in run.made.values())) == ("SUCCESS", False)
    status, description = ui.check("snapshot", "rebuild_matches")
    assert (status, "comments" in description) == ("FAILED", True)
    assert project.column("SELECT text FROM comments") == ["TODO: finish"]
    assert project.column("SELECT subject FROM ledger") == ["kept"]

    assert ui.launch(BY_HAND, "project", [], [("snapshot", "rebuild_matches")]).status == "SUCCESS"
    assert ui.check("snapshot", "rebuild_matches")[0] == "SUCCEEDED"
    ui.deployment.verify(store=["snapshot", "entities"])  # Its materializations must not hide the checks' results.
    shown = [("snapshot", "rebuild_matches"), ("entities", "entity_ids_are_unique"), ("entities", "behind")]
    assert [ui.check(*each)[0] for each in shown] == ["SUCCEEDED"] * 3


def test_a_run_with_no_partition_asks_for_one(ui):
    assert "This run has no repository" in ui.launch("build", None).errors[0]["message"]


def test_a_slow_step_that_is_off_says_so_and_is_never_materialized(ui, nodes):
    assert ui.launch("embed", "project").made == {}
    for _ in range(3):
        ui.deployment.verify(1000, store=SLOW)
    for name in SLOW:
        how = f"Off. To turn it on, set `{'vectors' if name == 'embeddings' else 'llm'}.enabled = true`"
        assert (nodes[name]["description"][: len(how)], nodes[name]["internalFreshnessPolicy"]) == (how, None)
        assert (ui.partitions(name), ui.check(name, "behind")[1][: len(how)]) == (([], []), how)
        (said,) = ui.asset(name, f'assetObservations(partitions: ["other"]) {{ {METADATA} }}')["assetObservations"]
        assert values(said)["state"].startswith(how)


def test_verify_repeats_every_partition_and_leaves_none_unsynced(ui):
    ui.deployment.cursors.pop("verify", None)
    ui.deployment.verify(store=["quality"])  # It reports what `refresh` built.
    for _ in range(2):
        ui.deployment.verify(40, store=["files"])
    latest = ui.asset("files", f"assetMaterializations(limit: 2) {{ partition {METADATA} }}")["assetMaterializations"]
    assert {each["partition"]: values(each)["verified"] for each in latest} == {"other": True, "project": True}
    assert ui.asset("quality", 'staleStatus(partition: "project")') == {"staleStatus": "FRESH"}


def test_verify_keeps_a_failed_check_until_its_own_repository_passes(ui):
    check, deployment = graph.checks_of("entities")[0], ui.deployment

    def turn():
        made, _ = deployment.verify(4000, store=["entities"])
        return next(name for asset, name in made if asset == "entities"), ui.check("entities", check.name)[0]

    failing = turn()[0]
    metadata = check_result(check, {check.name: {"count": 1}}, failing).metadata
    failure = dg.AssetCheckEvaluation(dg.AssetKey("entities"), check.name, False, metadata)
    deployment.instance.report_runless_asset_event(failure)
    (another,) = {"project", "other"} - {failing}
    assert [turn(), turn()] == [(another, "FAILED"), (failing, "SUCCEEDED")]


def test_a_docs_review_that_has_no_model_and_writes_nothing_is_off_and_no_failure(project, ui):
    project.write({"README.md": "# One\n", doc_feedback_file.FILE: "[another tool's review"})
    project.refresh()
    with mock.patch.dict("os.environ", LIBRARIAN_DOCS__WRITE_FEEDBACK="true"):
        run = ui.launch("review_docs", "project")
    assert (run.status, run.made) == ("SUCCESS", {})
    project.write({"README.md": None, doc_feedback_file.FILE: None})
    project.refresh()


def test_a_moved_repository_is_named_fails_in_one_line_and_is_green_again_once_back(project, ui):
    ui.deployment.ahead = 0
    ui.deployment.requested(0)
    away = project.root.rename(project.root.with_name("away"))
    cause = f"{project.root} is gone. Restore it, or run: librarian repos remove project"
    for after, ages in ((14, range(14, 30)), (30, range(44, 60))):
        ui.deployment.verify(after, store=["files"])
        status, description = ui.check("files", "behind")
        age, named = re.fullmatch(r"project is behind by (\d+) s \((.*)\)", description).groups()
        assert (status, int(age) in ages, named) == ("FAILED", True, cause)

    (run,) = ui.follow(*BUILDERS)
    ((error, stack, chain),) = map(dict.values, run.errors)
    assert (run.status, error.partition(": ")[2], stack, chain) == ("FAILURE", f"{cause}\n", [], [])
    assert (ui.partitions("risk")[1], hasattr(sys, "tracebacklimit")) == (["project"], False)

    away.rename(project.root)
    assert [run.status for run in ui.follow(*BUILDERS)] == ["SUCCESS"]
    ui.deployment.verify(store=["files"])
    assert (ui.partitions("risk")[1], ui.check("files", "behind")[0], ui.follow(*BUILDERS)) == ([], "SUCCEEDED", [])


def test_broken_settings_are_the_cause_and_mending_them_is_enough(project, ui):
    project.write({"librarian.toml": "[broken"})
    (run,) = ui.follow(*BUILDERS)
    assert ("librarian.toml" in run.errors[0]["message"], ui.partitions("risk")[1]) == (True, ["project"])
    ui.deployment.verify(60, store=["snapshot"])
    assert "librarian.toml" in ui.check("snapshot", "behind")[1]

    project.write({"librarian.toml": None})
    assert [run.status for run in ui.follow(*BUILDERS)] == ["SUCCESS"]
    assert ui.partitions("risk")[1] == []


def test_a_failed_blocking_check_keeps_the_last_snapshot(project, ui):
    check = Check("no_text", "files", "Text files are bad.", True, "SELECT path FROM files WHERE path LIKE '%.txt'")
    project.write({"b.txt": "bad"})
    unlocked = []

    def summarize(_, repository, *rest):
        with exclusive_lock(repository.lock_file, patience=0):
            unlocked.append(repository.name)
        return Described()

    with mock.patch.multiple(graph, checks=lambda: (check,), checks_of=lambda name: [check] * (name == "files")):
        outcome, run = project.run("refresh"), ui.launch(BY_HAND, "project", ["snapshot"])
        with mock.patch.object(Llm, "summarize", summarize), mock.patch.dict("os.environ", LIBRARIAN_LLM__ENABLED="1"):
            ui.launch(BY_HAND, "project", ["files", "llm_summaries"])
    assert unlocked == ["project"]  # A slow step that follows the failed build does not hold its lock.
    assert (outcome.status, '{"path": "b.txt"}' in outcome.err) == (4, True)
    assert ('{"path": "b.txt"}' in run.errors[0]["message"], "snapshot" in run.made) == (True, False)
    assert "b.txt" not in project.column("SELECT path FROM files")
    project.write({"b.txt": None})
    assert [run.status for run in ui.follow(*BUILDERS)] == ["SUCCESS"]


def test_the_model_runs_once_for_a_commit_and_its_check_fails_on_a_planted_result(project, ui, llm):
    served = llm.serve(project.at(project.root))
    with served.environment():
        with mock.patch.dict("os.environ", LIBRARIAN_LLM__DAILY_TOKENS="1"):
            run = ui.launch("summarize", "project")
        assert (run.status, run.made, "llm.daily_tokens" in run.errors[0]["message"]) == ("FAILURE", {}, True)

        runs = ui.follow("waiting_summaries")
        assert [json.loads(run.made["llm_summaries"]["work"])["described"] for run in runs] == [3, 3]
        assert (len(llm.requests), ui.partitions("llm_summaries")) == (6, (["other", "project"], []))
        project.write({"b.py": "def edited(): pass\n"})
        assert ui.follow("waiting_summaries") == []
        project.write({"b.py": None})

        ledger = Ledger(project.repository)
        replace(next(iter(recorded(ledger))), provenance=None).record(ledger)
        assert (ui.launch("narrate", "project").status, ui.check("llm_narratives", "llm_mandate")[0]) == (
            "SUCCESS",
            "FAILED",
        )
        for each in (project, served.at(project.root.with_name("other"))):
            each.refresh()
        ui.deployment.verify()
        made = ui.deployment.verify(4000)[0] | ui.deployment.verify(40)[0]
    assert {key for key in made if key[0] in SLOW} == {
        ("llm_summaries", "other"),
        ("llm_summaries", "project"),
        ("llm_narratives", "project"),
    }


def test_a_url_is_fetched_built_and_embedded(project, ui, tmp_path, model_folder, monkeypatch):
    monkeypatch.setattr(fetching, "WAIT_SECONDS", None)
    for name in ("project", "other"):
        project.run("repos", "remove", name)
    origin = Project.create(tmp_path / "far", project.home)
    origin.commit(ONE_FUNCTION)
    outside = origin.at(tmp_path)
    outside.use_vectors(model_folder)
    outside.json("index", "--no-build", origin.root.as_uri())
    with outside.environment():
        ui.deployment.tick("registered_repositories")
        commit = origin.commit({"a.py": 'def two():\n    """Refunds an order."""\n'})
        assert ui.launch(BY_HAND, "far", ["snapshot"]).made["snapshot"]["commit"] == commit  # By hand, it fetches.
        (run,) = ui.follow("waiting_texts")
        stored = run.made["embeddings"]["dagster/row_count"]
        assert (json.loads(run.made["embeddings"]["work"]), ui.partitions("embeddings")) == (
            {"embedded": stored},
            (["far"], []),
        )
        (run,) = ui.follow("stored_changes")
        assert run.made["vectors"]["reused"] is False
        assert outside.results("sql", "SELECT len(text_hashes) AS n FROM vectors", "--repo", "far") == [{"n": stored}]

        origin.root.rename(tmp_path / "moved")
        ui.deployment.ahead += 61
        (run,) = ui.follow("new_commits")
        assert (run.status, run.errors[0]["stack"]) == ("FAILURE", [])
        assert "cannot be fetched" in ui.deployment.verify(60)[1]["commits"].description
