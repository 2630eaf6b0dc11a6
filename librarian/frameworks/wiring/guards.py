"""Finds the middleware that runs before a route's handler, and which of it controls access."""

import re
from collections import defaultdict
from collections.abc import Iterator

from librarian.frameworks.wiring.lookup import Site, inside
from librarian.frameworks.wiring.mounts import Layer
from librarian.frameworks.wiring.project import Project
from librarian.languages.facts import TYPE_KINDS

_CONTROLS_ACCESS = re.compile(
    r"auth(?!ors?(?![a-z]))|log(?:ged)?_?in|signed_?in|permission|superuser|current_?\w*user|jwt"
    r"|(?:require|ensure|is|has|check|only)\w*(?:admin|role|staff|user)|(?:admin|role|staff|user)\w*(?:required|only|allowed)"
    r"|bearer|api_?key|verify_?token|guard|secured|protect|passport|passes_?test",
    re.I,
)
_LETS_ANYONE_IN = re.compile(r"optional|allow_?any|anonymous|\(false\)", re.I)
_REFUSES = re.compile(r"(?<!\d)40[13](?!\d)|unauthori[sz]ed|forbidden|permission_?denied", re.I)
_WRAPPER = re.compile(r"^(?:Depends|Security)\(\s*([\w.]+).*")
_MAX_DEPTH = 4  # Of dependencies of dependencies.


class Guards:
    def __init__(self, project: Project) -> None:
        self._lookup, sites = project.lookup, project.sites("access raise")
        self._access: dict[str, list[Site]] = defaultdict(list)
        self._refusing = {site.owner for site in sites if site.kind == "raise" and _REFUSES.search(site.code)}
        for site in sites:
            if site.kind == "access":
                self._access[site.owner].append(site)

    def of(self, handler: str | None, outer: list[Layer]) -> tuple[list[str], list[str], tuple[str, ...]]:
        """The names of all the middleware, those of the guards among it, and the ids of what it runs."""
        layers = [*outer, *(self._declared(handler) if handler else ())]
        names = dict.fromkeys(map(_name, layers))
        guards = dict.fromkeys(_name(layer) for layer in layers if self._is_guard(layer, 0))
        runs = dict.fromkeys(one.id for layer in layers for one in self._lookup.callables(layer.site, layer.written))
        return list(filter(None, names)), list(guards), tuple(runs)

    def _declared(self, id: str) -> list[Layer]:
        """On a function, on the aliases in its signature, and on its class and that one's ancestors."""
        entity = self._lookup.entity(id)
        if not entity:
            return []
        parent = self._lookup.entity(entity.parent) if entity.parent else None
        holder = entity if entity.kind in TYPE_KINDS else parent if parent and parent.kind in TYPE_KINDS else None
        owners = [] if holder is entity or entity.kind == "file" else [id]
        owners += [use.target for use in self._lookup.uses_by(id) if use.kind == "type"]
        layers: list[Layer] = []
        for site in [*(self._inherited(holder.id) if holder else ()), *self._sites(owners)]:
            if entity.name in site.parts.get("except", ()) or entity.name not in site.parts.get("only", [entity.name]):
                continue
            targets = site.parts.get("target", [])
            if site.operation == "skip":
                layers = [layer for layer in layers if layer.written not in targets]
            else:
                layers += [Layer(site, target) for target in targets]
        return layers

    def _inherited(self, id: str) -> Iterator[Site]:
        lineage = self._lookup.lineage(id)
        yield from self._sites(lineage[::-1])
        fields = {
            one.name: one.id for each in lineage[::-1] for one in self._lookup.members(each) if one.kind == "field"
        }
        yield from self._sites(list(fields.values()))

    def _sites(self, owners: list[str]) -> Iterator[Site]:
        return (site for owner in dict.fromkeys(owners) for site in self._access.get(owner, ()))

    def _is_guard(self, layer: Layer, depth: int) -> bool:
        name = _name(layer)
        if _LETS_ANYONE_IN.search(name):
            return False
        if _CONTROLS_ACCESS.search(name):
            return True
        function = self._lookup.named(layer.site, name.partition("(")[0]) if name and depth < _MAX_DEPTH else None
        if not function or function.kind == "file":
            return False
        return function.id in self._refusing or any(
            self._is_guard(one, depth + 1) for one in self._declared(function.id)
        )


def _name(layer: Layer) -> str:
    return _WRAPPER.sub(r"\1", inside(layer.written))
