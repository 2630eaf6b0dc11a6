"""What ASP.NET's controllers, pages and minimal APIs share: projects, attributes and the rules of access."""

import re
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from librarian.frameworks.wiring.layer import Layer
from librarian.frameworks.wiring.lookup import Entity, Site
from librarian.frameworks.wiring.project import Project
from librarian.languages.facts import TYPE_KINDS


class Mapped(NamedTuple):
    method: str
    pieces: list[str]
    handler: str | None
    site: Site
    layers: list[Layer]
    mounts: list[tuple[str, int]]


class Application:
    def __init__(self, project: Project) -> None:
        self.project, self.lookup = project, project.lookup
        self.sites = [site for site in project.sites("mapping") if site.category == "asp.net"]
        self.lookup.load({site.path for site in self.sites})
        self._on: dict[str, list[Site]] = defaultdict(list)
        self._by_operation: dict[str, list[Site]] = defaultdict(list)
        for site in self.sites:
            self._on[site.owner].append(site)
            self._by_operation[site.operation].append(site)

    @cached_property
    def _projects(self) -> set[str]:
        return {path[: path.rfind("/") + 1] for path in self.project.paths(r"\.csproj$")}

    def folder_of(self, path: str) -> str:
        """That of a file's project, with a closing slash."""
        folders = (path[: index + 1] for index in range(len(path) - 1, 0, -1) if path[index] == "/")
        return next((one for one in folders if one in self._projects), "")

    def calls(self, operation: str, near: str | None = None) -> list[Site]:
        """All, or those in the project of a file."""
        found = self._by_operation.get(operation, [])
        return found if near is None else [one for one in found if self.folder_of(one.path) == self.folder_of(near)]

    def attributes(self, id: str, *operations: str) -> list[Site]:
        return [site for site in self._on.get(id, ()) if site.operation.startswith(operations)]

    def inherited(self, id: str, operation: str) -> list[Site]:
        """Those of the nearest class that has any."""
        return next((found for each in self.lookup.lineage(id) if (found := self.attributes(each, operation))), [])

    def text(self, site: Site) -> str | None:
        return self.project.strings.one(site, "path") if "path" in site.parts else None

    def layers(self, owners: list[str], outer: list[Layer], path: str) -> list[Layer]:
        """`AllowAnonymous` anywhere lifts every `Authorize`, but not the application's own filters."""
        sites = [
            site
            for id in owners
            for site in self.attributes(id, "authorize", "allowanonymous")
            if "decorates" in site.parts
        ]
        filters = [Layer(place_of(one), one.name, one.id) for id in owners for one in self._filters(id)]
        if any(site.operation == "allowanonymous" for site in sites):
            return [one for one in filters if "AuthorizeAttribute" not in self.lookup.base_names(one.id)]
        found = [*outer, *(Layer(site, site.code, "", True) for site in sites)]
        return (found or [Layer(site, site.name, "", True) for site in self.calls("everywhere", path)]) + filters

    def _filters(self, id: str) -> list[Entity]:
        """The repository's classes that the attributes above a definition name."""
        entity = self.lookup.entity(id)
        above = (
            use for use in self.lookup.uses_by(id) if entity and use.kind == "type" and min(use.lines) < entity.line
        )
        found = (self.lookup.entity(use.target) for use in above)
        return [
            one
            for one in found
            if one and one.kind in TYPE_KINDS and re.search("Filter|Authoriz", " ".join(self.lookup.base_names(one.id)))
        ]


def place_of(entity: Entity) -> Site:
    return Site(entity.path, entity.line, entity.line, entity.id, "mapping", "asp.net", "", "", "", False, {})
