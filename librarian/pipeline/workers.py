"""Runs pure functions on all cores."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import repeat
from typing import Any

from librarian.errors import LibrarianError
from librarian.store.cache import pack

WORTH_A_POOL = 60  # Jobs. Starting workers costs about as much as parsing this many ordinary files.
_JOBS_A_MESSAGE = 4


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    def __init__(self, count: int) -> None:
        self._count = count
        self._pool: ProcessPoolExecutor | None = None

    def packed_results(self, function: Callable[..., object], jobs: Sequence[Sequence[Any]]) -> Iterator[bytes]:
        """`function(*job)` for each job, in order, packed for the cache."""
        if self._pool is None and (self._count == 1 or len(jobs) < WORTH_A_POOL):
            yield from map(_packed, repeat(function), jobs)
            return
        if self._pool is None:
            # A fork would inherit the build's lock, and DuckDB's threads in whatever state they were.
            self._pool = ProcessPoolExecutor(self._count, multiprocessing.get_context("spawn"), _follow_parent)
        try:
            yield from self._pool.map(_packed, repeat(function), jobs, chunksize=_JOBS_A_MESSAGE)
        except BrokenProcessPool as error:
            raise LibrarianError("A worker process died, perhaps for lack of memory. Run the command again") from error

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
            self._pool = None


def _packed(function: Callable[..., object], job: Sequence[Any]) -> bytes:
    return pack(function(*job))


def _follow_parent() -> None:
    """A worker would otherwise wait for ever on the queue of a parent that was killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
