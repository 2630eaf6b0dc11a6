"""Steps that predict which files change together. They read committed files alone, so an edit reruns neither."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from librarian.analysis.impact.names import names_in
from librarian.digest import digest
from librarian.model.source import Source
from librarian.model.staleness import Domain
from librarian.pipeline.context import Context
from librarian.pipeline.step import Stage, step
from librarian.shipped import engine_version, sql
from librarian.sources.blobs import blobs_at, read_blobs

if TYPE_CHECKING:
    from librarian.analysis.impact.features import Paths
    from librarian.analysis.impact.fitting import Commit

KEPT_FOR_A_FILE = 40
_FILE_BYTES = 1_000_000
_COMMITS = 6000  # Twice the longer half-life.
_NAMES_SHOWN = 3
_READS = ("commits", "file_history")


@dataclass(frozen=True)
class History:
    paths: "Paths"
    commits: list["Commit"]
    names: dict[str, tuple[str, ...]]  # At HEAD.


def names_at(context: Context, commit: str) -> dict[str, tuple[str, ...]]:
    root = context.observed.repository.root
    blobs = blobs_at(root, commit, _FILE_BYTES)

    def arguments(paths: list[str]) -> list[tuple[str, bytes]]:
        found = read_blobs(root, [(commit, path) for path in paths])
        return [(path, data or b"") for path, data in zip(paths, found, strict=True)]

    keys = {path: digest(engine_version(), path, blob) for path, blob in blobs.items()}
    return {path: names for path, names in context.cached("named", keys, names_in, arguments) if names is not None}


def read_history(context: Context) -> History:
    # NumPy is loaded only when history has changed.
    import numpy

    from librarian.analysis.impact.features import Paths
    from librarian.analysis.impact.fitting import WIDEST, Commit

    head = context.observed.refs.head
    names = names_at(context, head) if head else {}
    paths = Paths(sorted(names))
    rows = context.db.tuples(sql("steps/impact_commits"), widest=WIDEST, most=_COMMITS)
    known = ((before, [paths.position[path] for path in files if path in names]) for before, files in rows)
    return History(paths, [Commit(before, numpy.array(files)) for before, files in known if files], names)


@step(Stage.INFER, Domain.HISTORY, reads=_READS, sources=(Source.GIT,))
def impact_model(context: Context) -> None:
    """The weights of impact's probability, fitted on this repository's commits."""
    from librarian.analysis.impact import fitting

    history, prior = read_history(context), fitting.prior()
    cases = []
    if (
        not context.observed.refs.partial
        and len(fitting.spreading(history.paths, history.commits)) >= fitting.FEWEST_COMMITS
    ):
        found = fitting.cases(history.paths, history.commits, lambda commit: names_at(context, commit))
        cases = [fitting.thinned(case) for case in found]
    commits = sorted({case.commit for case in cases})
    if len(commits) < fitting.FEWEST_COMMITS:
        context.db.replace("impact_model", [(False, prior.commits, prior.dataset, prior.weights.tolist())])
        return
    weights = fitting.fit(cases, prior.weights).tolist()
    context.db.replace("impact_model", [(True, len(commits), "this repository's own commits", weights)])


@step(Stage.INFER, Domain.HISTORY, reads=(*_READS, "impact_model"), sources=(Source.GIT,))
def impact_pairs(context: Context) -> None:
    """For each committed file, the others most likely to change with it, and the chance."""
    import numpy

    from librarian.analysis.impact.features import FEATURES, Past
    from librarian.analysis.impact.fitting import chances

    history, weights = read_history(context), numpy.array(context.db.value("SELECT weights FROM impact_model"))
    past, paths = Past(history.paths), history.paths.paths
    past.see_names(history.names)
    for commit in history.commits:
        past.add_commit(commit.files)

    def rows() -> Iterator[tuple[Any, ...]]:
        for file, path in enumerate(paths):
            pairs = past.pairs(file)
            said = chances(pairs.features, weights).round(4)
            best = (-said).argsort(kind="stable")[:KEPT_FOR_A_FILE]
            others, alike = pairs.others[best].tolist(), pairs.features[best, FEATURES.index("same_stem")] > 0
            shared = past.shared_names(file, others, _NAMES_SHOWN)
            for other, *about in zip(others, said[best].tolist(), shared, alike.tolist(), strict=True):
                yield path, paths[other], *about

    context.db.replace("impact_pairs", rows())
