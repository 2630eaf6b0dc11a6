"""The list of maps, and the rows of one."""

import difflib

from librarian.errors import BadInput
from librarian.model.confidence import deterministic
from librarian.model.reply import Reply
from librarian.queries import targets
from librarian.queries.reading import Reading
from librarian.shipped import sql
from librarian.store.database import quoted


def list_maps(reading: Reading, limit: int) -> Reply:
    rows = [
        {"name": name, "rows": step.rows, "domain": step.domain, "question": step.description}
        for name, step in sorted(reading.snapshot.manifest.steps.items())
        if step.is_map
    ]
    suggestion = [reading.command("map", "structure")]
    return reading.reply(rows[:limit], step="files", total=len(rows), confidence=deterministic(), next=suggestion)


def read_map(reading: Reading, name: str, target: str | None, limit: int) -> Reply:
    maps = {name: step for name, step in reading.snapshot.manifest.steps.items() if step.is_map}
    if name not in maps:
        near = difflib.get_close_matches(name, maps, n=1)
        raise BadInput(f"There is no map {name}. " + (f"Did you mean {near[0]}?" if near else "See: librarian map"))
    subjects = _subjects(reading, name, target) if target else None
    query = sql("queries/map_rows").format(map=quoted(name), order=maps[name].order or "subject")
    rows = reading.db.rows(query, subjects=subjects, most=limit)
    totals = [row.pop("total_rows") for row in rows]
    return reading.reply(rows, step=name, total=max(totals, default=0), gaps=reading.gaps(maps[name].gaps))


def _subjects(reading: Reading, name: str, target: str) -> list[str]:
    """A target is one of the map's own subjects, a folder, or an entity."""
    path = targets.repository_path(reading, target)
    if path == "." or any(known == path or known.startswith(f"{path}/") for known in reading.snapshot.manifest.files):
        return [path]
    if reading.db.value(f"SELECT count(*) FROM {quoted(name)} WHERE subject = $target", target=target):
        return [target]
    return [entity["id"] for entity in targets.resolve(reading, target)]
