"""Finds the middleware that runs before a route's handler, and which of it controls access.

Code in the repository is a guard if it refuses requests. Only code outside it is judged by its name.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

from librarian.frameworks.wiring.checks import Checks, Lines
from librarian.frameworks.wiring.layer import Layer
from librarian.frameworks.wiring.lookup import Entity, Placed, Site, inside
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.refusals import MAX_CALLS, NOT_ACCESS, Refusals
from librarian.languages.facts import FUNCTION_KINDS, TYPE_KINDS, VARIABLE_KINDS

INLINE = "inline middleware"
IN_DOUBT = " (on some paths)"
_CONTROLS_ACCESS = re.compile(
    r"auth(?!ors?(?![a-z]))|log(?:ged)?_?in|signed_?in|permission|superuser|current_?\w*user|jwt"
    r"|(?:require|ensure|is|has|check|only)\w*(?:admin|role|staff|user)|(?:admin|role|staff|user)\w*(?:required|only|allowed)"
    r"|bearer|api_?key|verify_?token|guard|secured|protect|passport|passes_?test|roles_?allowed|casbin",
    re.I,
)
# These name the user, if there is one, and refuse nobody.
_LETS_ANYONE_IN = re.compile(
    r"optional|allow_?any|anonymous|\(false\)|auto_error=False|passport\.(?:initialize|session)|jwtauth\.Verif"
    r"|Authentication(?:Middleware)?$|login_not_required",
    re.I,
)
_WRAPPER = re.compile(r"^(?:Depends|Security)\(\s*([\w.]+).*")
_DOTTED = re.compile(r"(?:new )?([\w$]+(?:(?:\.|::)[\w$]+)*[!?]?)")
# The framework refuses the request when one of these returns false.
_VERDICTS = frozenset({"canActivate", "has_permission", "has_object_permission", "test_func"})
_MAX_DEPTH = 4  # Of dependencies of dependencies.


class Guards:
    def __init__(self, project: Project) -> None:
        self._project, self._lookup, self._refusals = project, project.lookup, Refusals(project)
        self._checks = Checks(project, self._refusals)
        self._refusing = cache(self._refusing_code)

    @cached_property
    def _access(self) -> dict[str, list[Site]]:
        found = defaultdict(list)
        for site in self._project.sites("access"):
            found[site.owner].append(site)
        return found

    def of(
        self, handler: str | None, outer: list[Layer], url: str = "", inline: Placed | None = None
    ) -> tuple[list[str], list[str], tuple[str, ...]]:
        """The names of all the middleware, those of the guards, and the ids of what the middleware runs.

        Without `url`, a guard that spares some paths is in doubt. `inline` is where a handler with no name is written.
        """
        entity = self._lookup.entity(handler) if handler else None
        layers = [(one, self._entity(one, entity)) for one in [*outer, *(self._declared(handler) if handler else ())]]
        guards = [self._as_guard(layer, code, url) for layer, code in layers]
        if body := (entity if entity and entity.kind in FUNCTION_KINDS else inline):
            guards += self._opening(body, entity.name if entity else "", url, 0)
        runs: list[str] = []
        for layer, code in layers:
            runs += [code.id] if code and code.kind in FUNCTION_KINDS | TYPE_KINDS else []
            runs += [] if layer.id else [one.id for one in self._lookup.callables(*layer[:2])]
        names = dict.fromkeys(_name(layer) for layer, _ in layers)
        return list(filter(None, names)), list(dict.fromkeys(filter(None, guards))), tuple(dict.fromkeys(runs))

    def _opening(self, body: Placed, name: str, url: str, depth: int) -> Iterator[str]:
        """The checks with which a handler opens. One that returns another's answer has that one's, or else its name."""
        for found in self._checks.at_top(Lines(body.path, body.line, body.end_line), f"{url or body.path} {name}"):
            if isinstance(found, str):
                yield found
            elif depth < MAX_CALLS:
                yield from [*self._opening(found, found.name, url, depth + 1)] or [found.name]

    def refuses(self, id: str) -> bool:
        """Whether a function or class refuses some requests."""
        return bool(self._refusing(id, 0))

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

    def _entity(self, layer: Layer, handler: Entity | None) -> Entity | None:
        if layer.id or not (dotted := _DOTTED.match(_name(layer))):
            return self._lookup.entity(layer.id) if layer.id else None
        if found := self._lookup.named(layer.site, dotted[1]):
            return None if found.kind == "file" else found
        # A controller names its filters by symbols.
        holders = self._lookup.lineage(handler.parent or "") if handler and layer.site.kind == "access" else []
        return next((one for id in holders for one in self._lookup.members(id) if one.name == dotted[1]), None)

    def _as_guard(self, layer: Layer, code: Entity | None, url: str) -> str:
        """Its name, if it guards the route."""
        if layer.is_guard is not None:
            return _name(layer) + IN_DOUBT * layer.is_conditional if layer.is_guard else ""
        places = self._places(layer, code, 0)
        tests = [test for place in places for test in self._checks.path_tests(place)]
        known = [test for test in tests if test.paths and url and test.has(url) is not None]
        only = [test.has(url) for test in known if not test.spares]
        if not places or any(test.has(url) for test in known if test.spares) or (only and not any(only)):
            return ""
        is_in_doubt = layer.is_conditional or len(known) < len(tests) or ".unless(" in layer.written
        return (_name(layer) or INLINE) + IN_DOUBT * (is_in_doubt and IN_DOUBT not in layer.written)

    def _places(self, layer: Layer, code: Entity | None, depth: int) -> list[Lines]:
        """The code by which a layer refuses. Empty if it does not."""
        name = _name(layer)
        called = name.partition("(")[0]
        if NOT_ACCESS.search(called) or _LETS_ANYONE_IN.search(name if not code else name[len(called) :]):
            return []
        if code:
            return [] if "optional" in called.lower() else self._refusing(code.id, depth)
        if not name or name == INLINE:
            place = Lines(layer.site.path, layer.site.line, layer.site.end_line)
            return [place] if layer.site.kind != "route" and self._checks.refusing(place) else []
        return [Lines(layer.site.path, 0, 0)] if _CONTROLS_ACCESS.search(called) else []

    def _refusing_code(self, id: str, depth: int) -> list[Lines]:
        entity = self._lookup.entity(id)
        if not entity or depth > _MAX_DEPTH or NOT_ACCESS.search(entity.name):
            return []
        is_type = entity.kind in TYPE_KINDS
        members = [one for each in self._lookup.lineage(id) for one in self._lookup.members(each)] if is_type else []
        found = [
            Lines(one.path, one.line, one.end_line)
            for one in [entity, *members]
            if self._refusals.distance(one.id) is not None or one.name in _VERDICTS
        ]
        if found:
            return found
        needed = [] if entity.kind in VARIABLE_KINDS else self._declared(id)
        if any(self._places(one, self._entity(one, None), depth + 1) for one in needed if not _is_own(one, entity)):
            return [Lines(entity.path, 0, 0)]
        if entity.kind in VARIABLE_KINDS:
            return self._held(entity, depth)
        outside = self._lookup.base_names(id) if is_type and len(self._lookup.lineage(id)) == 1 else []
        is_guard = any(_CONTROLS_ACCESS.search(one) and not _LETS_ANYONE_IN.search(one) for one in outside)
        return [Lines(entity.path, 0, 0)] if is_guard else []

    def _held(self, variable: Entity, depth: int) -> list[Lines]:
        """A variable is what it is made from. If that is outside the repository, its name decides."""
        used = [self._lookup.entity(use.target) for use in self._lookup.uses_by(variable.id)]
        own = [one for one in used if one and one.kind in FUNCTION_KINDS | TYPE_KINDS]
        if found := [
            place for one in used if one and one.kind != "file" for place in self._refusing(one.id, depth + 1)
        ]:
            return found
        is_named = _CONTROLS_ACCESS.search(variable.name) and not _LETS_ANYONE_IN.search(variable.signature)
        return [Lines(variable.path, 0, 0)] if is_named and not own else []


def _is_own(layer: Layer, method: Entity) -> bool:
    """A controller's filters do not make guards of each other."""
    return method.kind == "method" and layer.site.owner != method.id


def _name(layer: Layer) -> str:
    return _WRAPPER.sub(r"\1", inside(layer.written))
