"""A reply's confidence, from its freshness, its coverage, and how often rows like its own are right."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from librarian.model.confidence import Confidence, absent, bounded, derived
from librarian.model.reply import Row, plain

MOST_UNMEASURED = 0.1  # Of the rows. The mean of three inputs stays high even if a larger share is wrong.


def of_rows(
    rows: Sequence[Row], freshness: float, coverage: float, outcomes: float | None, recall: float | None
) -> Confidence:
    """Reliability is the rows' mean confidence, times the recall and the share of good outcomes if known."""
    if rows and "confidence" not in rows[0]:  # Source text, or what the parser or git says of it.
        return derived(freshness, coverage, outcomes)
    stated = [plain(row["confidence"], sparse=True) for row in rows]
    known = math.prod(factor for factor in (outcomes, recall) if factor is not None)
    inputs = {"freshness": round(freshness, 4), "coverage": round(coverage, 4)}
    if not rows and recall is None:
        return replace(absent("How often an empty answer of this kind is right is not measured."), inputs=inputs)
    unmeasured = [one for one in stated if one["kind"] == "absent"]
    if len(unmeasured) > MOST_UNMEASURED * len(rows):
        return replace(absent(unmeasured[0]["reason"]), inputs=inputs)
    low, high = (
        derived(freshness, coverage, known * fmean([one.get("value", one.get(end, worst)) for one in stated] or [1]))
        for end, worst in (("low", 0), ("high", 1))
    )
    if low == high:
        return low
    basis = "Some rows have only a range, or no measured confidence. Those count as all wrong, and as all right."
    return replace(bounded(low.value or 0, high.value or 0, basis), inputs=inputs)
