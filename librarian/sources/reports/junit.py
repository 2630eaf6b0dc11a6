"""Test results in JUnit's XML, which has no standard: each runner names a test's place in its own way."""

import re
from collections.abc import Iterator
from typing import Literal
from xml.etree.ElementTree import Element

from librarian.sources.reports.records import CaseResult, Malformed, Parsed

_CUT_BY_PYTEST = "; full report in element text]"
_ERROR_LINES = re.compile(r"(?m)(?:^E .*\n?)+")
_OUTCOMES: dict[str, Literal["failed", "error", "skipped"]] = {
    "failure": "failed",
    "error": "error",
    "skipped": "skipped",
}
# GoogleTest and CTest may say it only in a case's `status` or `result`, with no element inside.
_STATUSES: dict[str, Literal["failed", "skipped"]] = {
    "notrun": "skipped",
    "disabled": "skipped",
    "suppressed": "skipped",
    "skipped": "skipped",
    "fail": "failed",
    "failed": "failed",
}


def junit(root: Element) -> Parsed:
    suites = [element for element in root.iter() if element.tag in ("testsuite", "testsuites")]
    results = [result for suite in suites for result in _cases(suite)]
    if not results and any(int(suite.get(count) or 0) for suite in suites for count in ("failures", "errors")):
        raise Malformed("it counts failures and names no test")
    return Parsed("test_results", results)


def _cases(suite: Element) -> Iterator[CaseResult]:
    for case in suite.iterfind("testcase"):
        verdict = next((found for tag in _OUTCOMES if (found := case.find(tag)) is not None), None)
        yield CaseResult(
            case.get("classname") or suite.get("name", ""),
            case.get("name", ""),
            _stated_outcome(case) if verdict is None else _OUTCOMES[verdict.tag],
            _seconds(case.get("time", "")),
            "" if verdict is None else _message(verdict),
            case.get("file") or suite.get("file"),
        )


def _message(verdict: Element) -> str:
    """pytest cuts a long message, sooner if it is coloured. The whole one is the last run of `E` lines in the text."""
    message, text = verdict.get("message", ""), verdict.text or ""
    if message.endswith(_CUT_BY_PYTEST) and (runs := _ERROR_LINES.findall(text)):
        margin = len(runs[-1]) - len(runs[-1][1:].lstrip(" "))
        message = "\n".join(line[margin:] for line in runs[-1].split("\n"))
    return (message or text).strip()


def _stated_outcome(case: Element) -> Literal["passed", "failed", "skipped"]:
    stated = (case.get(key, "").lower() for key in ("status", "result"))
    return next((_STATUSES[word] for word in stated if word in _STATUSES), "passed")


def _seconds(text: str) -> float | None:
    """Maven writes thousands with a comma, and some locales write the decimal point as one."""
    text = text.replace(",", "" if "." in text else ".").strip()
    return float(text) if text else None
