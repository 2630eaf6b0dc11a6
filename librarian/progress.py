"""Progress messages on standard error. On a terminal, one line is updated in place to show the current work."""

import os
import sys
from collections.abc import Callable

from librarian.text import printable

Say = Callable[[str], None]

_ERASE_LINE = "\r\x1b[K"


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


def _print(lines: tuple[str, ...]) -> None:
    is_terminal = sys.stderr.isatty()
    for line in lines:
        if is_terminal:
            print(_ERASE_LINE + printable(line), end="" if isinstance(line, Passing) else "\n", file=sys.stderr)
        elif not isinstance(line, Passing):
            print(printable(line), file=sys.stderr)
    sys.stderr.flush()
