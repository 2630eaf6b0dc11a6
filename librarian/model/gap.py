"""Gaps: what Librarian does not know, and what would fill it."""

from dataclasses import dataclass

from librarian.model.defeater import Severity

UNVERIFIED = "unverified_by_trace(llm_unavailable)"  # In JSON, it marks a reply that no language model has worded.


@dataclass(frozen=True)
class Gap:
    category: str
    severity: Severity
    subjects: tuple[str, ...]
    missing: str
    action: str
