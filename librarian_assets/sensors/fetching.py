"""Fetches the repositories that were registered by URL, in background threads so that no server can block a tick."""

import time
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress

from librarian.repositories import checkouts
from librarian.sources.git import GitError
from librarian.store.home import Repository

EVERY_SECONDS = 60
FETCH_SECONDS = 20  # The timeout of one fetch. A fetch that needs longer is retried in a run.
WAIT_SECONDS = 0.25  # How long a tick waits for its fetches. A later tick sees the slower ones.
THREADS = 8  # Within the connections that hosting services, and sshd by default, allow one client.
MAX_PENDING = 100  # Allows 1,200 a minute, at a tick every 5 s. The process finishes these before it exits.

_pool = ThreadPoolExecutor(THREADS, "fetch")
_pending: dict[Repository, Future[None]] = {}


def fetch_due(repositories: Iterable[Repository]) -> None:
    """Starts with the least recently fetched. Skips those whose last fetch failed: a run retries them."""
    for repository in [each for each, fetch in _pending.items() if fetch.done()]:
        del _pending[repository]
    due = [each for each in repositories if each.origin and each not in _pending and _is_due(each)]
    due.sort(key=lambda each: checkouts.last_fetch(each).at)
    started = {each: _pool.submit(_fetch, each) for each in due[: MAX_PENDING - len(_pending)]}
    _pending.update(started)
    wait(started.values(), WAIT_SECONDS)


def _is_due(repository: Repository) -> bool:
    last = checkouts.last_fetch(repository)
    return not last.error and abs(time.time() - last.at) >= EVERY_SECONDS  # Another machine's clock may be ahead.


def _fetch(repository: Repository) -> None:
    if repository.folder.exists() and _is_due(repository):  # It may have been removed or fetched while this waited.
        with suppress(GitError):  # `fetch` records the error, and the `new_commits` sensor acts on it.
            checkouts.fetch(repository, timeout=FETCH_SECONDS)
