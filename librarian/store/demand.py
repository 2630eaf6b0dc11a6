"""Records which files recent replies named, to prioritise slow work. No table depends on it."""

import json
import time
from collections.abc import Sequence
from contextlib import suppress

from librarian.store.files import write_atomically
from librarian.store.home import Repository

_MAX_BYTES = 200_000  # Some hundreds of replies. The older half is dropped beyond it.
_PATHS_A_REPLY = 10


def record_demand(repository: Repository, paths: Sequence[str]) -> None:
    file = repository.folder / "demand.jsonl"
    with suppress(OSError):  # A full disk or a read-only home must not cost a reader the answer.
        with open(file, "a", encoding="utf-8") as log:
            log.write(json.dumps([time.time(), paths[:_PATHS_A_REPLY]]) + "\n")
        if file.stat().st_size > _MAX_BYTES:
            lines = file.read_text(encoding="utf-8").splitlines(keepends=True)
            write_atomically(file, "".join(lines[len(lines) // 2 :]), durable=False)


def read_demand(repository: Repository) -> dict[str, list[float]]:
    """When each path was named."""
    file = repository.folder / "demand.jsonl"
    times: dict[str, list[float]] = {}
    for line in file.read_bytes().splitlines() if file.exists() else []:
        with suppress(ValueError):  # A line that a kill cut short.
            at, paths = json.loads(line)
            for path in paths:
                times.setdefault(path, []).append(at)
    return times
