"""Gaps: what Librarian does not know, and what would fill it."""

from dataclasses import dataclass

from librarian.model.defeater import Severity


@dataclass(frozen=True)
class Gap:
    category: str
    severity: Severity
    subjects: tuple[str, ...]
    missing: str
    action: str
