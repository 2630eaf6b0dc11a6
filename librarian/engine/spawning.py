"""Spawns Python processes that import neither from the current folder nor the program that called Librarian."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

_VARIABLES = {
    # multiprocessing runs `python -c`, which would import a `signal.py` in the current folder instead of Python's own.
    "PYTHONSAFEPATH": "1",
    # Its tracker cleans up after a build that is interrupted, and need not say so.
    "PYTHONWARNINGS": "ignore:resource_tracker:UserWarning",
}
_turn = threading.Lock()


@contextmanager
def safe_spawning() -> Iterator[None]:
    """multiprocessing takes a child's environment and main module from this process, so both change for the moment.

    A child would otherwise run a user's script again, and wait for ever for the lock that its parent holds.
    """
    with _turn:
        before, main = {name: os.environ[name] for name in _VARIABLES if name in os.environ}, sys.modules["__main__"]
        os.environ.update(_VARIABLES)
        sys.modules["__main__"] = ModuleType("__main__")
        try:
            yield
        finally:
            sys.modules["__main__"] = main
            for name in _VARIABLES:
                del os.environ[name]
            os.environ.update(before)
