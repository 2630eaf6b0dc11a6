"""Runs work on a background thread, with a timeout for work that cannot be interrupted."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

T = TypeVar("T")


class StillRunning(Exception):
    """The work goes on, until it ends or the process does."""


def meanwhile(work: Callable[[], T]) -> Future[T]:
    """On a thread that does not keep the process alive."""
    outcome = Future[T]()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome


def within(seconds: float, work: Callable[[], T]) -> T:
    if wait([outcome := meanwhile(work)], seconds).not_done:
        raise StillRunning
    return outcome.result()
