"""The variables of the environment that Viper binds to keys."""

import re
from collections.abc import Iterator

from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.setting_places import Place


def places(project: Project) -> Iterator[Place]:
    calls, strings = project.sites("viper"), project.strings
    prefixes = {strings.one(site) for site in calls if site.operation == "setenvprefix"}
    if not calls or len(prefixes) > 1:
        return
    replaced = "".join(re.findall(r'"([.-])",\s*"_"', "".join(site.code for site in calls)))

    def variable(key: str) -> str:
        return "_".join([*prefixes, key]).upper().translate(dict.fromkeys(map(ord, replaced), "_"))

    for site in calls:
        if site.operation == "bindenv":
            for name in strings.of(site, "variables") or map(variable, strings.of(site)):
                yield Place(name, "environment", "read", site.path, site.line, site.owner)
    if any(site.operation == "automaticenv" for site in calls):
        for site in project.sites("setting"):
            if site.category == "key" and site.path.endswith(".go"):
                names = (name for name in map(variable, strings.of(site)) if name.isidentifier())
                value = site.part("default")
                yield from (
                    Place(name, "environment", "read", site.path, site.line, site.owner, value) for name in names
                )
