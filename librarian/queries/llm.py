"""What the model has cost and said, audited, and what it would cost next."""

from librarian.model.confidence import absent, deterministic
from librarian.model.reply import Reply
from librarian.queries.reading import Reading
from librarian.store.ledger import Ledger
from librarian.understanding import audit as mandate
from librarian.understanding.estimate import estimate as costs
from librarian.understanding.failure import Unavailable
from librarian.understanding.plan import Plan
from librarian.understanding.spending import Spending


def audit(reading: Reading, limit: int) -> Reply:
    found = mandate.audit(reading.db, Ledger(reading.repository))
    checked = {name: count for name, count in vars(found).items() if name != "violations"}
    return reading.reply(
        found.violations[:limit],
        step="librarian_understanding",
        total=len(found.violations),
        confidence=deterministic(),
        extra={"kind": mandate.REPORT, "passed": not found.violations, "checked": checked},
    )


def estimate(reading: Reading, complete: bool) -> Reply:
    home = reading.repository.home
    rows = costs(Plan(reading.repository, reading.snapshot, again=True), home.settings.llm, complete)
    return reading.reply(
        rows,
        step="core_entities",
        confidence=absent("Input is counted in characters, and the length of replies is a guess."),
        gaps=[] if home.settings.llm.enabled else [Unavailable.turned_off().gap()],
        extra={
            "calls": sum(row["calls"] for row in rows),
            "tokens": sum(row["input_tokens"] + row["output_tokens"] for row in rows),
            "tokens_left_today": Spending(home).left(),
        },
    )
