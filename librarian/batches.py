"""A list in pieces. `itertools.batched` needs Python 3.12."""

from collections.abc import Iterator
from typing import TypeVar

T = TypeVar("T")
_FILES_AT_ONCE = 250  # Bounds how many files' texts or results are in memory.


def batches(items: list[T], size: int = _FILES_AT_ONCE) -> Iterator[list[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))
