"""Where every front starts a query: finds the repository, and builds its index where that needs no asking."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from librarian.analysis import checkouts
from librarian.analysis.observation import Observation
from librarian.model.source import Source
from librarian.pipeline.refresh import refresh
from librarian.queries.reading import Reading
from librarian.shipped import code_version
from librarian.store import registry
from librarian.store.home import Home, Repository
from librarian.store.snapshots import current_manifest, open_snapshot


@contextmanager
def open_reading(home: Home, wanted: str | None, say: Callable[[str], None], query: str = "") -> Iterator[Reading]:
    """`query` is a user's SQL, or the name of a table."""
    repository = checkouts.find(home, wanted)
    if reason := _reason_to_build(repository) or _dialogue_is_behind(repository, query):
        say(f"Indexing {repository.name}: {reason}")
        refresh(repository, say)
    with open_snapshot(repository) as snapshot:
        yield Reading(repository, snapshot)


def _dialogue_is_behind(repository: Repository, query: str) -> str | None:
    """Asking starts no build, so the table of answers catches up when it is read."""
    manifest = current_manifest(repository) if "librarian_dialogue" in query.lower() else None
    is_behind = manifest and manifest.sources[Source.DIALOGUE] != Observation(repository).digest(Source.DIALOGUE)
    return "it has new answers" if is_behind else None


def _reason_to_build(repository: Repository) -> str | None:
    if manifest := current_manifest(repository):
        return "its index is from another version of Librarian" if manifest.code != code_version() else None
    family = (other for other in registry.registered(repository.home).values() if other.family == repository.family)
    return "it is a new worktree" if any(map(current_manifest, family)) else None
