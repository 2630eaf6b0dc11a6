"""Content digests: the keys of every cache and fingerprint."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

LENGTH = 32  # Hex digits. 128 bits is also what a Qdrant point id holds.


def digest_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:LENGTH]


def digest(*parts: object) -> str:
    """Parts must have a stable repr: no sets, and no objects that print their address."""
    return digest_bytes(repr(parts).encode())


def digest_files(paths: Iterable[Path] | Iterable[str]) -> str:
    def described(path: str) -> tuple[str, str]:
        with open(path, "rb", buffering=0) as file:
            return os.path.basename(path), digest_bytes(file.readall())

    return digest(*map(described, sorted(map(str, paths), key=lambda path: path.split("/"))))
