"""Starts a review: reads the diff, and opens an index that matches its head exactly."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from functools import cached_property

from librarian.engine.observation import Observation
from librarian.engine.refresh import refresh
from librarian.engine.sides import Side
from librarian.features.review.changes.change import Change
from librarian.features.review.changes.revisions import Wanted
from librarian.features.review.changes.sides import Overlay, SideObservation
from librarian.features.review.changes.versions import Listing
from librarian.features.review.comparison import Comparison
from librarian.progress import Say
from librarian.repositories.drift import Drift
from librarian.repositories.opening import find_or_register
from librarian.repositories.reading import Reading
from librarian.shipped import code_version
from librarian.store.cache import IN_MEMORY, Cache
from librarian.store.files import exclusive_lock
from librarian.store.home import Home, Repository
from librarian.store.snapshots import current_manifest, open_snapshot


class _SideReading(Reading):
    @cached_property
    def drift(self) -> Drift:
        """A commit, or what was staged, does not move on."""
        return Drift({}, {}, self.snapshot.manifest.commit, self.snapshot.manifest.observed_at)


@contextmanager
def open_comparison(home: Home, repo: str | None, wanted: Wanted, say: Say) -> Iterator[Comparison]:
    repository = find_or_register(home, repo, say)
    change = Change.read(Observation(repository), wanted)
    change.files, change.settings  # noqa: B018 (bad input is refused before any build)
    head = change.under_rules(change.head)

    def open_base() -> AbstractContextManager[Reading]:
        return _side(repository, "base", change, change.under_rules(change.base), say)

    with ExitStack() as stack:
        # A hook cannot wait for every map, so what is staged goes to the side even where it is what is on disk.
        if head == change.versions.working and not wanted.staged:
            reading = stack.enter_context(_fresh(repository, say))
        else:
            reading = stack.enter_context(_side(repository, "head", change, head, say))
        file = IN_MEMORY if home.is_read_only else repository.cache_file
        cache = stack.enter_context(closing(Cache(file, home.is_shared)))
        yield Comparison(reading, change, cache, open_base)


@contextmanager
def _fresh(repository: Repository, say: Say) -> Iterator[Reading]:
    refresh(repository, _for_build(repository, say))
    with open_snapshot(repository) as snapshot:
        yield Reading(repository, snapshot)


def _for_build(repository: Repository, say: Say) -> Say:
    """A first build is announced. Catching up is part of every review, and says only why it waits."""
    if not _is_usable(repository):
        say(f"Indexing {repository.name}")
    return lambda line: say(line) if line.startswith("Waiting") else None


def _is_usable(repository: Repository) -> bool:
    manifest = current_manifest(repository)
    return manifest is not None and manifest.code == code_version()


@contextmanager
def _side(repository: Repository, label: str, change: Change, listing: Listing, say: Say) -> Iterator[Reading]:
    """Reviews take turns at a side, until its snapshot is open."""
    side, quiet = Side.of(repository, label), _for_build(repository, say)
    observed = SideObservation(side, Overlay(change.versions, listing))
    if not _is_usable(repository):
        refresh(repository, quiet)
    with ExitStack() as stack:
        with exclusive_lock(side.lock_file.with_suffix(".turn")):
            refresh(side, quiet, observed=observed)
            snapshot = stack.enter_context(open_snapshot(side))
        yield _SideReading(repository, snapshot)
