"""Lists the maps, and reads the rows of one."""

from typing import NamedTuple

from librarian.engine.gap_queries import tables_behind
from librarian.errors import BadInput
from librarian.features.maps.validation import mark_unverified
from librarian.model.confidence import deterministic
from librarian.model.reply import Reply, Row
from librarian.repositories import targets
from librarian.repositories.declarations import EVERYTHING, Part, reads
from librarian.repositories.reading import Reading
from librarian.shipped import header_of, map_names, names_in, sql
from librarian.store.database import quoted
from librarian.text import did_you_mean

_COMPONENT = "component:"


class _Scope(NamedTuple):
    subjects: list[str]  # Exactly these.
    within: list[str]  # These folders or entities, and all that they contain.
    files: list[str]  # What these files define, and whatever has evidence in them.


_WHOLE = _Scope([], ["."], [])


@reads(EVERYTHING)
def list_maps(reading: Reading, limit: int | None) -> Reply:
    rows = [
        {"name": name, "rows": step.rows, "domain": step.domain, "question": step.description}
        for name, step in sorted(reading.snapshot.manifest.steps.items())
        if step.is_map
    ]
    suggestion = [reading.command("map", "structure")]
    return reading.reply(rows[:limit], step="files", total=len(rows), confidence=deterministic(), next=suggestion)


def _tables_of_map(name: str, target: str | None, limit: int) -> list[Part]:
    if name not in map_names():
        return []
    gaps = tables_behind(names_in(header_of(sql(f"maps/{name}")).get("gaps", "")))
    groups = ["components", "discoveries"] * (name == "architecture")
    scope: list[Part] = [targets.resolve, "components"] if target else []
    return [name, *gaps, *groups, *scope]


@reads("branches", "commits", "reports", "routes", "models", "framework_scores", also=_tables_of_map)
def read_map(reading: Reading, name: str, target: str | None, limit: int) -> Reply:
    if name not in (maps := map_names()):
        raise BadInput(f"There is no map {name}. {did_you_mean(name, maps, 'See: librarian map')}")
    scope = _scope(reading, name, target) if target else _WHOLE
    if (
        name == "architecture" and not scope.subjects
    ):  # Its rows are about groups of files, and name only a few of them.
        groups = reading.db.column(sql("queries/maps/groups_of_files"), files=scope.files)
        scope = scope._replace(subjects=[*scope.subjects, *groups])
    rows, total = _rows(reading, name, scope, limit)
    categories = reading.snapshot.manifest.steps[name].gaps
    recall = reading.db.value(sql("queries/maps/measured_recall"), map=name)
    return reading.reply(
        rows, step=name, total=total, recall=recall, needs_calls="patterns" in categories, gaps=reading.gaps(categories)
    )


def first_rows(reading: Reading, name: str, limit: int) -> list[Row]:
    return _rows(reading, name, _WHOLE, limit)[0]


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
        return _WHOLE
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
