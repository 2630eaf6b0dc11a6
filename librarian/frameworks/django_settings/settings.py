"""Finds where the keys that code reads from `settings` or `app.config` are defined."""

import re
from collections.abc import Iterator

from librarian.frameworks.wiring.lookup import Entity
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.setting_places import VARIABLE, Place, initial, text_of
from librarian.languages.patterns import values as v

_MODULE = re.compile(r"(?:^|/)(?:\w+_)?(?:settings|config)(?:/\w+|_\w+)?\.py$")
# The framework reads these itself, and `security` judges their values.
_GUARDING = re.compile(
    r"DEBUG|(?:JWT_)?SECRET_KEY|ALLOWED_HOSTS|CORS_(?:ORIGIN_)?ALLOW_(?:ALL\w*|CREDENTIALS)|WTF_CSRF_ENABLED"
)


def places(project: Project) -> Iterator[Place]:
    paths = [path for path, role in project.paths(_MODULE).items() if role != "test"]
    keys = {site.name for site in project.sites("setting") if site.category == "key"} if paths else set()
    is_framework = bool(paths and (project.folders_using("django") or project.folders_using("flask")))
    if not keys and not is_framework:
        return
    query = "SELECT id FROM entities WHERE kind IN ('constant', 'field') AND list_contains($paths, path) ORDER BY id"
    project.lookup.load(set(paths))
    for one in filter(None, map(project.lookup.entity, project.db.column(query, paths=paths))):
        if VARIABLE.fullmatch(one.name) and (one.name in keys or (is_framework and _GUARDING.fullmatch(one.name))):
            yield Place(one.name, "key", "define", one.path, one.line, one.id, _value(project, one))


def _value(project: Project, constant: Entity) -> str | None:
    """None for the result of a call, as that mostly reads the environment and has its default there."""
    held = initial(project, constant)
    is_plain = held and isinstance(held.value, v.Joined | v.Unknown | v.Listed)
    return text_of(project, held) if held and is_plain else None
