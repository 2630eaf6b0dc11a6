"""Builds Spring's routes, from annotated controllers and from router functions."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from librarian.frameworks.spring.modules import Properties
from librarian.frameworks.spring.security import Security
from librarian.frameworks.wiring.guards import Guards
from librarian.frameworks.wiring.layer import Layer
from librarian.frameworks.wiring.lookup import Site
from librarian.frameworks.wiring.methods import http_method
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.routes import Route, joined
from librarian.frameworks.wiring.strings import Held
from librarian.languages.facts import FUNCTION_KINDS
from librarian.languages.patterns import values as v
from librarian.shipped import sql

_VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE")


class Mapped(NamedTuple):
    method: str
    pieces: list[str]
    handler: str | None
    site: Site
    home: str  # The file whose module serves it.
    prefix: Site | None = None


class Controllers:
    def __init__(self, project: Project) -> None:
        self._project, self._lookup = project, project.lookup
        self.sites = [site for site in project.sites("mapping") if site.category == "spring"]
        self._mappings: dict[str, list[Site]] = defaultdict(list)
        self.kinds: dict[str, Site] = {}  # The annotation that makes a class a controller or a client.
        self._lookup.load({site.path for site in self.sites})
        project.strings.load({site.path for site in self.sites if "${" in "".join(site.parts.get("path", ()))})
        for site in self.sites:
            if site.operation.endswith("mapping"):
                self._mappings[site.owner].append(site)
            elif site.operation in ("controller", "restcontroller", "client"):
                self.kinds[site.owner] = site
        query = sql("queries/maps/overrides_in")
        self._overrides: dict[str, list[str]] = (
            dict(project.db.tuples(query, languages=["java", "kotlin"])) if self.sites else {}
        )

    def served(self) -> Iterator[Mapped]:
        """A class with mappings and no annotation of Spring's has one of the application's, unless it is a base."""
        marked = [id for id, site in self.kinds.items() if site.operation != "client"]
        owners = filter(None, map(self._lookup.entity, self._mappings))
        holders = dict.fromkeys(one.parent or "" if one.kind in FUNCTION_KINDS else one.id for one in owners)
        bases = {base for id in [*marked, *holders] for base in self._lookup.lineage(id)[1:]}
        others = (self._lookup.entity(id) for id in holders if id not in bases and id not in self.kinds)
        for id in [
            *marked,
            *(one.id for one in others if one and one.kind == "class" and "abstract " not in one.signature),
        ]:
            yield from self.mapped(id)

    def mapped(self, id: str) -> Iterator[Mapped]:
        lineage = self._lookup.lineage(id)
        prefix = next((site for each in lineage for site in self._mappings.get(each, ())), None)
        seen = set()
        for method in (one for each in lineage for one in self._lookup.members(each) if one.kind in FUNCTION_KINDS):
            overriding = {one.rpartition(".")[0]: one for one in self._overrides.get(method.id, ())}
            handler = next((overriding[each] for each in lineage if each in overriding), method.id)
            for site in self._mappings.get(method.id, ()) if handler not in seen else ():
                seen.add(handler)
                methods = site.parts.get("methods") or (prefix.parts.get("methods") if prefix else None)
                verbs = methods if methods and site.operation == "requestmapping" else [site.operation]
                for verb, outer, own in product(verbs, self.paths(prefix), self.paths(site)):
                    yield Mapped(http_method(verb), [outer, own], handler, site, id.partition("::")[0], prefix)

    def paths(self, site: Site | None) -> list[str]:
        return (self._project.strings.of(site, "path") if site else []) or [""]


def routes(project: Project, guards: Guards) -> Iterator[Route]:
    controllers = Controllers(project)
    if not controllers.sites:
        return
    properties, security = Properties(project), Security(project, guards)
    functional = {site.path: site for site in controllers.sites if site.operation == "functional"}
    inherited: dict[str, list[Layer]] = defaultdict(list)
    for site in project.sites("access"):
        inherited[site.owner].append(Layer(site, site.part("target")))
    for one in [*controllers.served(), *(each for site in functional.values() for each in _functional(site, project))]:
        site, pieces = one.site, [properties.filled(piece, one.home) for piece in one.pieces]
        layers = list(security.layers(one.home, one.method, joined(pieces)))
        layers += inherited.get(site.owner, []) if one.handler != site.owner else []
        middleware, checks, runs = guards.of(one.handler, layers, joined(pieces))
        url = joined([properties.base_path(one.home), *pieces])
        mounts = [(one.prefix.path, one.prefix.line)] if one.prefix else []
        declared = (site.path, site.line, site.end_line, "spring", not one.handler)
        yield Route(one.method, url, one.handler or site.owner, *declared, middleware, checks, mounts, "", runs)


def _functional(first: Site, project: Project) -> Iterator[Mapped]:
    """`route().GET("/a", handler::get)` and `route(GET("/a"), handler::get)`, under any `nest` or `path`."""
    path, calls = first.path, project.strings.written(first.path).calls

    def text(value: v.Value) -> str:
        while isinstance(value, v.Call) and value.name in ("path", "and"):
            value = value.positional[0] if value.name == "path" and value.positional else value.holder or ""
        is_text = not isinstance(value, v.Call | v.Unknown)
        return project.strings.texts(Held(value, path))[0] if is_text else ""

    nests = [one for one in calls if one.name in ("nest", "andNest", "path") and len(one.positional) > 1]
    for call in calls:
        verb: v.Value | None = call.positional[0] if call.name in ("route", "andRoute") and call.positional else call
        while isinstance(verb, v.Call) and verb.name == "and":
            verb = verb.holder
        is_whole = verb is not call or (call.holder is not None and "RequestPredicates" not in call.code[:20])
        if isinstance(verb, v.Call) and verb.name in _VERBS and verb.positional and is_whole:
            site = first._replace(
                line=call.line, end_line=call.end_line, owner=f"{path}::{call.owner}" if call.owner else path
            )
            name = getattr(call.positional[-1], "code", "")
            handler = project.lookup.named(site, name) if "::" in name else None
            outer = [text(one.positional[0]) for one in nests if one.line <= call.line <= one.end_line]
            yield Mapped(verb.name, [*outer, text(verb.positional[0])], handler.id if handler else None, site, path)
