"""A place that names a setting, and what the readers of settings share."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from librarian.frameworks.wiring.lookup import Entity
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.strings import Held
from librarian.languages.facts import FUNCTION_KINDS, TYPE_KINDS
from librarian.shipped import sql

VARIABLE = re.compile(r"[A-Z][A-Z0-9_]+")  # How variables of the environment are spelled.
MAX_NESTING = 4  # Of settings classes within each other.
MAX_FIELDS = 2000  # Below one settings class.
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


class Place(NamedTuple):
    name: str
    category: str  # environment or key. Empty if the place counts only when another shows that the setting exists.
    operation: str
    path: str
    line: int
    owner: str = ""  # Found by the line, if empty.
    value: str | None = None  # A template.


def text_of(project: Project, held: Held) -> str | None:
    """None if it can have several."""
    texts = project.strings.texts(held)
    return texts[0] if len(texts) == 1 else None


def initial(project: Project, field: Entity) -> Held | None:
    value = project.strings.written(field.path).values.get(field.key)
    return None if value is None else Held(value, field.path)


def separated(name: str, separator: str) -> str:
    """`max-age` for `maxAge`."""
    return _HUMP.sub(separator, name).lower()


def fields_of(project: Project, id: str) -> list[Entity]:
    """With those that it inherits."""
    lookup = project.lookup
    members = (one for each in reversed(lookup.lineage(id)) for one in lookup.members(each))
    return list({one.name: one for one in members if one.kind not in FUNCTION_KINDS | TYPE_KINDS}.values())


def group_in(project: Project, field: Entity) -> Entity | None:
    """The class of a field that holds more settings. A list or a map of them has no fixed names."""
    if re.search(r"(?i)(?:list|map|dict\w*|set|enumerable)[<\[]|\[\]", field.signature.partition("=")[0]):
        return None
    lookup = project.lookup
    uses = (use for use in lookup.uses_in(field) if use.kind == "type" and use.name in field.signature)
    types = (one for use in uses if (one := lookup.entity(use.target)) and one.kind in ("class", "struct"))
    return next((one for one in types if not any("Enum" in base for base in lookup.base_names(one.id))), None)


def nested_fields(project: Project, id: str) -> Iterator[tuple[Entity, ...]]:
    """Each field that holds a value, after the fields that lead to it."""
    pending: list[tuple[Entity, ...]] = [(one,) for one in fields_of(project, id)]
    for chain in pending:
        group = group_in(project, chain[-1])
        inner = fields_of(project, group.id) if group else []
        if not inner:
            yield chain
        elif len(chain) < MAX_NESTING and len(pending) < MAX_FIELDS:
            pending += [(*chain, one) for one in inner if one not in chain]


def with_reads(project: Project, definitions: Iterable[Place]) -> list[Place]:
    """Settings that fields hold, and each use of those fields or of their getters."""
    by_id: dict[str, list[Place]] = {}
    found = list(definitions)
    for one in found:
        holder, _, name = one.owner.rpartition(".")
        for id in (one.owner, *(f"{holder}.{verb}{name[:1].upper()}{name[1:]}" for verb in ("get", "is"))):
            by_id.setdefault(id, []).append(one)
    uses = project.db.tuples(sql("queries/maps/uses_of"), targets=sorted(by_id)) if by_id else []
    return found + [
        Place(one.name, "", "read", path, line, source)
        for target, path, line, source in uses
        for one in by_id[target]
        if not source.startswith(one.owner.rpartition(".")[0] + ".set")
    ]
