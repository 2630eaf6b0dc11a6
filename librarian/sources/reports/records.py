"""The record types that report readers return. Fields match table columns, with paths as the tool wrote them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

# A record stays in the ledger for good, so none may hold a value that its table would refuse.
Line = Annotated[int, Field(ge=0, lt=2**31)]
Count = Annotated[int, Field(ge=0, lt=2**63)]
Amount = Annotated[float, Field(allow_inf_nan=False)]


class Malformed(ValueError):
    """Says what is wrong with a report, as the end of a sentence about it."""


@dataclass(frozen=True)
class FileCoverage:
    path: str
    covered: list[Line]
    missed: list[Line]
    tests: dict[str, list[Line]]


@dataclass(frozen=True)
class CaseResult:
    suite: str
    name: str
    outcome: Literal["passed", "failed", "error", "skipped"]
    seconds: Amount | None
    message: str
    path: str | None


@dataclass(frozen=True)
class Finding:
    tool: str
    rule: str
    level: Literal["error", "warning", "note", "none"]
    message: str
    is_security: bool
    security_severity: Amount | None
    path: str | None
    line: Line | None
    end_line: Line | None


@dataclass(frozen=True)
class Advisory:
    id: str
    aliases: list[str]
    ecosystem: str
    package: str
    version: str
    summary: str
    severity: str | None
    fixed_in: list[str]
    path: str | None


@dataclass(frozen=True)
class Span:
    trace_id: str
    span_id: str
    parent_id: str | None
    service: str
    name: str
    kind: str
    milliseconds: Amount
    is_error: bool
    method: str | None
    route: str | None
    function: str | None
    path: str | None
    line: Line | None


@dataclass(frozen=True)
class Frame:
    function: str
    path: str | None
    line: Line | None
    self_share: Amount
    total_share: Amount
    samples: Count


@dataclass(frozen=True)
class WorkItem:
    kind: Literal["issue", "pull_request"]
    number: Count
    title: str
    state: str | None
    body: str
    author: str | None
    assignees: list[str]
    labels: list[str]
    milestone: str | None
    url: str | None
    created_at: str | None
    closed_at: str | None
    branch: str | None
    merge_commit: str | None
    paths: list[str]
    closes: list[Count]


KINDS: dict[str, type] = {
    "coverage_lines": FileCoverage,
    "test_results": CaseResult,
    "findings": Finding,
    "advisories": Advisory,
    "spans": Span,
    "profile_frames": Frame,
    "work_items": WorkItem,
}


@dataclass(frozen=True)
class Parsed:
    kind: str
    records: Sequence[object]
    roots: Sequence[str] = ()  # Folders that its relative paths may start from.
    scopes: Sequence[str] = ()  # What it speaks for even with no record, as a scanner that found nothing does.
