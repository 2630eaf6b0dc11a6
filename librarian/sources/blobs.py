"""Files as they were at other commits."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from librarian.sources import git
from librarian.sources.patches import spelled_for_git

_AT_ONCE = 200  # Bounds how much is in memory.


def read_blobs(root: Path, places: Sequence[tuple[str, str]]) -> Iterator[bytes | None]:
    """For each commit and path, the bytes, or None if it has no such file. They are not masked."""
    for first in range(0, len(places), _AT_ONCE):
        batch = places[first : first + _AT_ONCE]
        names = [f"{commit}:{spelled_for_git(path)}".encode(errors="surrogateescape") for commit, path in batch]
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
