"""Measures what has changed in a checkout since its snapshot was built, and when."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from typing import Literal

from librarian.engine.observation import Observation
from librarian.errors import LibrarianError
from librarian.model.source import Source
from librarian.repositories.checkouts import last_fetch
from librarian.settings import PROJECT_FILE
from librarian.sources.refs import head_moved_at, refs_written_at
from librarian.sources.tree import IGNORE_FILE
from librarian.store import doc_feedback_file
from librarian.store.embedding_model import vector_space
from librarian.store.home import Repository
from librarian.store.ledger import Ledger
from librarian.store.library_file import catalog
from librarian.store.snapshots import Manifest


@dataclass(frozen=True)
class FileChange:
    how: Literal["added", "modified", "deleted"]
    at: float


@dataclass(frozen=True)
class Drift:
    files: dict[str, FileChange]
    since: dict[Source, float]  # Only the sources that differ.
    head: str | None
    now: float
    problem: str | None = None  # Why the sources cannot be compared. They then count as changed.
    failure: str | None = None  # Why the index could not catch up.
    observed: Observation | None = None

    def lacks_answers(self, manifest: Manifest) -> bool:
        """Whether questions have been answered since. That makes nothing stale but their own table."""
        return self.observed is not None and self.observed.digest(Source.DIALOGUE) != manifest.sources[Source.DIALOGUE]

    def age(self, sources: Iterable[Source]) -> timedelta | None:
        """None while all of these match the snapshot, however old that is."""
        changed = [self.since[source] for source in sources if source in self.since]
        return self.age_from(min(changed)) if changed else None

    def age_from(self, moment: float) -> timedelta:
        return timedelta(seconds=max(0.0, self.now - moment))


def measure_drift(repository: Repository, manifest: Manifest, observed: Observation | None = None) -> Drift:
    try:
        drift = _compare(observed or Observation(repository), manifest)
    except LibrarianError as error:
        causes = (repository.root / name for name in ("", PROJECT_FILE, IGNORE_FILE))
        lost_at = max(manifest.observed_at, *map(_written_at, causes))
        return Drift({}, dict.fromkeys((Source.TREE, Source.GIT), lost_at), manifest.commit, time.time(), str(error))
    if repository.origin and (fetched := last_fetch(repository)).error:
        since = dict.fromkeys((Source.TREE, Source.GIT), fetched.failing_since) | drift.since
        return replace(drift, since=since, problem=f"{repository.origin} cannot be fetched: {fetched.error}")
    return drift


def _compare(observed: Observation, manifest: Manifest) -> Drift:
    is_unread = manifest.is_early and observed.refs.head == manifest.commit  # That is a gap, and nothing stale.
    unwatched = {Source.DIALOGUE, *((Source.GIT, Source.REFS) if is_unread else ())}
    watched: list[Source] = [source for source in Source if source not in unwatched]
    differing = [source for source in watched if observed.digest(source) != manifest.sources.get(source)]
    files = _file_changes(observed, manifest) if Source.TREE in differing else {}
    # A file's time can be older than its change, as when its folder was moved into place.
    since = {source: max(manifest.observed_at, _changed_at(source, observed, manifest, files)) for source in differing}
    return Drift(files, since, observed.refs.head, time.time(), observed=observed)


def _file_changes(observed: Observation, manifest: Manifest) -> dict[str, FileChange]:
    entries = observed.tree.entries
    changes = {
        path: FileChange("modified" if path in manifest.files else "added", max(manifest.observed_at, entry.changed_at))
        for path, entry in entries.items()
        if manifest.files.get(path) != entry.content_hash
    }
    for path in manifest.files.keys() - entries.keys():
        changes[path] = FileChange("deleted", max(manifest.observed_at, _written_at(observed.repository.root / path)))
    return dict(sorted(changes.items()))


def _changed_at(source: Source, observed: Observation, manifest: Manifest, files: dict[str, FileChange]) -> float:
    repository = observed.repository
    match source:
        case Source.TREE:
            return min((change.at for change in files.values()), default=0.0)
        case Source.GIT:
            location = observed.location
            return head_moved_at(location, manifest.observed_at) if location else _written_at(repository.root)
        case Source.REFS:
            return refs_written_at(observed.location) if observed.location else _written_at(repository.root)
        case Source.SETTINGS:
            return _written_at(repository.root / PROJECT_FILE)
        case Source.DOCUMENTS:
            texts = [place.file for place in observed.library_places.values() if place.file]
            return max(
                map(_written_at, [repository.root / catalog.FILE, repository.root / doc_feedback_file.FILE, *texts])
            )
        case Source.LEDGER | Source.DIALOGUE:
            return _written_at(Ledger(repository).path)
        case Source.VECTORS:
            space = vector_space(repository)
            return _written_at(space.folder if space else repository.home.path)


def _written_at(path: Path) -> float:
    """For something deleted, when the nearest folder that is left last changed."""
    for candidate in (path, *path.parents):
        try:
            return candidate.lstat().st_ctime
        except OSError:
            continue
    return 0.0
