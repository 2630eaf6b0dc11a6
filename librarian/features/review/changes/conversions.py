"""Finds the blob ids of files that git converts on their way in, without running any filter's program."""

import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

from librarian.sources import git

Conversion = Literal["built in", "lfs", "program"]
_ATTRIBUTES = ("filter", "ident", "working-tree-encoding")


def conversions(root: Path, paths: list[bytes]) -> dict[bytes, Conversion]:
    """Of those paths that have one, other than of line ends."""
    said = git.run(root, "check-attr", "-z", "--stdin", *_ATTRIBUTES, stdin=b"\0".join([*paths, b""])) if paths else b""
    return dict(_conversions(said.split(b"\0")[:-1]))


def _conversions(fields: list[bytes]) -> Iterator[tuple[bytes, Conversion]]:
    for start in range(0, len(fields), 3 * len(_ATTRIBUTES)):
        name, *others = (
            None if one in (b"unspecified", b"unset") else one for one in fields[start + 2 : start + 9 : 3]
        )
        if name or any(others):
            yield fields[start], "lfs" if name == b"lfs" else "program" if name else "built in"


def lfs_id(file: Path, blob_id: Callable[[bytes], str]) -> str:
    """That of the pointer which Git LFS stores in the file's place."""
    with file.open("rb") as opened:
        digest = hashlib.file_digest(opened, "sha256").hexdigest()
        pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize {opened.tell()}\n"
    return blob_id(pointer.encode())
