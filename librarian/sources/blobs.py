"""Files as they were at other commits."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from librarian.sources import git
from librarian.sources.patches import spelled_for_git
from librarian.text import decode_path

_AT_ONCE = 200  # Bounds how much is in memory.


def read_blobs(root: Path, places: Sequence[tuple[str, str]]) -> Iterator[bytes | None]:
    """For each commit and path, the bytes, or None if it has no such file. They are not masked."""
    return read_objects(root, [f"{commit}:{spelled_for_git(path)}" for commit, path in places])


def read_objects(root: Path, objects: Sequence[str]) -> Iterator[bytes | None]:
    for first in range(0, len(objects), _AT_ONCE):
        names = [name.encode(errors="surrogateescape") for name in objects[first : first + _AT_ONCE]]
        answers = git.run(
            root, "cat-file", "--batch=%(objecttype) %(objectsize)", "-z", stdin=b"\0".join([*names, b""])
        )
        at = 0
        for name in names:
            if answers.startswith(missing := name + b" missing\n", at):
                at += len(missing)
                yield None
                continue
            start = answers.index(b"\n", at) + 1
            kind, _, size = answers[at : start - 1].rpartition(b" ")
            if not size.isdigit():  # Newer gits say `submodule` here, and give no content.
                at = start
                yield None
                continue
            at = start + int(size) + 1
            yield answers[start : at - 1] if kind == b"blob" else None


def blobs_at(root: Path, commit: str, max_bytes: int) -> dict[str, str]:
    """Each regular file's blob id, but for large ones and those that a partial clone lacks."""
    records = (record.partition(b"\t") for record in git.run(root, "ls-tree", "-rz", commit).split(b"\0"))
    blobs = {decode_path(path): about.split()[2].decode() for about, _, path in records if about.startswith(b"100")}
    listing = git.run(root, "rev-list", "--objects", "--no-object-names", "--missing=print", "--no-walk", commit)
    present = set(listing.decode().split()).intersection(blobs.values())
    sizes = git.run(root, "cat-file", "--batch-check=%(objectname) %(objectsize)", stdin="\n".join(present).encode())
    small = {blob for blob, size in map(str.split, sizes.decode().splitlines()) if int(size) <= max_bytes}
    return {path: blob for path, blob in blobs.items() if blob in small}
