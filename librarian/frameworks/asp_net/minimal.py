"""The routes of ASP.NET's minimal APIs, through groups and the extension methods that take and return them."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from librarian.frameworks.asp_net.application import Application, Mapped
from librarian.frameworks.wiring.layer import Layer
from librarian.frameworks.wiring.limits import MAX_MOUNTINGS
from librarian.frameworks.wiring.lookup import Site
from librarian.frameworks.wiring.methods import ANY, METHOD
from librarian.frameworks.wiring.strings import Held
from librarian.languages.facts import FUNCTION_KINDS
from librarian.languages.patterns import values as v
from librarian.model.entity import entity_id

_VERBS = {f"Map{verb}": verb.upper() for verb in ("Get", "Post", "Put", "Patch", "Delete")}
_VERBS |= {"MapHub": ANY, "MapHealthChecks": ANY, "MapMethods": ANY}
_MAX_DEPTH = 40  # Of chained calls and methods together.
_MAX_STEPS = 2000  # For one route.


class Step(NamedTuple):
    """A call that makes a route or a group."""

    path: str
    call: v.Call

    @property
    def key(self) -> tuple[str, int, str]:
        return self.path, self.call.line, self.call.code


class MinimalRoutes:
    def __init__(self, app: Application) -> None:
        self._app, self._strings, self._lookup = app, app.project.strings, app.lookup
        self._files = {site.path: site for site in app.calls("minimal")}
        self._strings.load(set(self._files))
        self._steps = 0
        self._conventions: dict[tuple[str, int, str], list[Step]] = defaultdict(list)
        for step in self._calls("RequireAuthorization", "AllowAnonymous"):
            for way in self._ways_to(step.path, step.call.holder):
                if way:
                    self._conventions[way[-1].key].append(step)

    def _calls(self, *names: str) -> Iterator[Step]:
        return (
            Step(path, one) for path in self._files for one in self._strings.written(path).calls if one.name in names
        )

    def _ways_to(self, path: str, value: v.Value | None) -> list[list[Step]]:
        self._steps = 0
        return list(islice(self._ways(path, value, 0), MAX_MOUNTINGS))

    def _ways(self, path: str, value: v.Value | None, depth: int) -> Iterator[list[Step]]:
        """The groups that a builder is under, outermost first, and then its own."""
        self._steps += 1
        sources = self._sources(path, value) if depth < _MAX_DEPTH and self._steps < _MAX_STEPS else []
        own = (
            [Step(path, value)]
            if isinstance(value, v.Call) and (value.name in _VERBS or value.name == "MapGroup")
            else []
        )
        if isinstance(value, v.Parameter) and not sources:
            own = [self._unknown_group(path, value)]
        yield from ([*way, *own] for source in sources for way in self._ways(*source, depth + 1)) if sources else [own]

    def _unknown_group(self, path: str, builder: v.Parameter) -> Step:
        """Its function is called by reflection. Only a group's builder is sure to have a prefix."""
        function = self._lookup.entity(entity_id(path, builder.function))
        is_group = function and f"RouteGroupBuilder {builder.code}" in function.signature
        prefix = (v.Unknown(builder.code),) if is_group else ()
        number = function.line if function else 1
        return Step(path, v.Call("MapGroup", None, prefix, {}, number, number, builder.function, builder.code))

    def _sources(self, path: str, value: v.Value | None) -> list[tuple[str, v.Value | None]]:
        if isinstance(value, v.Parameter):
            function = self._lookup.entity(entity_id(path, value.function))
            calls = self._strings.calls_of(function.id) if function and function.kind in FUNCTION_KINDS else ()
            is_extension = bool(function and "(this " in function.signature.replace("( ", "("))
            found = []
            for file, call in calls:
                given = (call.holder, *call.positional) if is_extension else call.positional
                if self._app.project.roles.get(file) != "test":
                    found += [(file, one) for one in given[value.position : value.position + 1]]
            return found
        if not isinstance(value, v.Call):
            return []
        for function in self._lookup.at(path, value) if value.name not in _VERBS and value.name != "MapGroup" else ():
            if isinstance(result := self._strings.written(function.path).results.get(function.key), v.Call):
                return [(function.path, result)]
        return [(path, value.holder)]

    def _path(self, step: Step) -> str:
        """Applications define overloads of their own that take the handler first, or no pattern."""
        given = [step.call.keywords.get("pattern") or step.call.keywords.get("prefix"), *step.call.positional[:2]]
        texts = [self._strings.texts(Held(one, step.path))[0] for one in given if one is not None]
        known = next((one for one in texts if not one.startswith("${")), None)
        return known if known is not None else texts[0] if step.call.name == "MapGroup" and texts else ""

    def __iter__(self) -> Iterator[Mapped]:
        for step in self._calls(*_VERBS):
            path, call = step
            site = self._files[path]._replace(line=call.line, end_line=call.end_line, owner=entity_id(path, call.owner))
            named = (
                one for value in call.positional if isinstance(value, v.Name) for one in self._lookup.at(path, value)
            )
            handler = next((one.id for one in named if one.kind in FUNCTION_KINDS), None)
            if call.positional and all(isinstance(one, v.Parameter) for one in call.positional):
                continue  # Such an overload.
            listed = (
                getattr(call.positional[1], "code", "") if call.name == "MapMethods" and call.positional[1:] else ""
            )
            for way in self._ways_to(path, call):
                mounts = [(one.path, one.call.line) for one in way[:-1]]
                for verb in [one.upper() for one in METHOD.findall(listed)] or [_VERBS[call.name]]:
                    yield Mapped(
                        verb, list(map(self._path, way)), handler, site, self._layers(way, site, handler), mounts
                    )

    def _layers(self, way: list[Step], site: Site, handler: str | None) -> list[Layer]:
        conventions = [one for step in way for one in self._conventions.get(step.key, ())]
        on_lambda = [
            one
            for one in (*self._app.calls("authorize"), *self._app.calls("allowanonymous"))
            if one.path == site.path and site.line <= one.line <= site.end_line
        ]
        if any(one.call.name == "AllowAnonymous" for one in conventions) or any(
            "Anon" in one.code[:10] for one in on_lambda
        ):
            return []
        outer = [
            Layer(site._replace(path=one.path, line=one.call.line), one.call.name, "", True) for one in conventions
        ]
        outer += [Layer(one, one.code, "", True) for one in on_lambda]
        return self._app.layers([handler] if handler else [], outer, site.path)
