import contextlib
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from librarian.sources.reports.formats import read_report
from librarian.sources.reports.records import Malformed
from librarian.text import decode
from tests.service_repository import SERVICE

TEXTS = {file.name: file.read_text(encoding="utf-8") for file in sorted((SERVICE / "reports").iterdir())}


def records(text, *fields):
    found = read_report(text if isinstance(text, str) else json.dumps(text)).records
    return [tuple(record[field] for field in fields) for record in found]


def test_cobertura_and_coverage_py_agree_on_one_run():
    fields = "path", "covered", "missed"
    assert records(TEXTS["cobertura.xml"], *fields) == records(TEXTS["coverage.json"], *fields)
    assert ("shop/export.py", [3, 4, 7], [8, 9, 10, 11]) in records(TEXTS["cobertura.xml"], *fields)


def test_a_go_line_shared_with_a_block_that_did_not_run_is_covered():
    assert records(TEXTS["go.cover"], "covered", "missed")[1] == ([22, 23, 26], [*range(10, 17), 18, 24, 25])


def test_jacoco_is_read_without_fetching_its_dtd():
    text = """<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
        <!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd">
        <report name="a"><group name="g"><package name="com/shop"><sourcefile name="Cart.java">
        <line nr="3" mi="0" ci="2" mb="0" cb="0"/><line nr="4" mi="3" ci="0"/><line nr="5" mi="1" ci="1"/>
        </sourcefile></package></group></report>"""
    assert records(text, "path", "covered", "missed") == [("com/shop/Cart.java", [3, 5], [4])]


def test_what_jacoco_wrote_joins_a_class_and_its_inner_class():
    """Written by JaCoCo 0.8.6. Line 6 throws, line 8 took one of two branches, and 11 and 13 are the inner class's."""
    text = Path(__file__).with_name("jacoco.xml").read_text(encoding="utf-8")
    assert records(text, "path", "covered", "missed") == [("com/shop/Cart.java", [3, 5, 8, 18, 19], [6, 11, 13])]


def test_lcov_merges_the_records_of_one_file():
    text = "SF:a.c\nDA:1,0\nDA:2,0,hash\nend_of_record\nSF:a.c\nDA:1,1e+21\nend_of_record\n"
    assert records(text, "covered", "missed") == [([1], [2])]


def test_junit_reads_nested_suites_errors_and_mavens_times():
    text = """<testsuites><testsuite name="outer"><testsuite name="inner" file="a_spec.rb">
        <testcase name="slow" time="1,234.5"><flakyFailure message="once"/></testcase>
        <testcase name="broken"><error>no database</error></testcase></testsuite></testsuite></testsuites>"""
    assert records(text, "suite", "outcome", "seconds", "message", "path") == [
        ("inner", "passed", 1234.5, "", "a_spec.rb"),
        ("inner", "error", None, "no database", "a_spec.rb"),
    ]


def test_a_test_that_did_not_run_is_not_a_pass():
    text = """<testsuite name="A"><testcase name="Ran" status="run" result="completed"/>
        <testcase name="DISABLED_Off" status="notrun" result="suppressed"/>
        <testcase name="Skips" status="run" result="skipped"/><testcase name="ctest" status="disabled"/></testsuite>"""
    assert records(text, "outcome") == [("passed",), ("skipped",), ("skipped",), ("skipped",)]


def test_sarif_follows_indexes_and_leaves_out_what_is_suppressed():
    rule = {
        "id": "sqli",
        "defaultConfiguration": {"level": "error"},
        "properties": {"security-severity": "8.8"},
        "messageStrings": {"m": {"text": "{0} reaches a query"}},
    }
    place = {"physicalLocation": {"artifactLocation": {"index": 0}, "region": {"startLine": 4}}}
    result = {"ruleIndex": 0, "message": {"id": "m", "arguments": ["name"]}, "locations": [place]}
    others = [{"suppressions": [{"kind": "inSource"}]}, {"baselineState": "absent"}, {"kind": "pass"}]
    run = {
        "tool": {"driver": {"name": "scan", "rules": [rule]}},
        "artifacts": [{"location": {"uri": "my%20app/db.py"}}],
        "results": [result, *(result | other for other in others)],
    }
    fields = "rule", "level", "message", "is_security", "security_severity", "path", "end_line"
    assert records({"version": "2.1.0", "runs": [run]}, *fields) == [
        ("sqli", "error", "name reaches a query", True, 8.8, "my app/db.py", 4)
    ]


