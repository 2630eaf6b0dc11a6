"""`eval`: its figures, its view of the past, its trend and its triggers."""

import json
import time
from types import SimpleNamespace

import dagster as dg
import pytest
from hypothesis import given
from hypothesis import strategies as st

from librarian.errors import BadInput
from librarian.features.evaluation import metrics, triggers
from librarian.features.evaluation.cases import read_cases, split_history
from librarian.repositories.reading import Reading
from librarian.store.snapshots import open_snapshot
from librarian_assets.assets import PARTITIONS
from librarian_assets.evaluation import evaluation
from librarian_assets.sensors.recalibration import recalibration
from librarian_resources.repositories import Repositories
from librarian_resources.store import Store
from tests.harness import Project

CART, MAIL = "def total(cart):\n    return sum(cart)\n", "def send(letter):\n    return letter\n"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Of its last two commits, one can be found from the past. The other's words come only with the commit itself."""
    folder = tmp_path_factory.mktemp("eval")
    project = Project.create(folder / "shop", folder / "home")
    project.commit({"cart.py": CART, "mail.py": MAIL}, "Start")
    project.commit({"notes.txt": "none\n"}, "Notes")
    project.base = project.commit({"notes.txt": "some\n"}, "Notes")
    project.commit({"cart.py": CART + "# rounded\n"}, "Round the cart total")
    project.commit({"mail.py": MAIL + "def quokka_zebra():\n    pass\n"}, "Support quokka zebra")
    project.refresh()
    project.first = project.json("eval")
    return project


def fired(reply):
    return [each["trigger"] for each in reply["triggers"]]


def test_history_is_asked_of_an_index_that_knows_nothing_later(shop):
    (result,) = [row for row in shop.first["results"] if row["task"] == "search"]
    assert (result["base"], result["cases"]) == (shop.base, 2)
    assert result["figures"] == {
        **dict.fromkeys(("recall@1", "recall@5", "recall@10", "precision@1", "ndcg@10"), 0.5),
        "precision@5": 0.1,
    }
    assert result["misses"] == [{"query": "Support quokka zebra", "files": ["mail.py"]}]
    assert shop.results("search", "Support quokka zebra")[0]["path"] == "mail.py"
    assert [(band["claims"], band["observed"], band["holds"]) for band in result["bands"]] == [(1, 1, None)]
    assert not (shop.repository.folder / "past").exists()
    assert shop.git("status", "--porcelain") == ""


def test_own_cases_are_asked_of_today_or_of_their_commit_and_join_the_trend(shop, tmp_path):
    cases = [
        {"query": "quokka", "files": ["./mail.py"]},
        {"query": "quokka", "files": ["mail.py"], "commit": "HEAD~1"},
        {"query": "cart total", "files": ["cart.py", "gone.py"]},
    ]
    (tmp_path / "cases.jsonl").write_text("\r\n".join(map(json.dumps, cases)), encoding="utf-8-sig")
    reply = shop.json("eval", "--cases", tmp_path / "cases.jsonl")
    assert reply["results"][0]["figures"]["recall@5"] == 0.5
    assert ["gone.py"] in [gap["subjects"] for gap in reply["gaps"]]
    tasks = [row["task"] for row in shop.results("eval", "--trend")]
    assert (tasks[0], "search" in tasks) == ("own_cases", True)
    assert shop.run("eval", "--trend").out.split()[4:7] == ["recall@1", "recall@5", "recall@10"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "has no cases"),
        ('{"query": "a", "files": ["a"]}\n{"query"', ":2 is not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ('{"query": "a", "files": "a.py"}', "files must be a list"),
        ('{"query": " ", "files": ["a"]}', "query must be text"),
        ('{"query": "a", "files": ["a"], "commit": "--all"}', "does not have"),
    ],
    ids=["empty", "cut short", "deep", "files", "query", "commit"],
)
def test_a_bad_file_of_cases_is_refused_with_its_cause(shop, tmp_path, text, cause):
    (tmp_path / "cases.jsonl").write_text(text)
    with pytest.raises(BadInput, match=cause):
        read_cases(tmp_path / "cases.jsonl", shop.root)


def test_a_merged_branch_counts_from_its_merge_whatever_its_dates(project):
    project.commit({"cart.py": CART, "mail.py": MAIL})
    project.git("checkout", "-qb", "side")
    side = project.commit({"mail.py": MAIL * 2}, "Send letters twice over", date="2001-01-01T00:00:00Z")
    project.git("checkout", "-q", "main")
    base = project.commit({"cart.py": CART * 2}, "Add the cart up twice")
    project.git("merge", "-q", "--no-edit", "side")
    project.refresh()
    with open_snapshot(project.repository) as snapshot:
        split = split_history(Reading(project.repository, snapshot), 10)
    assert (split.base, [change.commit for change in split.later]) == (base, [side])


