"""Follows routers mounted on other routers, to find each route's prefixes and middleware.

A router's key is its file and place, or the id of the function that takes it, the variable that holds it, or the
file whose routes have no router of their own.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from librarian.frameworks.wiring.lookup import Site, inside
from librarian.frameworks.wiring.project import Project
from librarian.model.entity import entity_id

MAX_DEPTH = 12  # Of routers within routers.
MAX_MOUNTINGS = 8  # Of one route. Mounts multiply, and beyond a few versions of an API it is a mistake.
_NO_ROUTER: list[Site | None] = [None]


class Layer(NamedTuple):
    """Middleware, with the site that names it."""

    site: Site
    written: str
    id: str = ""  # Of its function or class, where the framework has found that already.
    is_guard: bool | None = None  # Where the framework knows, whatever the code and its name say.


class Mounting(NamedTuple):
    prefixes: tuple[str, ...] = ()
    layers: tuple[Layer, ...] = ()
    sites: tuple[Site, ...] = ()  # Routers and mounts, outermost first.


class _Edge(NamedTuple):
    parent: str
    prefix: str
    site: Site


class Mounts:
    def __init__(self, sites: list[Site], project: Project) -> None:
        self._lookup, self._strings = project.lookup, project.strings
        self._routers: dict[str, list[Site]] = defaultdict(list)  # One for each of its prefixes.
        self._owned: dict[str, list[str]] = defaultdict(list)
        self._edges: dict[str, list[_Edge]] = defaultdict(list)
        self._layers: dict[str, list[Layer]] = defaultdict(list)
        for site in sites:
            if site.kind == "router":
                key = site.path + site.part("id")
                self._routers[key].append(site)
                for holder in {site.owner, site.path}:
                    self._owned[holder].append(key)
        self._in_use = {self.receiver(site) for site in sites if site.kind != "router" or site.part("router")}
        # Within a file first, since a file or function stands for those of its routers that it does not mount itself.
        mounts = [site for site in sites if site.kind == "mount"]
        for site in sorted(mounts, key=lambda site: not any(one[:1] == "@" for one in site.parts.get("target", ()))):
            self._add(site)

    def receiver(self, site: Site) -> str:
        written = site.part("router")
        if written.startswith("<"):
            return entity_id(site.path, written[1:])
        if not written.startswith("${"):
            return site.path + written
        entity = self._lookup.named(site, inside(written))
        if not entity:
            return site.path + written
        # Of `new Hono().basePath("/a")`, the variable holds the last.
        return max(self._owned.get(entity.id, [entity.id]), key=lambda key: [*map(int, re.findall(r"\d+", key)[-2:])])

    def _add(self, site: Site) -> None:
        parent, prefix = self.receiver(site), self._strings.one(site)
        targets = site.parts.get("target", [])
        if len(targets) > 1 and (first := self._strings.of(site, "target")[0])[:1] in "/*":
            prefix, targets = first, targets[1:]
        children = {target: self._children(site, target) for target in targets}
        mounted = [child for found in children.values() for child in found if child != parent]
        layers = [target for target in targets if not children[target]]
        if mounted:
            with_layers = site._replace(parts={**site.parts, "guards": site.parts.get("guards", []) + layers})
            for child in mounted:
                self._edges[child].append(_Edge(parent, prefix, with_layers))
        elif site.category not in ("argument", "django"):
            self._layers[parent] += [Layer(site._replace(name=prefix), target) for target in layers]

    def _children(self, site: Site, target: str) -> list[str]:
        if target.startswith("@"):
            return [self._root(site.path + target)]
        written = inside(target)
        holder = self._lookup.module(site, written)
        if not holder:
            name = re.sub(r"^include\(|\.urls\b.*|\.routes\(.*|\(.*", "", written)
            entity = self._lookup.named(site, name)
            holder = entity.id if entity else ""
        if site.category == "argument":
            return [holder] if holder in self._in_use else []
        roots = dict.fromkeys(map(self._root, self._owned.get(holder, ())))
        path = holder.partition("::")[0]
        free = [key for key in roots if not any(edge.site.path == path for edge in self._edges.get(key, ()))]
        return (free if holder == path else free or list(roots)) + ([holder] if holder in self._in_use else [])

    def _root(self, key: str) -> str:
        for _ in range(MAX_DEPTH):
            made = self._routers.get(key)
            if not made or not made[0].part("router").startswith("@"):
                break
            key = made[0].path + made[0].part("router")
        return key

    def mountings(self, route: Site) -> list[Mounting]:
        return list(islice(self._walk(self.receiver(route), route, ()), MAX_MOUNTINGS))

    def _walk(self, key: str, added: Site, seen: tuple[str, ...]) -> Iterator[Mounting]:
        """Each way to the router `key`, with its own prefix and the middleware that it had when `added` was."""
        if key in seen or len(seen) > MAX_DEPTH:
            yield Mounting()
            return
        layers = tuple(layer for layer in self._layers.get(key, ()) if _precedes(layer.site, added))
        for made in [*self._routers.get(key, ())] or _NO_ROUTER:
            own = self._strings.one(made) if made else ""
            edges = list(self._edges.get(key, ()))
            if made and made.part("router"):
                edges.append(_Edge(self.receiver(made), "", made))
            if not edges:
                yield Mounting((own,), (*layers_of(made), *layers), (made,) if made else ())
            for edge in edges:
                is_replaced = edge.site.operation == "replace" and edge.prefix
                sites = [edge.site] if made in (None, edge.site) else [edge.site, made]
                for outer in self._walk(edge.parent, edge.site, (*seen, key)):
                    yield Mounting(
                        (*outer.prefixes, edge.prefix, "" if is_replaced else own),
                        (*outer.layers, *(layer for site in sites for layer in layers_of(site)), *layers),
                        (*outer.sites, *filter(None, sites)),
                    )


def layers_of(site: Site | None) -> list[Layer]:
    return [Layer(site._replace(name=""), written) for written in site.parts.get("guards", ())] if site else []


def _precedes(middleware: Site, added: Site) -> bool:
    """In most frameworks, middleware covers only what is added after it."""
    return middleware.operation == "all" or middleware.path != added.path or middleware.line <= added.line
