"""`export`, `sql` and frames say what the tables that they read may lack."""

import json

import pytest

from librarian import api
from librarian.engine import graph
from librarian.engine.table_gaps import FIRST_TABLES

WIDE = "class Base:\n    def run(self): pass\n" + "".join(
    f"class Kind{n}(Base):\n    def run(self): pass\ndef call{n}(it: Base): it.run()\n" for n in range(101)
)


@pytest.fixture(scope="module")
def wide(indexed_project):
    return indexed_project({"wide.py": WIDE})


def categories(gaps):
    return {gap["category"] for gap in gaps}


def test_export_warns_of_the_calls_that_it_leaves_out_and_keeps_its_data_clean(wide):
    outcome = wide.run("export", "calls")
    assert {json.loads(line)["target"] for line in outcome.out.splitlines()} == {"wide.py::Base.run"}
    assert "too many callers and overrides" in outcome.err
    assert "wide.py::Base.run" in outcome.err
    assert wide.run("export", "entities").err == ""


@pytest.mark.parametrize("scope", [(), ("--all",)])
def test_sql_gives_the_gaps_of_the_tables_that_it_reads(wide, scope):
    def found(query):
        return categories(wide.json("sql", query, *scope)["gaps"])

    assert found("WITH c AS (FROM Calls) SELECT count(*) FROM c, coverage_lines") == {"dispatch", "coverage"}
    assert found("SELECT name AS calls FROM entities") == set()


def test_a_query_too_deep_to_analyse_is_still_answered(wide):
    reply = wide.json(
        "sql", " UNION ".join(["SELECT target FROM dispatches, (FROM calls LIMIT 1)", *["SELECT 'a'"] * 400])
    )
    assert (reply["total"], "dispatch" in categories(reply["gaps"])) == (2, True)


def test_frames_have_them_too(wide):
    with wide.environment(), api.open(wide.root) as opened:
        for frame in (opened.frame("calls"), opened.sql_frame("FROM calls WHERE line > $line", line=3)):
            assert categories(frame.attrs["gaps"]) == {"dispatch"}
        assert categories(opened.sql("FROM call_edges").gaps) == {"dispatch"}


def test_every_gap_of_a_map_or_of_a_real_index_bears_on_some_table(wide):
    steps = graph.steps()
    assert {table for tables in FIRST_TABLES.values() for table in tables} <= steps.keys()
    known = {category for step in steps.values() if step.is_map for category in step.gaps}
    known |= set(wide.column("SELECT category FROM gaps"))
    assert known - {"product"} <= FIRST_TABLES.keys()  # Only the map of that name has requirements.
