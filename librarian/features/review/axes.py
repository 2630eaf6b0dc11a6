"""The six axes of `check`: evidence, freshness, ownership, contract, retrieval and fidelity."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from librarian.features.review.findings import Finding
from librarian.features.review.reviewers import Reviewers
from librarian.model.reply import Row
from librarian.repositories.reading import Reading
from librarian.settings import Gate
from librarian.shipped import sql
from librarian.store.ledger import Ledger
from librarian.text import counted, some

Status = Literal["pass", "fail", "unknown"]


@dataclass(frozen=True)
class Axis:
    name: str
    status: Status
    applies: bool  # Whether the change relies on it. If not, it has no say in the verdict.
    detail: str
    path: str | None = None
    line: int | None = None

    def row(self) -> Row:
        return {"name": self.name, "status": self.status, "applies": self.applies, "detail": self.detail}

    def under(self, gate: Gate) -> "Axis":
        return replace(self, applies=True) if self.name in gate.require else self

    def finding(self) -> Finding:
        return Finding("review", "axis", self.path, self.line, f"{self.name.capitalize()}: {self.detail}")


def evidence(reading: Reading, functions: Sequence[str], gate: Gate) -> Axis:
    """Code with tests or docs."""
    rows = reading.db.rows(sql("queries/review/evidence"), ids=list(functions)) if functions else []
    if not rows:
        return Axis("evidence", "pass", False, "No function's behaviour is affected.")
    judged = [row for row in rows if row["is_shown"] or row["is_resolved"]]
    if not judged:
        return Axis("evidence", "unknown", True, "Tests cannot be traced in this language.")
    return _by_share("evidence", judged, "is_shown", gate.evidence, "function", "tests or docs")


def freshness(reading: Reading) -> Axis:
    """The index has just caught up, so this fails only if the sources have moved since, or cannot be reached."""
    if reading.drift.problem:
        return Axis("freshness", "fail", True, f"The index cannot be verified: {reading.drift.problem}")
    if changed := list(reading.drift.files):
        return Axis("freshness", "fail", True, f"Changed during the check: {some(changed)}.")
    return Axis("freshness", "pass", True, "The index matches what was checked.")


def ownership(found: Reviewers, is_escalated: bool) -> Axis:
    """Needed only to escalate."""
    active = [one["name"] for one in found.people if one["is_expert"] and not one["is_departed"]]
    if names := found.owners or active:
        return Axis("ownership", "pass", is_escalated, f"{some(names)} can review.")
    if not found.has_history or not found.declared:
        return Axis("ownership", "unknown", is_escalated, "No owner is declared, and history does not show one.")
    return Axis("ownership", "fail", is_escalated, "No declared owner or active expert is available to review.")


def contract_of_change(breaches: int, is_at_stake: bool, is_traced: bool, unchecked: Sequence[str]) -> Axis:
    if breaches:
        return Axis("contract", "fail", True, f"Code that uses it is affected in {counted(breaches, 'place')}.")
    if not is_traced:
        return Axis("contract", "unknown", True, "References cannot be traced in this language.")
    if unchecked:
        more = f" See `unchecked` in the JSON for {len(unchecked) - 1:,} more." if unchecked[1:] else ""
        return Axis("contract", "unknown", True, f"Not checked in {unchecked[0]}.{more}")
    if is_at_stake:
        return Axis("contract", "pass", True, "No reference is broken, and the public API is kept.")
    return Axis("contract", "pass", False, "No name or signature changes.")


def contract_of_targets(reading: Reading, functions: Sequence[str], gate: Gate) -> Axis:
    """What other files call should say what it takes and gives: by types, guards, or a docstring."""
    rows = reading.db.rows(sql("queries/review/contracts"), ids=list(functions)) if functions else []
    if not rows:
        return Axis("contract", "pass", False, "No other source file calls it.")
    return _by_share("contract", rows, "is_stated", gate.contract, "shared function", "types, guards or docs")


def retrieval(reading: Reading, gate: Gate) -> Axis:
    """A verdict rests on no search, so this counts only where librarian.toml requires it."""
    recall = _last_figure(reading, ("search", "own_cases"), "recall@5")
    if recall is None:
        return Axis("retrieval", "unknown", False, f"Search is not measured here. Run: {reading.command('eval')}")
    detail = f"Recall@5 was {recall:.2f} in the last eval, and the target is {gate.recall:.2f}."
    return Axis("retrieval", "pass" if recall >= gate.recall else "fail", False, detail)


def fidelity() -> Axis:
    return Axis("fidelity", "unknown", False, "No LLM text is used, and its accuracy has not been measured.")


def _last_figure(reading: Reading, tasks: tuple[str, ...], figure: str) -> float | None:
    runs = Ledger(reading.repository).entries(kind="evaluation", subject=reading.repository.name)
    results = (result for run in reversed(runs) for result in run.body["results"] if result["task"] in tasks)
    return next((result["figures"][figure] for result in results if figure in result["figures"]), None)


def _by_share(axis: str, rows: Sequence[Row], column: str, least: float, noun: str, wanted: str) -> Axis:
    """Passes if `column` is true in at least this share of the rows."""
    bare = [row for row in rows if not row[column]]
    detail = f"{len(rows) - len(bare)} of {counted(len(rows), noun)} with {wanted}."
    if 1 - len(bare) / len(rows) >= least:
        return Axis(axis, "pass", True, detail)
    names = some([row["name"] for row in bare])
    return Axis(axis, "fail", True, f"{detail} None found for {names}.", bare[0]["path"], bare[0]["line"])
