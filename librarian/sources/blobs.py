"""Reads files as they were at other commits."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from librarian.sources import git
from librarian.sources.objects import cat_file
from librarian.sources.patches import spelled_for_git
from librarian.text import decode_path


def read_blobs(root: Path, places: Sequence[tuple[str, str]]) -> Iterator[bytes | None]:
    """For each commit and path, the bytes, which are not masked. None if there is no such file that git can read."""
    return read_objects(root, [f"{commit}:{spelled_for_git(path)}" for commit, path in places])


def read_objects(root: Path, objects: Sequence[str]) -> Iterator[bytes | None]:
    return (found.content if found and found.kind == "blob" else None for found in cat_file(root, objects))


def paths_at(root: Path, commit: str | None) -> list[str]:
    return [path for path, _ in _entries(root, commit)] if commit else []


def blobs_at(root: Path, commit: str, max_bytes: int, is_filtered: bool) -> dict[str, str]:
    """Each regular file's blob id, but for large ones and those that git cannot read."""
    blobs = {path: about.split()[2].decode() for path, about in _entries(root, commit) if about.startswith(b"100")}
    present = set(blobs.values())
    if is_filtered:  # `cat-file` would try to fetch the others.
        listing = git.run(root, "rev-list", "--objects", "--no-object-names", "--missing=print", "--no-walk", commit)
        present.intersection_update(listing.decode().split())
    small = {found.id for found in cat_file(root, sorted(present), content=False) if found and found.size <= max_bytes}
    return {path: blob for path, blob in blobs.items() if blob in small}


@lru_cache(maxsize=1)  # Several steps ask for HEAD's. `commit` is an id, so the answer never changes.
def _entries(root: Path, commit: str) -> list[tuple[str, bytes]]:
    records = (record.partition(b"\t") for record in git.run(root, "ls-tree", "-rz", commit).split(b"\0")[:-1])
    return [(decode_path(path), about) for about, _, path in records]
