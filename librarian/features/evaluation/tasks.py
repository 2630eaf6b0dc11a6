"""The evaluation tasks, search and impact. Each runs its cases against an index and returns one trial per case."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from librarian.features.evaluation import metrics
from librarian.features.evaluation.cases import Case, Change, impact_cases, search_cases
from librarian.features.impact.impact import impact
from librarian.features.search.answer import search
from librarian.features.search.matches import Filters
from librarian.model.reply import Reply, Row
from librarian.repositories.reading import Reading

_MISSES = 5
_QUERY_CHARACTERS = 120


@dataclass(frozen=True)
class Trial:
    case: Case
    rows: list[Row]  # Each has a `path`, and may have a `confidence`.
    seconds: float


def trials(cases: Iterable[Case], answer: Callable[[str], Reply]) -> Iterator[Trial]:
    for case in cases:
        started = time.perf_counter()
        rows = answer(case.query).results
        yield Trial(case, rows[: metrics.DEPTH], time.perf_counter() - started)


def search_trials(reading: Reading, cases: Iterable[Case]) -> list[Trial]:
    return list(trials(cases, lambda query: search(reading, query, "file", Filters(), metrics.DEPTH)))


def impact_trials(reading: Reading, cases: Iterable[Case]) -> list[Trial]:
    root = reading.repository.root
    return list(trials(cases, lambda path: impact(reading, [str(root / path)], "file", None, metrics.DEPTH)))


# Each back-test gets the index of the past and the changes that came later. To measure another answer, add it here.
BACK_TESTS: dict[str, Callable[[Reading, Sequence[Change]], list[Trial]]] = {
    "search": lambda past, later: search_trials(past, search_cases(past, later)),
    "impact": lambda past, later: impact_trials(past, impact_cases(past, later)),
}


def summary(done: Sequence[Trial]) -> Row:
    figures = [metrics.ranking_figures([row["path"] for row in each.rows], each.case.files) for each in done]
    seconds = [each.seconds for each in done]
    outcomes = [
        (row["confidence"].value, row["path"] in each.case.files)
        for each in done
        for row in each.rows
        if "confidence" in row and row["confidence"].value is not None
    ]
    missed = [each.case for each, its in zip(done, figures, strict=True) if not its[f"recall@{metrics.DEPTH}"]]
    return {
        "cases": len(done),
        "figures": metrics.means(figures),
        "latency_ms": {f"p{share}": round(1000 * metrics.percentile(seconds, share / 100)) for share in (50, 99)},
        "bands": metrics.bands(outcomes),
        "misses": [{"query": case.query[:_QUERY_CHARACTERS], "files": list(case.files)} for case in missed[:_MISSES]],
    }
