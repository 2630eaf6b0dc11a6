"""Finds the report files that librarian.toml names, within fixed limits."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from librarian.errors import BadInput
from librarian.settings import PROJECT_FILE

MOST_BYTES = 100_000_000  # Parsed, JSON and XML take about ten times their size in memory.
MOST_CONFIGURED = 500


def configured(root: Path, patterns: Sequence[str]) -> dict[Path, tuple[int, ...]]:
    """Each with its size and times, as hashing would slow every query. No link is followed, so all are in the root."""
    found: set[Path] = set()
    for pattern in patterns:
        parts = PurePosixPath(pattern).parts
        if not parts or parts[0] == "/" or ".." in parts or "**" in pattern or "\0" in pattern:
            raise BadInput(f"{PROJECT_FILE}: reports.paths has {pattern!r}. Give a path in the repository, without **")
        found.update(file for file in root.glob(pattern) if os.path.realpath(file) == str(file) and file.is_file())
    if len(found) > MOST_CONFIGURED:
        raise BadInput(f"{PROJECT_FILE}: reports.paths names over {MOST_CONFIGURED} files")
    stamps: dict[Path, tuple[int, ...]] = {}
    for file in sorted(found):
        with suppress(FileNotFoundError):  # A test run may be replacing it.
            status = file.stat()
            stamps[file] = status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return stamps
