"""Test results in JUnit's XML, which has no standard: each runner names a test's place in its own way."""

from collections.abc import Iterator
from typing import Literal
from xml.etree.ElementTree import Element

from librarian.sources.reports.records import CaseResult, Parsed

_OUTCOMES: dict[str, Literal["failed", "error", "skipped"]] = {
    "failure": "failed",
    "error": "error",
    "skipped": "skipped",
}


def junit(root: Element) -> Parsed:
    suites = (element for element in root.iter() if element.tag in ("testsuite", "testsuites"))
    return Parsed("test_results", [result for suite in suites for result in _cases(suite)])


def _cases(suite: Element) -> Iterator[CaseResult]:
    for case in suite.iterfind("testcase"):
        verdict = next((found for tag in _OUTCOMES if (found := case.find(tag)) is not None), None)
        yield CaseResult(
            case.get("classname") or suite.get("name", ""),
            case.get("name", ""),
            "passed" if verdict is None else _OUTCOMES[verdict.tag],
            _seconds(case.get("time", "")),
            "" if verdict is None else (verdict.get("message") or verdict.text or "").strip(),
            case.get("file") or suite.get("file"),
        )


def _seconds(text: str) -> float | None:
    """Maven writes thousands with a comma, and some locales write the decimal point as one."""
    text = text.replace(",", "" if "." in text else ".").strip()
    return float(text) if text else None
