"""How much a report may hold, and the record of what it leaves out."""

from dataclasses import dataclass, field
from typing import Any

from librarian.model.reply import Row
from librarian.shipped import sql
from librarian.store.database import Database

# A browser loads and searches this much in a few seconds. Names cost little and matter most, so theirs is ample.
FILES, ENTITIES, GRAPH_EDGES, FILE_EDGES = 40_000, 400_000, 600_000, 40_000
ROWS, MAP_CHARACTERS, DOC_CHARACTERS = 3_000, 400_000, 1_200


@dataclass
class Limits:
    db: Database
    share: float  # Scales every limit.
    left_out: list[str] = field(default_factory=list)

    def most(self, limit: int) -> int:
        return max(1, int(limit * self.share))

    def rows(self, query: str, limit: int, what: str, **values: Any) -> list[Row]:
        """The query takes `$most`, and each of its rows has the `total` before that limit."""
        rows = self.db.rows(sql(f"queries/report/{query}"), most=self.most(limit), **values)
        self.record(len(rows), max([row.pop("total") for row in rows], default=0), what)
        return rows

    def record(self, kept: int, total: int, what: str) -> None:
        if total > kept:
            self.left_out.append(f"{total - kept:,} of {total:,} {what}")
