"""Standard error: lines that stay, and on a terminal one line that says what is running now."""

import sys
from collections.abc import Callable

from librarian.text import printable

Say = Callable[[str], None]

_ERASE_LINE = "\r\x1b[K"


class Passing(str):
    """A message that is worth showing only until the next one."""


def say(*lines: str) -> None:
    is_terminal = sys.stderr.isatty()
    for line in lines:
        if is_terminal:
            print(_ERASE_LINE + printable(line), end="" if isinstance(line, Passing) else "\n", file=sys.stderr)
        elif not isinstance(line, Passing):
            print(printable(line), file=sys.stderr)
    sys.stderr.flush()
