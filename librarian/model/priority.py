"""The priority order of pending slow work, such as embedding and LLM summaries."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from librarian.model.staleness import STALENESS, Domain

ACTIVE_SECONDS = 300  # Whoever asked this recently is taken to be still working on it.


@dataclass(frozen=True)
class Waiting:
    domain: Domain
    waited_seconds: float
    asked_seconds_ago: Sequence[float]
    confidence: float  # In what is known of it meanwhile.


def priority(item: Waiting) -> tuple[bool, int, int, float]:
    """A sort key: what a query is using now, then the stalest, then the most asked for, then the least sure."""
    is_active = any(ago <= ACTIVE_SECONDS for ago in item.asked_seconds_ago)
    severity = STALENESS[item.domain].severity(timedelta(seconds=item.waited_seconds))
    return not is_active, ("high", "medium", None).index(severity), -len(item.asked_seconds_ago), item.confidence
