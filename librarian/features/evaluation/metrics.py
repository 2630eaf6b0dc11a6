"""Ranking and calibration figures."""

import math
from collections.abc import Collection, Iterable, Sequence
from statistics import fmean

from librarian.model.reply import Row

Outcome = tuple[float, bool]  # A stated confidence, and whether the claim was right.

DEPTH = 10
# Calibration targets: each band's lowest and highest confidence, and its allowed error. There is none below 0.5.
BANDS = ((0.0, 0.5, None), (0.5, 0.7, 0.15), (0.7, 0.9, 0.10), (0.9, 1.0, 0.05))
SMALLEST_BAND = 50  # With fewer claims, chance alone breaks the limits.


def ranking_figures(found: Sequence[str], wanted: Collection[str]) -> dict[str, float]:
    """For one case. `found` has no repeats, and `wanted` is not empty."""
    right = [path in wanted for path in found[:DEPTH]]
    gains = [1 / math.log2(rank + 2) for rank in range(DEPTH)]
    return {
        **{f"recall@{k}": sum(right[:k]) / len(wanted) for k in (1, 5, DEPTH)},
        **{f"precision@{k}": sum(right[:k]) / k for k in (1, 5)},
        f"ndcg@{DEPTH}": sum(gain for gain, hit in zip(gains, right, strict=False) if hit) / sum(gains[: len(wanted)]),
    }


def means(cases: Sequence[dict[str, float]]) -> dict[str, float]:
    return {name: round(fmean(case[name] for case in cases), 3) for name in cases[0]}


def percentile(values: Sequence[float], share: float) -> float:
    """By nearest rank, so it is always a value that was seen."""
    return sorted(values)[max(0, math.ceil(share * len(values)) - 1)]


def bands(outcomes: Iterable[Outcome]) -> list[Row]:
    """`holds` is None where a band has no limit, or too few claims to tell."""
    outcomes, rows = list(outcomes), []
    for low, high, allowed in BANDS:
        if band := [(said, right) for said, right in outcomes if low <= said < high or said == high == 1]:
            stated, observed = map(fmean, zip(*band, strict=True))
            holds = round(abs(stated - observed), 6) <= allowed if allowed and len(band) >= SMALLEST_BAND else None
            seen = {"claims": len(band), "stated": round(stated, 3), "observed": round(observed, 3)}
            rows.append({"low": low, "high": high, **seen, "allowed_error": allowed, "holds": holds})
    return rows
