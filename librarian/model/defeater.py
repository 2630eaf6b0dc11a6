"""Defeaters: reasons to doubt an answer. They are reported beside its confidence and never change it."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["low", "medium", "high", "critical"]
DefeaterKind = Literal[
    "stale_data",
    "file_changed",
    "coverage_gap",
    "contradiction",
    "test_failure",
    "llm_disagreement",
    "user_override",
    "masked",
]


@dataclass(frozen=True)
class Defeater:
    kind: DefeaterKind
    severity: Severity
    subject: str
    description: str
