"""Where every front starts a review: reads the diff, and opens an index that is exactly its head."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property

from librarian.analysis.drift import Drift
from librarian.analysis.observation import Observation
from librarian.changes.change import Change
from librarian.changes.revisions import Wanted
from librarian.changes.sides import Overlay, Side, SideObservation
from librarian.changes.versions import Listing
from librarian.model.reply import Row
from librarian.opening import Say, find_or_register
from librarian.pipeline.refresh import refresh
from librarian.queries.reading import Reading
from librarian.queries.review.comparison import Comparison
from librarian.shipped import code_version, sql
from librarian.store.cache import Cache
from librarian.store.files import exclusive_lock
from librarian.store.home import Home, Repository
from librarian.store.snapshots import Snapshot, current_manifest, open_snapshot
from librarian.store.working import working_folder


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

    def old_breaches() -> list[Row]:
        with _side_snapshot(repository, "base", change, change.under_rules(change.base), say) as snapshot:
            return snapshot.db.rows(sql("queries/review/breaches"))

    with ExitStack() as stack:
        if head == change.versions.working:
            reading = stack.enter_context(_fresh(repository, say))
        else:
            snapshot = stack.enter_context(_side_snapshot(repository, "head", change, head, say))
            reading = _SideReading(repository, snapshot)
        yield Comparison(reading, change, stack.enter_context(closing(Cache(repository.cache_file))), old_breaches)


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
def _side_snapshot(
    repository: Repository, label: str, change: Change, listing: Listing, say: Say
) -> Iterator[Snapshot]:
    side, waiting = Side.of(repository, label), f"Waiting for another review of {repository.name}"
    observed, quiet = SideObservation(side, Overlay(change.versions, listing)), _for_build(repository, say)
    with ExitStack() as held:
        with exclusive_lock(side.turn_file, on_wait=lambda: say(waiting)):
            if not _is_usable(repository):
                refresh(repository, quiet)
            if not working_folder(side).exists():
                with open_snapshot(repository) as own:
                    side.seed(own)
            refresh(side, quiet, observed=observed)
            snapshot = held.enter_context(open_snapshot(side))
        yield snapshot
