"""Atomic writes and locks. The kernel drops a lock when its holder dies, so a kill leaves none behind."""

import fcntl
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from librarian.errors import BadInput, LibrarianError

_POLL_SECONDS = 0.02


class Busy(Exception):
    """Another process held the lock for longer than the caller would wait."""


def write_atomically(path: Path, content: str | bytes, durable: bool = True, mode: int | None = None) -> None:
    """Readers see the old content or the new. `durable` also holds across a power cut."""
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with open(descriptor, "wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
        if mode is not None:
            os.chmod(temporary, mode)
        if durable:
            sync(Path(temporary))
        os.replace(temporary, path)
    finally:
        Path(temporary).unlink(missing_ok=True)
    if durable:
        sync(path.parent)


def write_in_repository(root: Path, name: str, content: bytes) -> None:
    """Never through a symbolic link, which the repository could have pointed anywhere. The file keeps its mode."""
    path = root / name
    if Path(os.path.realpath(path)) != path:
        raise BadInput(f"{name} is behind a symbolic link, and those are never followed")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content, mode=path.stat().st_mode & 0o777 if path.exists() else 0o644)
    except OSError as error:
        raise LibrarianError(f"{path} cannot be written: {error.strerror}") from error


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def exclusive_lock(
    path: Path, patience: float | None = None, on_wait: Callable[[], None] | None = None
) -> Iterator[None]:
    """Waits for `patience` seconds and raises Busy, or with None for as long as it takes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "ab") as file:
        started = time.monotonic()
        while True:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if patience is not None and time.monotonic() - started >= patience:
                    raise Busy(path) from None
                if on_wait:
                    on_wait()
                    on_wait = None
                time.sleep(_POLL_SECONDS)
        yield


@contextmanager
def shared_lock(path: Path) -> Iterator[None]:
    with open(path, "rb") as file:
        fcntl.flock(file, fcntl.LOCK_SH)
        yield
