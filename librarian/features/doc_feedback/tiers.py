"""Computes the documentation tier (BLOCKED, PASS, REVIEW or PASS+) and its one-line header."""

from typing import Literal

from librarian.store.doc_feedback_file import Feedback

Tier = Literal["BLOCKED", "PASS", "REVIEW", "PASS+"]

STALE_SECONDS = 600
_HEEDED, _CONFIDENT, _GOOD = 50, 80, 4


def tier_of(all_passed: bool, feedback: Feedback | None) -> Tier:
    if not all_passed:
        return "BLOCKED"
    if feedback is None or feedback.confidence < _HEEDED:
        return "PASS"
    if feedback.risks:
        return "REVIEW"
    return "PASS+" if feedback.quality >= _GOOD and feedback.confidence >= _CONFIDENT else "PASS"


def header(tier: Tier, feedback: Feedback | None, is_stale: bool) -> str:
    if tier == "BLOCKED":
        return "DOCS"
    return f"DOCS L:{feedback.quality if feedback else 0}/5{'!' * (tier == 'REVIEW')}{'*' * is_stale} ({tier})"
