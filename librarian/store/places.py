"""Where each table's rows are among a snapshot's parts, and which parts are no longer worth keeping."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

NEW = "work"  # The part that is being written, until it has its name.
TYPES, LOG = "_types", "build_log"  # These have a place too, and are no step's.
MOST_PARTS = 6  # Each costs every query a millisecond or two to open.
_LEAST_USED = 0.25  # Of a part's rows. With fewer in use, those are moved, and the part's disk space is freed.

Record = tuple[str, int, int]  # Of a file or a commit: its key, the number of its rows, and the sum of their hashes.


@dataclass(frozen=True)
class Place:
    part: str
    rows: int = 0  # In that part.
    view: str = ""  # Its query, if it is a view.
    # The rest is for a table that is replaced a file or a commit at a time. `part` has a record of each, as it was.
    column: str = ""
    records: Mapping[str, Record | None] = field(default_factory=dict)  # Those that have changed or gone since.
    replaced: tuple[str, ...] = ()  # Those whose rows in `part` no longer count.
    edits: str = ""  # The part that has their rows.

    @property
    def schema(self) -> str:
        return f"{self.edits or self.part}.{'main' if self.view else 'data'}"


def parts_in_use(places: Mapping[str, Place]) -> set[str]:
    return {part for place in places.values() for part in (place.part, place.edits) if part}


def parts_to_empty(places: Mapping[str, Place], sizes: Mapping[str, int], is_thorough: bool) -> set[str]:
    """Those whose tables should move to the new part. `sizes` has each older part's rows, as it was written."""
    used = Counter(dict.fromkeys(parts_in_use(places), 0))
    for place in places.values():
        used[place.part] += place.rows
    smallest = sorted(used.keys() - {NEW}, key=lambda part: (used[part], part))
    wasteful = {part for part in smallest if is_thorough and used[part] < _LEAST_USED * sizes[part]}
    return wasteful.union(smallest[: max(0, len(smallest) + 1 - MOST_PARTS)])
