"""Steps that say which of a repository's frameworks are understood, and how well."""

import json
from collections.abc import Iterator
from dataclasses import asdict

from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.features.code.resolution.calibration import ENOUGH_SAMPLES, count_of
from librarian.frameworks.wiring.catalog import SCORES, classify
from librarian.model.confidence import Confidence, absent, bounded
from librarian.model.staleness import Domain
from librarian.shipped import sql


@step(Stage.INFER, Domain.STRUCTURE, reads=("manifests", "files"))
def frameworks(context: Context) -> None:
    """Each web framework and ORM that a manifest names, and whether its conventions are understood."""

    def rows() -> Iterator[tuple[object, ...]]:
        for ecosystem, package, *place in context.db.tuples(sql("queries/maps/runtime_dependencies")):
            if found := classify(ecosystem, package):
                yield package, *found, *place

    context.db.replace("frameworks", list(rows()))


@step(Stage.INFER, Domain.RELATIONSHIPS)
def framework_scores(context: Context) -> None:
    """The precision and recall of routes, tables, settings and test links on real applications, by framework."""
    rows = [
        (subject, framework, asdict(_rate(counts, 0)), asdict(_rate(counts, 2)))
        for subject, by_framework in json.loads(SCORES.read_text(encoding="utf-8")).items()
        for framework, counts in by_framework.items()
    ]
    context.db.replace("framework_scores", rows)


def _rate(counts: dict[str, list[int]], start: int) -> Confidence:
    """An application's counts are: right, said, found, real."""
    pairs = {name: numbers[start : start + 2] for name, numbers in counts.items() if numbers[start + 1]}
    if not pairs:
        return absent("The ground truth data does not measure this.")
    count = count_of(pairs)
    if count.judged >= ENOUGH_SAMPLES:
        return count.confidence
    return bounded(*count.interval, f"The 95% interval of {count.judged} samples from {', '.join(count.datasets)}.")
