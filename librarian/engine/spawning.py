"""Spawns Python processes without importing from the current folder, which may be an untrusted repository."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_VARIABLES = {
    # multiprocessing runs `python -c`, which would import a `signal.py` in the current folder instead of Python's own.
    "PYTHONSAFEPATH": "1",
    # Its tracker cleans up after a build that is interrupted, and need not say so.
    "PYTHONWARNINGS": "ignore:resource_tracker:UserWarning",
}
_turn = threading.Lock()


@contextmanager
def safe_spawning() -> Iterator[None]:
    """multiprocessing gives a child no environment but this process's own, so that is changed for the moment."""
    with _turn:
        before = {name: os.environ[name] for name in _VARIABLES if name in os.environ}
        os.environ.update(_VARIABLES)
        try:
            yield
        finally:
            for name in _VARIABLES:
                del os.environ[name]
            os.environ.update(before)
