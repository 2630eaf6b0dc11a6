"""The marker file of a saved index: it names the code version that wrote the index, and holds its checksums."""

import json
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from librarian.shipped import engine_version
from librarian.store.database import PART_SUFFIX, TEXT_FOLDER

BUILD_FILE = "build.json"


def mark_of(folder: Path) -> Path:
    return folder / f"saved-{engine_version()[:12]}"


def write_mark(folder: Path, seed: Path | None) -> None:
    """A file that is a link to one of the snapshot in `seed` is not read again."""
    known = json.loads(mark_of(seed).read_bytes()) if seed and mark_of(seed).exists() else {}
    sums = {
        name: known[name] if name in known and _is_linked(folder / name, seed, name) else _sums(folder / name)
        for name in _files(folder)
    }
    mark_of(folder).write_text(json.dumps(sums))


def remove_marks(checkout: Path) -> None:
    """The next build starts from nothing, as snapshots share files. In a read-only home there is no next build."""
    with suppress(OSError):
        for mark in checkout.glob("snapshots/*/saved-*"):
            mark.unlink()


def is_intact(folder: Path, is_thorough: bool = True) -> bool:
    """Unless `is_thorough`, the text index is judged by its sizes, as reading it costs an edit too much."""
    try:
        return all(
            _sums(folder / name) == sums if is_thorough or name == BUILD_FILE else _size(folder / name) == sums[0]
            for name, sums in json.loads(mark_of(folder).read_bytes()).items()
        )
    except (OSError, ValueError):
        return False


def _files(folder: Path) -> Iterator[str]:
    """Readers of the text index leave a hidden lock file."""
    for pattern in (BUILD_FILE, f"*{PART_SUFFIX}", f"{TEXT_FOLDER}/*/[!.]*"):
        yield from (str(file.relative_to(folder)) for file in folder.glob(pattern))


def _is_linked(file: Path, seed: Path | None, name: str) -> bool:
    return seed is not None and (seed / name).exists() and os.path.samefile(file, seed / name)


def _sums(file: Path) -> list[int]:
    """DuckDB checks each block as it reads it, so a part's size is enough. Tantivy checks nothing."""
    return [_size(file)] if file.suffix == PART_SUFFIX else [_size(file), zlib.crc32(file.read_bytes())]


def _size(file: Path) -> int:
    return file.stat().st_size
