"""Walks the graph to find the dependents of a changed entity, each with its shortest chain of edges."""

import json
from dataclasses import dataclass

from librarian.model.entity import ID_SEPARATOR, short
from librarian.model.reply import Row
from librarian.repositories.reading import Reading
from librarian.shipped import sql

DEPTH = 3  # Enough for a function, its service, and the route or test above. Further on, all reaches all.
MOST_FOLLOWED = 500  # At each depth. It bounds the work for a function that everything calls.
_ENDS = ("imports", "exports", "is overridden by")


@dataclass(frozen=True)
class Dependent:
    entity: Row  # A row of sql/queries/impact/dependents.sql
    root: str  # The nearest, where it depends on several.
    through: "Dependent | None"

    @property
    def chain(self) -> list[Row]:
        """From it to the root."""
        return [self.entity, *(self.through.chain if self.through else [])]

    @property
    def reason(self) -> str:
        ties = (
            f"{'' if link['confident'] else 'perhaps '}{link['tie']} {short(link['member'])}" for link in self.chain
        )
        return (
            f"{short(self.entity['id']) if self.entity['kind'] != 'file' else 'its top level'} {', which '.join(ties)}"
        )


def dependents(reading: Reading, roots: list[str]) -> tuple[list[Dependent], int]:
    """The nearest first, and how many were not followed further for the limit. A guess ends a chain."""
    found: dict[str, Dependent] = {}
    frontier, unfollowed, inside = roots, 0, set(roots)
    prefixes = tuple(root + ("." if ID_SEPARATOR in root else ID_SEPARATOR) for root in roots)
    for depth in range(DEPTH):
        rows, frontier = (
            reading.db.rows(sql("queries/impact/dependents"), ids=json.dumps(frontier), first=depth == 0),
            [],
        )
        for row in rows:
            known = found.get(row["id"])
            is_new = not known or (row["confident"] and not known.entity["confident"])
            if not is_new or row["id"] in inside or row["id"].startswith(prefixes):
                continue
            through = found[row["via"]] if depth else None
            found[row["id"]] = Dependent(row, through.root if through else row["via"], through)
            if row["confident"] and row["kind"] != "file" and row["tie"] not in _ENDS and depth + 1 < DEPTH:
                frontier.append(row["id"])
        frontier.sort(key=lambda entity: found[entity].entity["role"] != "source")
        unfollowed += len(frontier[MOST_FOLLOWED:])
        if not (frontier := frontier[:MOST_FOLLOWED]):
            break
    return list(found.values()), unfollowed
