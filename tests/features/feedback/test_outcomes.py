import pytest

from librarian.features.feedback.outcomes import record_check
from librarian.store.ledger import Ledger
from tests.harness import Project


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    """A note on a.py fails twice. A check of a.py and b.py succeeds before that, and one of b.py fails."""
    folder = tmp_path_factory.mktemp("outcomes")
    project = Project.create(folder / "project", folder / "home")
    project.commit({f"{name}.py": f"def {name}():\n    return '{name}'\n" for name in "abc"})
    project.refresh()
    ledger = Ledger(project.repository)
    both, one = (record_check(ledger, "proceed", paths, "change") for paths in (["a.py", "b.py"], ["b.py"]))
    project.after_checks = project.json("map", "risk")
    [note] = project.results("note", "a", "It never fails.")
    for given, outcome in [(both, "success"), (one, "failure"), (note["id"], "failure"), (note["id"], "failure")]:
        project.last = project.json("feedback", given, "--outcome", outcome)
    project.both = both
    return project


def failing(document):
    return [each["subject"] for each in document["defeaters"] if each["kind"] == "test_failure"]


def test_recording_a_check_leaves_the_index_current(judged):
    assert judged.after_checks["defeaters"] == []
    assert "librarian refresh" not in judged.after_checks["next"]


def test_each_outcome_of_one_claim_counts(judged):
    [row] = judged.last["results"]
    assert (row["kind"], row["subject"], row["successes"], row["failures"]) == ("claim", "a.py::a", 0, 2)


def test_reliability_joins_the_mean_only_where_there_are_outcomes(judged):
    confidence = judged.json("show", "a")["confidence"]
    assert confidence["inputs"] == {"freshness": 1, "coverage": 1, "reliability": 0.5}
    assert confidence["value"] == pytest.approx(0.5 ** (1 / 3), abs=1e-4)
    assert "reliability" not in judged.json("show", "c")["confidence"]["inputs"]
    assert set(judged.column("SELECT confidence.inputs['reliability'] FROM knowledge_coverage")) == {0.4}


def test_outcomes_give_ochiai_suspicion(judged):
    suspicion = dict(judged.rows("SELECT subject, suspicion FROM risk WHERE kind = 'file'"))
    assert suspicion == {"a.py": round(2 / 9**0.5, 2), "b.py": round(1 / 6**0.5, 2), "c.py": None}


def test_an_unknown_id_or_no_outcome_is_bad_input_and_records_nothing(judged):
    ledger = Ledger(judged.repository)
    before = ledger.entries()
    for given in ("nothing", "", "' OR 1=1 --", before[-1].id):
        outcome = judged.run("feedback", given, "--outcome", "failure")
        assert (outcome.status, "No claim, answer or check has the id" in outcome.err) == (2, True)
    assert judged.run("feedback", judged.both).status == 2
    assert judged.run("feedback", judged.both, "--outcome", "maybe").status == 2
    assert ledger.entries() == before


def test_repeated_failures_are_a_defeater_that_follows_a_rename_until_a_success(judged):
    assert (failing(judged.json("show", "a")), failing(judged.json("show", "b"))) == (["a.py"], [])
    judged.git("mv", "a.py", "moved.py")
    judged.commit()
    judged.refresh()
    assert failing(judged.results("map", "risk", "moved.py")[0]) == ["moved.py"]
    assert failing(judged.json("feedback", judged.both, "--outcome", "success")) == []
    assert failing(judged.json("show", "a")) == []
