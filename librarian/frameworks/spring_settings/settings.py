"""The keys that Spring binds to the fields of a `@ConfigurationProperties` class, or tests in a condition."""

import re
from collections.abc import Iterator

from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.setting_places import Place, initial, nested_fields, separated, text_of, with_reads

_NOT_BOUND = re.compile(r"\b(?:static|const|Logger)\b")


def places(project: Project) -> Iterator[Place]:
    fields = []
    for site in project.sites("settings_class"):
        if site.category == "condition":
            name = ".".join(filter(None, [project.strings.one(site, "prefix").rstrip("."), project.strings.one(site)]))
            yield Place(name, "key", "read", site.path, site.line, site.owner)
        elif site.category == "spring":
            prefix = project.strings.one(site)
            for chain in nested_fields(project, site.owner):
                if not any(_NOT_BOUND.search(one.signature) for one in chain):
                    name = ".".join(filter(None, [prefix, *(separated(one.name, "-") for one in chain)]))
                    field, held = chain[-1], initial(project, chain[-1])
                    value = text_of(project, held) if held else None
                    value = None if value and value.startswith("${new ") else value
                    fields.append(Place(name, "key", "define", field.path, field.line, field.id, value))
    yield from with_reads(project, fields)
