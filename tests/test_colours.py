import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from librarian.colours import without_colours
from librarian.sources.reports.formats import read_report
from tests.features.search.test_stack_traces import FILES

ESCAPES = ["\x1b", "#x1B", "&#27;", "&#x1b;", "&amp#27;", "[NON-XML-CHAR-0x1B]", "\ufffd", "\u241b", "^[", ""]


@given(
    st.lists(st.tuples(st.sampled_from(["1", "1;31", "38;5;208", "39;49;00"]), st.text("ab m]:/.\n1"))),
    st.sampled_from(ESCAPES),
)
def test_colours_leave_only_the_text_however_the_escape_is_written(pieces, escape):
    coloured = "".join(f"{escape}[{code}m{text}" for code, text in pieces) + f"{escape}[0m."
    assert without_colours(coloured) == "".join(text for _, text in pieces) + "."


def test_links_and_erases_go_too():
    assert without_colours("\x1b[2K\x1b]8;;file:///a.py\x1b\\a.py\x1b]8;;\x07:3\x1b(B\x1b[m") == "a.py:3"


@pytest.mark.parametrize("text", [r"print('\x1b[31mred\033[0m')", "rate(hits[5m]) - rate(hits[0m])", "^[[:alpha:]]m"])
def test_code_that_only_looks_like_colours_is_kept(text):
    assert without_colours(text) == text


@pytest.mark.parametrize("ci", ["", "true"], ids=["short diff", "whole diff, which pytest cuts when coloured"])
def test_pytests_report_reads_the_same_in_colour(tmp_path, monkeypatch, ci):
    monkeypatch.setenv("CI", ci)
    (tmp_path / "test_a.py").write_text("def test_a():\n    assert {'a': 1} == {'a': 2}\n")

    def report(colour):
        command = [sys.executable, "-m", "pytest", f"--color={colour}", "--junitxml=junit.xml"]
        subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120)
        return (tmp_path / "junit.xml").read_text()

    coloured, plain = report("yes"), report("no")
    assert "#x1B[" in coloured
    assert read_report(coloured).records[0]["message"] == read_report(plain).records[0]["message"]


@pytest.mark.parametrize("escape", ["\x1b", "&#27;", "&#x1B;"])
def test_control_characters_that_xml_forbids_do_not_cost_the_report(escape):
    failure = f'<failure message="{escape}[31mred{escape}[0m\x08&#7;"/>'
    [record] = read_report(f'<testsuite><testcase name="a">{failure}</testcase></testsuite>').records
    assert (record["outcome"], record["message"]) == ("failed", "red\ufffd\ufffd")


def test_a_coloured_trace_gets_the_answers_of_a_plain_one(project, commit_and_index):
    commit_and_index(project, FILES)
    trace = 'Traceback (most recent call last):\n  File {0}"shop/core.py"{1}, line {0}3{1}, in {0}total{1}\nTypeError'
    for command in ("search", "context", "ask"):
        plain = project.results(command, trace.format("", ""))
        assert "shop/core.py" in str(plain)
        assert project.results(command, trace.format("\x1b[35m", "\x1b[0m")) == plain
