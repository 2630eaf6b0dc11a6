"""The record type for a setting, operation, table, job or alert that is declared outside code."""

from collections.abc import Mapping
from typing import NamedTuple


class Declared(NamedTuple):
    """Its fields mean what the columns of `sites` do."""

    line: int
    kind: str
    category: str
    operation: str
    name: str
    parts: Mapping[str, list[str]] = {}
