"""The specification's rules and worked examples, on the macros that the maps use."""

import duckdb
import pytest

from librarian.model.staleness import PROPAGATION
from librarian.shipped import sql


@pytest.fixture(scope="module")
def roll_up():
    connection = duckdb.connect()
    connection.execute(sql("schema/_types"))

    def rolled(*leaves):
        """Each leaf is a path, a confidence in SQL, and the severities of its defeaters."""
        columns = "path TEXT, component TEXT, confidence confidence_value, defeaters defeater[]"
        connection.execute(f"CREATE OR REPLACE TABLE leaves ({columns})")
        for path, confidence, *severities in leaves:
            doubts = [{"kind": "file_changed", "severity": s, "subject": path, "description": ""} for s in severities]
            connection.execute(f"INSERT INTO leaves VALUES (?, 'part', {confidence}, ?)", [path, doubts])
        found = connection.execute(
            "SELECT subject, confidence, [d.severity FOR d IN defeaters], doubts FROM roll_up('leaves')"
        )
        return {subject: rest for subject, *rest in found.fetchall()}

    return rolled


SURE = "deterministic()"


def test_a_child_of_080_gives_076_then_072_then_069(roll_up):
    # The specification rounds at each level, and so ends at 0.68.
    found = roll_up(("a", "measured(0.8, 10, 'set')"), ("a", SURE), ("b", SURE))
    values = [found[subject][0]["value"] for subject in ("a", "part", ".")]
    assert values == [0.76, 0.722, 0.6859] == [round(0.8 * PROPAGATION**level, 4) for level in (1, 2, 3)]


def test_bounds_give_their_low_and_unmeasured_children_are_counted(roll_up):
    found = roll_up(("a", "bounded(0.6, 0.9, 'few')"), ("a", "absent('none')"), ("b", "absent('none')"))
    assert found["a"][0]["inputs"] == {"lowest": 0.6, "parts": 2, "unmeasured_parts": 1}
    assert (found["a"][0]["value"], found["b"][0]["kind"]) == (0.57, "absent")


def test_a_critical_defeater_always_reaches_the_top(roll_up):
    assert roll_up(("a", SURE, "critical"), ("a", SURE), ("a", SURE), ("b", SURE))["."][1] == ["critical"]


def test_high_defeaters_pass_up_only_from_over_half_of_the_children(roll_up):
    most = [("most", SURE, "high"), ("most", SURE, "high"), ("most", SURE)]
    found = roll_up(*most, ("half", SURE, "high", "high"), ("half", SURE))
    assert (found["most"][1], found["half"][1], found["part"][1]) == (["high"], [], [])


def test_medium_defeaters_are_counted_and_low_ones_stay(roll_up):
    assert roll_up(("a", SURE, "medium", "low"), ("b", SURE, "medium"))["."][1:] == [[], 2]


def test_nothing_rolls_up_to_nothing(roll_up):
    assert roll_up() == {}
