"""Content digests: the keys of every cache and fingerprint."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

LENGTH = 32  # Hex digits. 128 bits is also what a Qdrant point id holds.


def digest_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:LENGTH]


def digest(*parts: object) -> str:
    """Parts must have a stable repr: no sets, and no objects that print their address."""
    return digest_bytes(repr(parts).encode())


def digest_files(paths: Iterable[Path]) -> str:
    return digest(*((path.name, digest_bytes(path.read_bytes())) for path in sorted(paths)))
