"""The reply type that the CLI, the API and MCP all return."""

import dataclasses
import datetime
import decimal
import math
from dataclasses import dataclass
from typing import Any

from librarian.model.command import Command
from librarian.model.confidence import Confidence
from librarian.model.defeater import Defeater
from librarian.model.gap import Gap

SCHEMA = 1

Row = dict[str, Any]

# These structures have a field for every kind of confidence or evidence. A reply shows the ones in use.
_SPARSE = frozenset({"confidence", "evidence"})


@dataclass(frozen=True)
class Reply:
    repo: str | None
    root: str | None
    commit: str | None
    results: list[Row]
    total: int
    confidence: Confidence
    defeaters: tuple[Defeater, ...] = ()
    gaps: tuple[Gap, ...] = ()
    next: tuple[Command, ...] = ()
    extra: Row = dataclasses.field(default_factory=dict)  # What one command adds at the top level.

    @property
    def truncated(self) -> bool:
        return self.total > len(self.results)

    def to_json(self) -> Row:
        fields: Row = plain(self)
        extra = fields.pop("extra")
        return {"schema": SCHEMA, **fields, "truncated": self.truncated, **extra}


def plain(value: Any, sparse: bool = False) -> Any:
    """The value in JSON's own types."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, dict):
        return {str(k): plain(v, k in _SPARSE) for k, v in value.items() if not (sparse and v is None)}
    if isinstance(value, list | tuple):
        return [plain(item, sparse) for item in value]
    if isinstance(value, float | decimal.Decimal):
        return float(value) if math.isfinite(value) else str(value)
    if dataclasses.is_dataclass(value):
        return plain({item.name: getattr(value, item.name) for item in dataclasses.fields(value)}, sparse)
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)
