"""`overview`: summaries from the whole system down to one target and its contents."""

from dataclasses import dataclass, field

from librarian.features.context.budget import COMPONENT, ENTITY, SOURCE, SYSTEM
from librarian.features.context.levels import ROOT, Levels
from librarian.model.command import Command
from librarian.model.reply import Reply, Row
from librarian.repositories import targets
from librarian.repositories.declarations import reads
from librarian.repositories.reading import Reading
from librarian.shipped import sql

_SOURCES_OF_A_FOLDER = 3  # Each may be a class of a thousand lines.
_REST_OF_A_FOLDER = 3  # With so many times its source in the components below it, a reader means those too.


@dataclass
class Scope:
    """What a target stands for: components or a folder in them, or else some entities."""

    components: list[str]
    folder: str = ROOT
    entities: list[str] = field(default_factory=list)
    definitions: int = 0  # How many the name has. `entities` is the first few.


@reads(
    targets.resolve,
    *("system_summary", "component_summaries", "entity_summaries", "component_files", "core_entities"),
    *("call_edges", "resolutions", "file_roles"),
    gaps=("language",),
)
def overview(reading: Reading, target: str | None, level: int | None, within: str | None, limit: int) -> Reply:
    """Every level down to `level`. `limit` bounds the entities that are listed beside the target."""
    levels = Levels(reading)
    scope = scope_of(levels, target, within)
    level = (SYSTEM if target is None else ENTITY) if level is None else level
    own = list(levels.entities(scope.entities).values())
    rows = [levels.system, *(levels.components[id] for id in scope.components if level >= COMPONENT)]
    left_out, listed = 0, []
    if level >= ENTITY:
        above = [
            id for entity in own for id in reading.db.column(sql("queries/context/entities_above"), id=entity["id"])
        ]
        related = _related(levels, own, level) if own else dict.fromkeys(_inside(levels, scope, within), "")
        wanted = [id for id in related if id not in {*above, *scope.entities}]
        listed = [row | {"relation": related[id]} for id, row in levels.entities(wanted[:limit]).items()]
        holders = levels.entities([id for id in above if id not in scope.entities]).values()
        rows += [*(row | {"relation": "holds it"} for row in holders), *own, *listed]
        left_out = len(wanted) - len(listed) + scope.definitions - len(own)
    if level == SOURCE:
        rows += map(levels.source, own or listed[:_SOURCES_OF_A_FOLDER])
    hints = _hints(levels, scope, level, own or listed, target is None)
    return levels.reply(rows, len(rows) + left_out, [], hints, {})


def scope_of(levels: Levels, target: str | None, within: str | None) -> Scope:
    """A component's id comes before a path, and that before a name."""
    reading = levels.reading
    if target is None:
        return Scope(list(levels.components))
    is_component = target != ROOT and target in levels.components
    path = target if is_component else targets.known_path(reading, target)
    if path and (path in levels.components or path not in reading.snapshot.manifest.files):
        return _folder(levels, path)
    found = targets.resolve(reading, target, within)
    first = found[: targets.MOST_DEFINITIONS]
    owner = "SELECT component FROM component_files WHERE path = $path"
    components = dict.fromkeys(reading.db.value(owner, path=row["path"]) for row in first)
    return Scope(list(components), entities=[row["id"] for row in first], definitions=len(found))


def _folder(levels: Levels, path: str) -> Scope:
    """A component that is only the rest of its folder stands for the whole folder."""
    every, holding = (
        levels.components,
        set(levels.reading.db.column(sql("queries/context/components_under"), folder=path)),
    )
    others = [id for id in every if id in holding and id != path]
    if path not in every:
        return Scope(others, path)
    nested = sum(every[id]["source_files"] for id in others)
    is_rest = path in holding and every[path]["source_files"] * _REST_OF_A_FOLDER < nested
    return Scope([path, *others], path) if is_rest else Scope([path])


def _inside(levels: Levels, scope: Scope, within: str | None) -> list[str]:
    ids = levels.central(scope.components, scope.folder)
    if within is None:
        return ids
    paths = targets.matching_paths(levels.reading, within)
    return [id for id in ids if id in paths or id.partition("::")[0] in paths]


def _related(levels: Levels, own: list[Row], level: int) -> dict[str, str]:
    """What a file or a type defines, and a function's neighbours. Source shows the members itself."""
    related: dict[str, str] = {}
    for entity in own:
        members = dict.fromkeys(levels.members(entity) if level < SOURCE else [], "inside")
        related |= members or levels.neighbours(entity, by_turns=False)
    return related


def _hints(levels: Levels, scope: Scope, level: int, entities: list[Row], is_whole: bool) -> list[Command]:
    """One step further down."""
    command = levels.reading.command
    if is_whole and level < ENTITY:
        first = [levels.hint("overview", id) for id in scope.components[:2]]
        return [command("overview", "--level", str(level + 1)), *first, command("overview", "--format", "mermaid")]
    if not entities:
        return [levels.hint("overview", id) for id in scope.components[:1] if level < ENTITY]
    id = entities[0]["id"]
    if not scope.entities:
        return [levels.hint("overview", row["id"]) for row in entities[:2]]
    source = [levels.hint("overview", id, "--level", str(SOURCE))] if level < SOURCE else []
    return [*source, levels.hint("references", id), levels.hint("impact", id)]
