"""Computes an answer's freshness and staleness defeaters, from the changes since its snapshot was built."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from librarian.model.defeater import Defeater
from librarian.model.source import Source
from librarian.model.staleness import PROPAGATION, STALENESS, duration
from librarian.repositories.drift import Drift
from librarian.shipped import sql
from librarian.store.snapshots import Snapshot
from librarian.text import counted

OTHER_FILES_NAMED = 10  # A branch switch can change thousands. `librarian status` lists them all.


@dataclass(frozen=True)
class Judgement:
    freshness: float
    defeaters: list[Defeater]


def judge(snapshot: Snapshot, drift: Drift, step: str, paths: Sequence[str]) -> Judgement:
    """How fresh an answer from `step` about `paths` is."""
    record = snapshot.manifest.steps[step]
    limits = STALENESS[record.domain]
    defeaters = [*_moved(snapshot, drift), *_changed_files(drift, paths)]
    # The text index takes a model's summaries from the ledger, and is not wrong about the code for want of the newest.
    sources = [source for source in record.sources if limits.limit or source != Source.LEDGER]
    age = drift.age(sources)
    if age is not None and (severity := limits.severity(age)):
        limit = f"may lag by at most {duration(limits.limit)}" if limits.limit else "must be current"
        description = f"Its sources changed {duration(age)} ago, and {record.domain} data {limit}."
        defeaters.append(Defeater("stale_data", severity, step, description))
    if not paths or drift.problem:
        return Judgement(limits.freshness(age), defeaters)

    # An answer about some files decays with those files, and with the sources that all files share.
    shared = limits.freshness(drift.age(source for source in sources if source != Source.TREE))
    own = {path: limits.freshness(drift.age_from(drift.files[path].at)) for path in paths if path in drift.files}
    for path, imported in _importing_changes(snapshot, drift, [path for path in paths if path not in own]):
        own[path] = PROPAGATION
        defeaters.append(Defeater("stale_data", "low", path, f"It imports {imported}, which has changed."))
    return Judgement(min(shared, fmean(own.get(path, 1.0) for path in paths)), defeaters)


def _importing_changes(snapshot: Snapshot, drift: Drift, paths: list[str]) -> list[tuple[str, str]]:
    if not drift.files:
        return []
    return snapshot.db.tuples(sql("queries/repositories/importing_changes"), paths=paths, changed=list(drift.files))


def _moved(snapshot: Snapshot, drift: Drift) -> Iterator[Defeater]:
    built = snapshot.manifest.commit
    if drift.problem:
        yield Defeater("stale_data", "high", "repository", f"The index cannot be verified: {drift.problem}")
    if drift.failure:
        yield Defeater("stale_data", "high", "repository", f"The index could not be updated: {drift.failure}")
    if drift.head != built:
        moved = f"HEAD moved from {(built or 'no commit')[:10]} to {(drift.head or 'no commit')[:10]}"
        yield Defeater("stale_data", "medium", "HEAD", f"{moved} since the index was built.")


def _changed_files(drift: Drift, paths: Sequence[str]) -> Iterator[Defeater]:
    cited = [path for path in paths if path in drift.files]
    others = sorted(drift.files.keys() - set(cited))
    for path in (*cited, *others[:OTHER_FILES_NAMED]):
        description = f"{drift.files[path].how.capitalize()} since the index was built."
        yield Defeater("file_changed", "medium" if path in cited else "low", path, description)
    if unnamed := others[OTHER_FILES_NAMED:]:
        yield Defeater("file_changed", "low", ".", f"{counted(len(unnamed), 'more file')} changed too.")
