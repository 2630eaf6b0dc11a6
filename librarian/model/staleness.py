"""Staleness limits for each domain, used by Dagster's freshness policies, `status` and replies' defeaters."""

from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum

from librarian.model.defeater import Severity


class Domain(StrEnum):
    IDENTITY = "identity"
    STRUCTURE = "structure"
    RELATIONSHIPS = "relationships"
    SEMANTICS = "semantics"
    HISTORY = "history"
    TESTING = "testing"
    RISK = "risk"
    QUALITY = "quality"
    TRIBAL = "tribal"


@dataclass(frozen=True)
class Staleness:
    """An age is None while the source matches what was built from it, and otherwise runs from the change."""

    limit: timedelta
    half_life: timedelta | None

    def freshness(self, age: timedelta | None) -> float:
        if age is None:
            return 1.0
        return float(0.5 ** (age / self.half_life)) if self.half_life else 0.0

    def severity(self, age: timedelta | None) -> Severity | None:
        """How badly the limit is exceeded, or None within it."""
        if age is None or (self.limit and age <= self.limit):
            return None
        return "high" if age > 2 * self.limit else "medium"


STALENESS = {
    Domain.IDENTITY: Staleness(timedelta(0), None),
    Domain.STRUCTURE: Staleness(timedelta(0), None),
    Domain.RELATIONSHIPS: Staleness(timedelta(minutes=1), timedelta(seconds=30)),
    Domain.SEMANTICS: Staleness(timedelta(hours=1), timedelta(minutes=30)),
    Domain.HISTORY: Staleness(timedelta(minutes=5), timedelta(minutes=2.5)),
    Domain.TESTING: Staleness(timedelta(minutes=10), timedelta(minutes=5)),
    Domain.RISK: Staleness(timedelta(hours=1), timedelta(minutes=30)),
    Domain.QUALITY: Staleness(timedelta(days=1), timedelta(hours=12)),
    Domain.TRIBAL: Staleness(timedelta(weeks=1), timedelta(days=3.5)),
}

# Confidence or freshness is multiplied by this each time doubt passes to a parent or a dependent. It is not fitted.
PROPAGATION = 0.95


def duration(age: timedelta) -> str:
    seconds = int(age.total_seconds())
    for unit, size in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= size:
            return f"{seconds // size} {unit}"
    return f"{seconds} s"