@pytest.mark.system
def test_no_history_is_a_gap_and_changed_code_triggers_a_run_in_dagster(project, tmp_path, monkeypatch):
    project.commit({"cart.py": CART, "mail.py": MAIL})
    project.refresh()
    reply = project.json("eval")
    assert (reply["results"], reply["gaps"][-1]["action"]) == ([], "librarian eval --cases FILE")
    project.commit({"cart.py": CART + "# rounded\n"}, "Round the cart total")
    project.refresh()
    resources, name = {"repositories": Repositories(home=str(project.home))}, project.repository.name
    with project.environment(), dg.DagsterInstance.ephemeral() as instance:
        instance.add_dynamic_partitions(PARTITIONS.name, [name])

        def tick():
            return recalibration(dg.build_sensor_context(instance=instance, resources=resources))

        assert (tick().run_requests, tick().asset_events) == ([], [])
        done = dg.materialize(
            [evaluation], instance=instance, resources={"store": Store(**resources)}, partition_key=name
        )
        assert done.asset_materializations_for_node("evaluation")[0].metadata["search recall@5"].value == 1
        assert (tick().run_requests, tick().asset_events) == ([], [])

        window = evaluation.get_asset_spec().freshness_policy.fail_window.to_timedelta().total_seconds()
        later = SimpleNamespace(time=lambda: time.time() + window, monotonic=time.monotonic)
        monkeypatch.setattr("librarian_assets.sensors.recalibration.time", later)
        (repeated,) = tick().asset_events
        assert (repeated.metadata["verified"].value, repeated.metadata["search recall@5"].value) == (True, 1)

        (tmp_path / "cases.jsonl").write_text('{"query": "send a letter", "files": ["cart.py"]}')
        assert "own_cases: 1 case" in project.run("eval", "--cases", tmp_path / "cases.jsonl").out
        (reported,) = tick().asset_events
        assert reported.metadata["own_cases recall@5"].value == 0
        instance.report_runless_asset_event(reported)

        project.commit({"main.go": "package main\n\nfunc main() {}\n", "mail.py": MAIL.replace("letter", "note")})
        project.refresh()
        assert fired(project.json("eval", "--trend")) == ["codebase_change", "domain_shift"]
        outdated = tick()
        assert ([request.partition_key for request in outdated.run_requests], outdated.asset_events) == ([name], [])


def run_at(commit, holds, **changes):
    conditions = {"models": {"embeddings": "one"}, "entities": {str(n): "a" for n in range(10)}, "technologies": ["go"]}
    results = [{"task": "search", "bands": [{"holds": holds}]}]
    return {"commit": commit, "results": results, "conditions": conditions | changes}


@pytest.mark.parametrize(
    ("runs", "now", "expected"),
    [
        ([("a", False), ("b", False), ("c", False)], {}, ["calibration_drift"]),
        ([("a", False), ("b", False), ("b", False)], {}, []),
        ([("a", False), ("b", None), ("c", False), ("d", False)], {}, []),
        ([("a", True)], {"models": {"embeddings": "two"}}, ["model_change"]),
        ([("a", True)], {"entities": {str(n): "ab"[n < 3] for n in range(10)}}, []),
        ([("a", True)], {"entities": {str(n): "ab"[n < 4] for n in range(10)}}, ["codebase_change"]),
        ([("a", True)], {"technologies": ["go", "react"]}, ["domain_shift"]),
        ([("a", True)], {"technologies": []}, []),
    ],
)
def test_each_trigger_fires_at_its_threshold(runs, now, expected):
    found = triggers.triggers([run_at(*run) for run in runs], run_at("z", True, **now)["conditions"])
    assert [each["trigger"] for each in found] == expected


def test_ranking_figures_match_a_worked_example():
    figures = metrics.ranking_figures(["x", "a", "y", "z", "w", "b"], {"a", "b"})
    assert list(figures.values()) == pytest.approx([0, 0.5, 1, 0, 0.2, 0.6053], abs=1e-4)


def test_a_band_is_judged_only_with_enough_claims():
    def holds(right, wrong):
        return metrics.bands([(0.95, True)] * right + [(0.95, False)] * wrong)[0]["holds"]

    assert (holds(45, 5), holds(44, 6), holds(1, 48)) == (True, False, None)


@given(st.lists(st.tuples(st.floats(0, 1), st.booleans())))
def test_each_claim_is_in_one_band(outcomes):
    assert sum(band["claims"] for band in metrics.bands(outcomes)) == len(outcomes)
