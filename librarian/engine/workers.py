"""A process pool that runs pure functions on several cores."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Any, TypeVar

from librarian.engine.spawning import safe_spawning
from librarian.errors import LibrarianError
from librarian.store.cache import pack, unpack

WORTH_A_POOL = 60  # Files. Starting workers costs about as much as parsing this many ordinary ones.
MOST_WORKERS = 4  # Each takes about 200 MB, and 500 MB on the largest files. With four, a build stays within 1.5 GB.
_BYTES_A_JOB = 100_000  # About a sixth of a second of parsing. Each job costs a message either way.
_BYTES_A_CALL = 1_000  # What a call costs, however short its text.
_COLLECTIONS = (10_000, 1_000, 1_000)  # What outlives a job is kept for the next, so old objects are seldom garbage.

T = TypeVar("T")
Arguments = Sequence[Any]
Job = Future[list[bytes]]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    def __init__(self, count: int) -> None:
        self.count = min(count, MOST_WORKERS)
        self._pool: ProcessPoolExecutor | None = None
        self._last: Job | None = None

    @property
    def is_busy(self) -> bool:
        return self._last is not None and not self._last.done()

    def is_worth(self, calls: int) -> bool:
        return self.count > 1 and calls >= WORTH_A_POOL

    def submit(self, function: Callable[..., object], *calls: Arguments, compress: bool = False) -> Job:
        """Compressing pays only for results that are cached."""
        with _deaths(), safe_spawning():  # The pool starts a process when a job finds none idle.
            if self._pool is None:
                # A fork would inherit the build's lock, and DuckDB's threads in whatever state they were.
                self._pool = ProcessPoolExecutor(self.count, multiprocessing.get_context("spawn"), _begin)
            self._last = self._pool.submit(packed_results, function, calls, compress)
        return self._last

    def start(
        self, function: Callable[..., object], calls: Sequence[Arguments], compress: bool = False
    ) -> list[tuple[Job, int]]:
        """For each call, the job that has its packed result, and where in that. The longest texts go first."""
        sizes = [_BYTES_A_CALL + sum(len(one) for one in call if isinstance(one, str | bytes)) for call in calls]
        places: dict[int, tuple[Job, int]] = {}
        group, size = [], 0
        for number in sorted(range(len(calls)), key=sizes.__getitem__, reverse=True):
            group.append(number)
            size += sizes[number]
            if size >= _BYTES_A_JOB or len(places) + len(group) == len(calls):
                job = self.submit(function, *(calls[each] for each in group), compress=compress)
                places |= {each: (job, at) for at, each in enumerate(group)}
                group, size = [], 0
        return [places[number] for number in range(len(calls))]

    def map(self, function: Callable[..., T], calls: Sequence[Arguments]) -> Iterator[T]:
        """The results in order. A few calls are made in this process."""
        if self.is_worth(len(calls)):
            return (unpack(result_of(*place)) for place in self.start(function, calls))
        return (function(*call) for call in calls)

    def close(self, wait: bool = True) -> None:
        if self._pool:
            self._pool.shutdown(wait, cancel_futures=True)
            self._pool = None


def packed_results(function: Callable[..., object], calls: Sequence[Arguments], compress: bool = True) -> list[bytes]:
    return [pack(function(*call), compress) for call in calls]


def result_of(job: Job, at: int) -> bytes:
    """Once only: the job lets go of it, as jobs are kept for the whole build."""
    with _deaths():
        results = job.result()
    found, results[at] = results[at], b""
    return found


@contextmanager
def _deaths() -> Iterator[None]:
    try:
        yield
    except BrokenProcessPool as error:
        raise LibrarianError("A worker process died, perhaps for lack of memory. Run the command again") from error


def _begin() -> None:
    gc.set_threshold(*_COLLECTIONS)
    follow_parent()


def follow_parent() -> None:
    """A worker would otherwise wait for ever on the queue of a parent that was killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
