"""Progress messages on standard error. On a terminal, one line is updated in place to show the current work."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from librarian.text import printable

Say = Callable[[str], None]

_ERASE_LINE = "\r\x1b[K"
_SLOW_SECONDS = 3


class Passing(str):
    """A message that is worth showing only until the next one."""


def say(*lines: str) -> None:
    """The work goes on if the lines cannot be written, as when `head` has had enough or the terminal is gone."""
    try:
        _print(lines)
    except OSError:
        # Otherwise Python tries what is left in the buffer again as it exits, and changes the exit status.
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), sys.stderr.fileno())


@contextmanager
def once_slow(say: Say, headline: str) -> Iterator[Say]:
    """For work that is usually quick: says nothing but that it waits, until it has taken a while."""
    is_slow = threading.Event()

    def begin() -> None:
        say(headline)
        is_slow.set()

    timer = threading.Timer(_SLOW_SECONDS, begin)
    timer.daemon = True
    timer.start()
    try:
        yield lambda line: say(line) if is_slow.is_set() or line.startswith("Waiting") else None
    finally:
        timer.cancel()


def _print(lines: tuple[str, ...]) -> None:
    is_terminal = sys.stderr.isatty()
    for line in lines:
        if is_terminal:
            print(_ERASE_LINE + printable(line), end="" if isinstance(line, Passing) else "\n", file=sys.stderr)
        elif not isinstance(line, Passing):
            print(printable(line), file=sys.stderr)
    sys.stderr.flush()