def test_a_recursive_function_counts_once_in_a_stack():
    assert records("main;walk;walk;walk 3\nmain;[unknown] 1\n", "function", "self_share", "total_share") == [
        ("main", 0, 1),
        ("walk", 0.75, 0.75),
        ("[unknown]", 0.25, 0.25),
    ]


def test_an_evented_profile_is_weighed_by_time():
    events = [{"type": t, "frame": f, "at": at} for t, f, at in [("O", 0, 0), ("O", 1, 1), ("C", 1, 4), ("C", 0, 4)]]
    document = {
        "shared": {"frames": [{"name": "a"}, {"name": "b"}]},
        "profiles": [{"type": "evented", "events": events}],
    }
    assert records(document, "function", "self_share", "total_share") == [("a", 0.25, 1), ("b", 0.75, 0.75)]


@pytest.mark.parametrize("two", [2, "2", 2.0])
def test_a_spans_kind_and_status_are_read_however_their_number_is_written(two):
    span = {"traceId": "a", "spanId": "b", "startTimeUnixNano": "0", "endTimeUnixNano": "1"}
    document = {"resourceSpans": [{"scopeSpans": [{"spans": [span | {"kind": two, "status": {"code": two}}]}]}]}
    assert records(document, "kind", "is_error") == [("server", True)]


def test_an_address_tells_an_issue_from_a_pull_request_and_from_another_repositorys():
    home = "https://example.com/org/pull"
    closes = [{"number": 1, "url": f"{home}/issues/1"}, {"number": 9, "url": "https://example.com/org/b/issues/9"}]
    items = [
        {"number": 1, "title": "a", "url": f"{home}/issues/1"},
        {"number": 2, "title": "b", "url": f"{home}/pull/2", "state": "MERGED", "closingIssuesReferences": closes},
    ]
    assert records(items, "kind", "closes") == [("issue", []), ("pull_request", [1])]


def test_secrets_and_half_surrogates_do_not_survive_reading():
    token = "ghp_" + "a1" * 18
    assert records([{"number": 1, "title": "\ud800", "body": f"use {token}"}], "title", "body") == [
        ("?", "use REDACTED")
    ]


@pytest.mark.parametrize("name", TEXTS)
def test_a_report_saved_on_windows_reads_the_same(name):
    text = TEXTS[name]
    for encoding in ("utf-8-sig", "utf-16"):
        assert read_report(decode(text.replace("\n", "\r\n").encode(encoding))) == read_report(text)


@pytest.mark.parametrize("name", TEXTS)
def test_a_truncated_report_is_refused_with_that_cause(name):
    text = TEXTS[name]
    with pytest.raises(Malformed, match="cut short"):
        read_report(text[: len(text) * 2 // 3])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("Version 2\nof my notes 3\n", "none of the formats"),
        ('{"name": "web", "version": "1"}', "none of the formats"),
        ('{"errors": [], "results": []}', "none of the formats"),
        ("[" * 100_000, "nested too deeply"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><coverage>&b;</coverage>', "entities"),
        ('<coverage><project><file name="clover.php"/></project></coverage>', "no records"),
        ("SF:a.c\nDA:99999999999,1\nend_of_record", "covered is 99999999999"),
        ('{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "x"}}}]}', "x did not finish"),
        (
            '{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "x"}}, "results": [], "invocations": [{'
            '"executionSuccessful": false, "toolExecutionNotifications": [{"level": "error"}]}]}]}',
            "x did not finish",
        ),
        ('<testsuite tests="2" errors="2"/>', "counts failures and names no test"),
        ('[{"title": "no number"}]', "--json"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_not_a_report_is_refused_with_its_cause(text, cause):
    with pytest.raises(Malformed, match=cause):
        read_report(text)


@settings(max_examples=300)
@given(st.sampled_from(sorted(TEXTS)), st.data())
def test_a_damaged_report_is_read_or_refused_and_never_crashes(name, data):
    text = TEXTS[name]
    start = data.draw(st.integers(0, len(text)))
    damage = data.draw(st.sampled_from(["", "-1", "null", '"', "[]", "{}", "\n", "NaN", "1e999"]))
    with contextlib.suppress(Malformed):
        read = read_report(text[:start] + damage + text[start + data.draw(st.integers(0, 30)) :])
        assert json.loads(json.dumps(read.records, allow_nan=False)) == read.records
