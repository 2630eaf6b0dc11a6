"""The marker file of a saved index: it names the code version that wrote the index, and holds its checksums."""

import glob
import json
import zlib
from contextlib import suppress
from os.path import exists, getsize, samefile
from pathlib import Path

from librarian.shipped import engine_version
from librarian.store.database import PART_SUFFIX, TEXT_FOLDER

BUILD_FILE = "build.json"


def mark_of(folder: Path) -> Path:
    return folder / f"saved-{engine_version()[:12]}"


def write_mark(folder: Path, seed: Path | None) -> None:
    """A file that is a link to one of the snapshot in `seed` is not read again."""
    known = json.loads(mark_of(seed).read_bytes()) if seed and mark_of(seed).exists() else {}
    patterns = (BUILD_FILE, f"*{PART_SUFFIX}", f"{TEXT_FOLDER}/*/*")  # Not the hidden lock file that readers leave.
    sums = {
        name: known[name] if name in known and _is_same(f"{folder}/{name}", f"{seed}/{name}") else _sums(folder, name)
        for pattern in patterns
        for name in glob.glob(pattern, root_dir=folder)
    }
    mark_of(folder).write_text(json.dumps(sums))


def remove_marks(folder: Path) -> None:
    """Of a checkout and its sides, given the folder of any. Their snapshots share files, so all start from nothing."""
    checkout = folder.parents[1] if folder.parent.name == "sides" else folder
    with suppress(OSError):  # In a read-only home there is no next build.
        for mark in [*checkout.glob("snapshots/*/saved-*"), *checkout.glob("sides/*/snapshots/*/saved-*")]:
            mark.unlink(missing_ok=True)


def is_intact(folder: Path, is_thorough: bool = True) -> bool:
    """Unless `is_thorough`, the text index is judged by its sizes, as reading it costs an edit too much."""
    try:
        return all(
            sums == _sums(folder, name) if is_thorough or name == BUILD_FILE else sums[0] == getsize(f"{folder}/{name}")
            for name, sums in json.loads(mark_of(folder).read_bytes()).items()
        )
    except (OSError, ValueError):
        return False


def _is_same(file: str, other: str) -> bool:
    return exists(other) and samefile(file, other)


def _sums(folder: Path, name: str) -> list[int]:
    """DuckDB checks each block as it reads it, so a part's size is enough. Tantivy checks nothing."""
    size = getsize(file := folder / name)
    return [size] if name.endswith(PART_SUFFIX) else [size, zlib.crc32(file.read_bytes())]
