"""Opens a repository for a query: finds it, and builds its index first if that can be done automatically."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from librarian.engine.observation import Observation
from librarian.engine.refresh import refresh
from librarian.errors import NotIndexed
from librarian.model.source import Source
from librarian.progress import Say
from librarian.repositories import checkouts
from librarian.repositories.reading import Reading
from librarian.shipped import code_version
from librarian.store import registry
from librarian.store.home import Home, Repository
from librarian.store.marks import mark_of
from librarian.store.snapshots import Snapshot, current_manifest, is_newest, open_snapshot


class Reader:
    """One repository's snapshot, kept open from query to query until a newer one is published."""

    def __init__(self, repository: Repository, say: Say) -> None:
        self.repository, self.say = repository, say
        self._turn = threading.RLock()  # A connection serves one query at a time.
        self._held = ExitStack()
        self._snapshot: Snapshot | None = None

    @contextmanager
    def reading(self, fresh: bool = False, query: str = "") -> Iterator[Reading]:
        """`fresh` first catches up, or builds a missing index. `query` is a user's SQL, or the name of a table."""
        with self._turn:
            self.verify()
            if reason := self._reason_to_build(fresh):
                self.say(f"Indexing {self.repository.name}: {reason}")
                self.close()  # So that the build can delete the old snapshot.
                refresh(self.repository, self.say)
            with self._measured() as reading:
                is_behind = fresh and reading.drift.since and not reading.drift.problem
                if not (is_behind or _lacks_answers(reading, query)):
                    yield reading
                    return
            self.close()
            self.catch_up()
            with self._measured() as reading:
                yield reading

    def verify(self) -> None:
        """A reader can outlive its repository, and must not hand that one's ledger to the next at the same path."""
        self.repository = checkouts.verified(self.repository, self.say)

    def catch_up(self) -> None:
        """As part of another job, and so it says only why it waits."""
        self.verify()
        refresh(self.repository, lambda line: self.say(line) if line.startswith("Waiting") else None)

    def close(self) -> None:
        with self._turn:
            self._snapshot = None
            self._held.close()

    @contextmanager
    def _measured(self) -> Iterator[Reading]:
        snapshot = self._newest()
        with snapshot.noting_damage(), Reading(self.repository, snapshot).measuring() as reading:
            yield reading

    def _newest(self) -> Snapshot:
        if self._snapshot is None or not is_newest(self.repository, self._snapshot):
            self.close()
            self._snapshot = self._held.enter_context(open_snapshot(self.repository))
        return self._snapshot

    def _reason_to_build(self, fresh: bool) -> str | None:
        try:
            (snapshot := self._newest()).start_opening()
            is_outdated = snapshot.manifest.code != code_version()
        except NotIndexed:
            if any(map(current_manifest, registry.checkouts_of(self.repository))):
                return "it is a new worktree"
            return "it has no index yet" if fresh else None
        if is_outdated:
            return "its index is from another version of Librarian"
        return "its index is damaged" if fresh and not mark_of(snapshot.folder).exists() else None


def _lacks_answers(reading: Reading, query: str) -> bool:
    """Asking starts no build, so the table of answers catches up when it is read."""
    built = reading.snapshot.manifest.sources[Source.DIALOGUE]
    return "librarian_dialogue" in query.lower() and built != Observation(reading.repository).digest(Source.DIALOGUE)


@contextmanager
def open_reading(home: Home, wanted: str | None, say: Say) -> Iterator[Reading]:
    with closing(Reader(checkouts.find(home, wanted, say), say)) as reader, reader.reading() as reading:
        yield reading


def find_or_register(home: Home, wanted: str | None, say: Say) -> Repository:
    try:
        return checkouts.find(home, wanted, say)
    except NotIndexed:
        return checkouts.register(home, wanted or ".", say=say)
