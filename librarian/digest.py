"""Content digests: the keys of every cache and fingerprint."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

LENGTH = 32  # Hex digits. 128 bits is also what a Qdrant point id holds.
_BLOCK = 1 << 16


def digest_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:LENGTH]


def digest(*parts: object) -> str:
    """Parts must have a stable repr: no sets, and no objects that print their address."""
    return digest_bytes(repr(parts).encode())


def digest_files(paths: Iterable[Path] | Iterable[str]) -> str:
    def described(path: str) -> tuple[str, str]:
        # Every query digests the package's thousand files, and a file object would cost more than the hashing.
        file, content = os.open(path, os.O_RDONLY), hashlib.sha256()
        try:
            while block := os.read(file, _BLOCK):
                content.update(block)
        finally:
            os.close(file)
        return path.rpartition("/")[2], content.hexdigest()[:LENGTH]

    return digest(*map(described, sorted(map(str, paths), key=lambda path: path.split("/"))))
