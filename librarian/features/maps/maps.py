"""Lists the maps, and reads the rows of one."""

from typing import NamedTuple

from librarian.errors import BadInput
from librarian.features.maps.validation import mark_unverified
from librarian.model.confidence import deterministic
from librarian.model.reply import Reply, Row
from librarian.repositories import targets
from librarian.repositories.reading import Reading
from librarian.shipped import sql
from librarian.store.database import quoted
from librarian.text import did_you_mean

_COMPONENT = "component:"


class _Scope(NamedTuple):
    subjects: list[str]  # Exactly these.
    within: list[str]  # These folders or entities, and all that they contain.
    files: list[str]  # What these files define, and whatever has evidence in them.


_EVERYTHING = _Scope([], ["."], [])


def list_maps(reading: Reading, limit: int | None) -> Reply:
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
        raise BadInput(f"There is no map {name}. {did_you_mean(name, maps, 'See: librarian map')}")
    scope = _scope(reading, name, target) if target else _EVERYTHING
    if (
        name == "architecture" and not scope.subjects
    ):  # Its rows are about groups of files, and name only a few of them.
        groups = reading.db.column(sql("queries/maps/groups_of_files"), files=scope.files)
        scope = scope._replace(subjects=[*scope.subjects, *groups])
    rows, total = _rows(reading, name, scope, limit)
    gaps = reading.gaps(maps[name].gaps)
    recall = reading.db.value(sql("queries/maps/measured_recall"), map=name)
    return reading.reply(
        rows, step=name, total=total, recall=recall, needs_calls="patterns" in maps[name].gaps, gaps=gaps
    )


def first_rows(reading: Reading, name: str, limit: int) -> list[Row]:
    return _rows(reading, name, _EVERYTHING, limit)[0]


def _rows(reading: Reading, name: str, scope: _Scope, limit: int) -> tuple[list[Row], int]:
    order = reading.snapshot.manifest.steps[name].order or "subject"
    query = sql("queries/maps/map_rows").format(map=quoted(name), order=order)
    rows = reading.db.rows(query, **scope._asdict(), most=limit)
    mark_unverified(reading.db, rows)
    return rows, max([row.pop("total_rows") for row in rows], default=0)


def _scope(reading: Reading, name: str, target: str) -> _Scope:
    """A target is a file, a folder, a component, one of the map's own subjects, or an entity.

    A component is often named after a folder, and then needs `component:` in front.
    """
    path = targets.repository_path(reading, target)
    if path == ".":
        return _EVERYTHING
    if files := [known for known in reading.snapshot.manifest.files if f"{known}/".startswith(f"{path}/")]:
        return _Scope([], [path], files)
    component = target.removeprefix(_COMPONENT)
    if files := reading.db.value("SELECT paths FROM components WHERE id = $id", id=component):
        return _Scope([component], [], files)
    if reading.db.value(f"SELECT count(*) FROM {quoted(name)} WHERE subject = $target", target=target):
        return _Scope([], [target], [])
    if component != target:
        raise BadInput(f"There is no component {component}. See: {reading.command('map', 'architecture')}")
    return _Scope([], [entity["id"] for entity in targets.resolve(reading, target)], [])
