"""Records outcomes in the ledger: whether acting on a claim, an answer or a check went well."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from librarian.store.ledger import CHECK, Ledger

OUTCOME = "outcome"  # sql/tables/validate/outcomes.sql reads these entries.

Outcome = Literal["success", "failure"]


@dataclass(frozen=True)
class FeedbackTarget:
    """What feedback is about."""

    id: str
    kind: str  # claim, answer or check
    subject: str
    paths: tuple[str, ...]  # The files that it rests on, or that it covered.


def record_check(ledger: Ledger, verdict: str, paths: Iterable[str], state: str) -> str:
    """Returns the id that `feedback` takes. `state` tells this change from others to the same files."""
    return ledger.record(CHECK, verdict, {"paths": sorted(set(paths)), "state": state})


def record_outcome(ledger: Ledger, judged: FeedbackTarget, outcome: Outcome) -> str:
    """Each call counts: one claim can be acted on many times."""
    attempt = len(ledger.entries(kind=OUTCOME, subject=judged.id)) + 1
    body = {"outcome": outcome, "of": judged.kind, "paths": list(judged.paths), "attempt": attempt}
    return ledger.record(OUTCOME, judged.id, body)
