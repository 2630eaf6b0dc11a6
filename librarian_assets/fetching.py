"""Fetches of the repositories that were registered by URL. They run beside the sensor, so no server holds up a tick."""

import time
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress

from librarian.repositories import checkouts
from librarian.sources.git import GitError
from librarian.store.home import Repository

EVERY_SECONDS = 60
FETCH_SECONDS = 20  # For one fetch. A run does longer ones.
WAIT_SECONDS = 0.25  # Of a tick. A later one sees what arrives after that.
AT_ONCE = 8  # Within what hosting services and sshd's default allow one client.
MOST_UNDER_WAY = 100  # With a tick every 5 s, up to 1,200 a minute. A process that is told to end finishes these first.

_pool = ThreadPoolExecutor(AT_ONCE, "fetch")
_under_way: dict[Repository, Future[None]] = {}


def fetch_due(repositories: Iterable[Repository]) -> None:
    """The longest unfetched first. After a failure, runs retry the fetch."""
    for repository in [each for each, fetch in _under_way.items() if fetch.done()]:
        del _under_way[repository]
    due = [each for each in repositories if each.origin and each not in _under_way and _is_due(each)]
    due.sort(key=lambda each: checkouts.last_fetch(each).at)
    started = {each: _pool.submit(_fetch, each) for each in due[: MOST_UNDER_WAY - len(_under_way)]}
    _under_way.update(started)
    wait(started.values(), WAIT_SECONDS)


def _is_due(repository: Repository) -> bool:
    last = checkouts.last_fetch(repository)
    return not last.error and abs(time.time() - last.at) >= EVERY_SECONDS  # Another machine's clock may be ahead.


def _fetch(repository: Repository) -> None:
    if repository.folder.exists() and _is_due(repository):  # It may have been removed or fetched while this waited.
        with suppress(GitError):  # It is recorded, and `new_commits` acts on it.
            checkouts.fetch(repository, timeout=FETCH_SECONDS)
