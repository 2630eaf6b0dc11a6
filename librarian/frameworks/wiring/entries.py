"""Finds entry points: routes, commands, programs, workers, scheduled tasks and threads."""

from collections.abc import Iterator
from typing import NamedTuple

from librarian.frameworks.wiring.hooks import found_by
from librarian.frameworks.wiring.lookup import HOLE, Entity, Lookup, Placed, Site, inside
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.routes import Route, stored_routes
from librarian.languages.facts import FUNCTION_KINDS


class EntryPoint(NamedTuple):
    kind: str
    name: str
    entity: str
    path: str
    line: int
    end_line: int
    is_inline: bool
    starts: list[str]
    code: str


def _of_route(route: Route, lookup: Lookup) -> EntryPoint:
    starts = _used_in(route, lookup) if route.is_inline else [route.handler]
    place = (route.path, route.line, route.end_line)
    return EntryPoint("route", f"{route.method} {route.url}", route.handler, *place, route.is_inline, starts, "")


def rows(project: Project) -> Iterator[EntryPoint]:
    routes, sites, lookup = stored_routes(project), project.sites("command main task"), project.lookup
    lookup.load({site.path for site in sites} | {route.path for route in routes if route.is_inline})
    yield from _of_sites(sites, project)
    yield from (_of_route(route, lookup) for route in routes)
    yield from found_by("entries", "entry_points", project)


def _of_sites(sites: list[Site], project: Project) -> Iterator[EntryPoint]:
    lookup = project.lookup
    for site in sites:
        owner = lookup.entity(site.owner)
        is_owner = owner and ("decorates" in site.parts or (site.kind == "main" and owner.kind in FUNCTION_KINDS))
        named = lookup.callables(site, site.part("target"))[-1:]
        if site.kind == "command" and not (named or is_owner):
            named = _only_function_passed(site, lookup)
        handler = site.owner if is_owner or site.category == "class" else named[0].id if named else None
        name = HOLE.sub(r"\1", project.strings.one(site)) or inside(site.part("target"))
        if site.kind == "command":
            if "${" in project.strings.one(site):
                continue  # Code that registers other commands.
            name = name.partition(" ")[0]  # The rest is its usage.
        if site.kind == "main" or not name:
            name = site.path if site.kind == "main" else site.owner.rpartition("::")[2]
        kind = site.operation if site.kind == "task" else site.kind
        starts = [handler] if handler else _used_in(site, lookup)
        place = (site.path, site.line, site.end_line)
        yield EntryPoint(kind, name, handler or site.owner, *place, not handler, starts, site.code)


def _only_function_passed(site: Site, lookup: Lookup) -> list[Entity]:
    passed = {lookup.entity(use.target) for use in lookup.uses_in(site) if use.kind == "value"}
    functions = [entity for entity in passed if entity and entity.kind in FUNCTION_KINDS]
    return functions if len(functions) == 1 else []


def _used_in(place: Placed, lookup: Lookup) -> list[str]:
    return sorted({use.target for use in lookup.uses_in(place) if use.kind in ("call", "value")})
