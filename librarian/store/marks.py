"""The marker file of a saved index: it names the code version that wrote the index, and holds its checksums."""

import json
import zlib
from contextlib import suppress
from pathlib import Path

from librarian.shipped import engine_version
from librarian.store.database import DATABASE_FILE, TEXT_FOLDER


def mark_of(folder: Path) -> Path:
    return folder / f"saved-{engine_version()[:12]}"


def write_mark(folder: Path) -> None:
    mark_of(folder).write_text(_checksums(folder))


def remove_mark(folder: Path) -> None:
    """The next build starts from nothing. In a read-only home there is no next build."""
    with suppress(OSError):
        mark_of(folder).unlink()


def is_intact(folder: Path) -> bool:
    try:
        return mark_of(folder).read_bytes() == _checksums(folder).encode()
    except OSError:
        return False


def _checksums(folder: Path) -> str:
    """DuckDB checks each block as it reads it, so the database's size is enough. Tantivy checks nothing."""
    sums = {file.name: file.stat().st_size for file in folder.glob(DATABASE_FILE)}
    for file in folder.glob(f"{TEXT_FOLDER}/*/[!.]*"):  # Readers leave a hidden lock file.
        sums[f"{file.parent.name}/{file.name}"] = zlib.crc32(file.read_bytes())
    return json.dumps(sums, sort_keys=True)
