"""Walks from each application through the routers mounted on it, to find whole paths and what runs before them."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from librarian.frameworks.express.routers import Entry, Given, Router, Routers
from librarian.frameworks.javascript.sources import wrapped
from librarian.frameworks.javascript.values import Closure, Place, Value
from librarian.frameworks.wiring.guards import Guards
from librarian.frameworks.wiring.layer import Layer
from librarian.frameworks.wiring.limits import MAX_DEPTH
from librarian.frameworks.wiring.methods import ANY
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.routes import Route, joined

_MAX_VISITS = 5_000_000  # Of entries, since mounts multiply.
_PARAMETER = re.compile(r"\{\w+\}")


class _Middleware(NamedTuple):
    under: str
    layer: Layer
    methods: tuple[str, ...] = (ANY,)
    is_exact: bool = False

    def covers(self, methods: list[str], url: str) -> bool:
        wanted, found = (_PARAMETER.sub("{}", one).split("/") for one in (self.under.rstrip("/*"), url))
        is_under = all(one in (two, "{}", "*") for one, two in zip(wanted, found, strict=False))
        fits = wanted == found if self.is_exact else is_under and len(wanted) <= len(found)
        return fits and (ANY in self.methods or set(methods) <= set(self.methods))


def routes(project: Project, guards: Guards) -> Iterator[Route]:
    lines: dict[str, list[int]] = {}
    for site in project.sites("node_route node_router"):
        lines.setdefault(site.path, []).append(site.line)
    if not lines:
        return
    routers = Routers(project)
    program = routers.program
    importers = {one for one in program.sources.importers(set(lines)) if project.roles.get(one) != "test"}
    paths = [*lines, *sorted(importers - lines.keys())]
    program.sources.load(paths)
    program.relevant |= set(paths)
    project.lookup.load(set(lines))

    def may_build(closure: Closure) -> bool:
        path, line, end_line = closure.place
        is_near = any(line <= one <= end_line for one in lines[path]) if path in lines else closure.scope.is_top
        return is_near and closure.place not in program.called and closure.place not in routers.handlers

    for path in paths:
        program.exports(path)
    for path in paths:
        program.explore_file(path, may_build)
    walk = _Walk(routers, guards)
    yield from walk.routes()
    project.unfinished |= (program.unfinished & lines.keys()) | walk.unfinished


class _Walk:
    def __init__(self, routers: Routers, guards: Guards) -> None:
        self._routers, self._guards, self._sources = routers, guards, routers.program.sources
        self._visits = 0
        self.unfinished: set[str] = set()
        self._all = list(dict.fromkeys(routers.found.values()))
        for router in self._all:  # What a function did with no caller says less than what it did for a real one.
            router.entries = [one for one in router.entries if one.explored not in routers.program.called]

    def routes(self) -> Iterator[Route]:
        given = ((router, one) for router in self._all for entry in router.entries for one in entry.given)
        mounted = {inner for router, one in given if (inner := self._routers.router_in(one.value)) is not router}
        has_application = any(one.place for one in self._all)
        for router in self._all:
            # A file that nothing imports, and whose `app` comes from nowhere, is a snippet.
            is_snippet = router.is_global and not self._sources.importers({one.place.path for one in router.entries})
            if router not in mounted and not (is_snippet and has_application):
                # Only an application serves requests, so this one is mounted by code that was not followed.
                is_part = router.framework in ("express", "koa") and "Router(" in router.code
                yield from self._of(router, ["${mount}"] if is_part else [], [], [], ())

    def _of(
        self,
        router: Router,
        prefixes: list[str],
        before: list[_Middleware],
        mounts: list[Place],
        seen: tuple[Router, ...],
    ) -> Iterator[Route]:
        if len(seen) > MAX_DEPTH or self._visits + len(router.entries) > _MAX_VISITS:
            self.unfinished.update(one.place.path for one in router.entries[:1])
        if router in seen or len(seen) > MAX_DEPTH:
            return
        prefixes, before, mounts = (
            [*prefixes, router.prefix],
            list(before),
            mounts + ([router.place] if router.place else []),
        )
        # Fastify's hooks cover their whole context. Elsewhere, middleware covers what is added after it.
        entries = sorted(router.entries, key=lambda one: router.framework == "fastify" and not self._is_middleware(one))
        last = next((one for one in reversed(entries) if not self._is_middleware(one)), None)
        for entry in islice(entries, max(0, _MAX_VISITS - self._visits)):
            self._visits += 1 + len(before)
            for path in entry.paths:
                url = joined([*prefixes, _plain(path, router)])
                # `all("/admin/*", check)` and `route("/a").all(check)` are middleware for the routes after them.
                is_shared = router.is_one_path or (url.endswith("*") and _can_pass_on(entry, url))
                if entry.methods and not (is_shared and entry.methods == [ANY] and entry is not last):
                    layers = [one.layer for one in before if one.covers(entry.methods, url)]
                    yield from self._declared(entry, url, layers, mounts, router.framework)
                    for one in entry.given if _can_pass_on(entry, url) else ():
                        layer = self._sources.layer(*one, entry.place)
                        before.append(_Middleware(url, layer, tuple(entry.methods), not url.endswith("*")))
                    continue
                for one in entry.given:
                    if inner := self._routers.router_in(one.value):
                        inner = inner.shares or inner
                        yield from self._of(
                            inner, [*prefixes, _plain(path, router)], before, [*mounts, entry.place], (*seen, router)
                        )
                    elif not _handles_errors(one):
                        before.append(_Middleware(url, self._sources.layer(*one, entry.place)))

    def _is_middleware(self, entry: Entry) -> bool:
        return not entry.methods and not any(self._routers.router_in(one.value) for one in entry.given)

    def _declared(
        self, entry: Entry, url: str, layers: list[Layer], mounts: list[Place], framework: str
    ) -> Iterator[Route]:
        given = [one for one in entry.given if not _handles_errors(one)]
        if not given:
            return
        function, wrappers = wrapped(given[-1].value)
        handler = self._handler(function, given[-1].written, entry.place)
        layers += [self._sources.layer(*one, entry.place) for one in given[:-1]]
        layers += self._sources.around(function, wrappers)
        body = entry.place if not handler else function.place if isinstance(function, Closure) else None
        middleware, checks, runs = self._guards.of(handler, layers, url, body)
        places = list(dict.fromkeys(one[:2] for one in mounts))
        for method in entry.methods:
            declared = (handler or self._sources.owner(entry.place), *entry.place, framework, not handler)
            yield Route(method, url, *declared, middleware, checks, places, "", runs)

    def _handler(self, function: Value, written: str, place: Place) -> str | None:
        entity = self._sources.entity_of(function)
        if not entity and isinstance(function, Closure):
            path, line, _ = function.place
            # As in `const list = catchErrors(async () => ..)`, and for the function that a factory returns.
            if path != place.path or not place.line <= line <= place.end_line:
                return self._sources.owner(function.place)
        elif not entity and written:
            entity = self._sources.named(written, place)
        return entity.id if entity else None


def _plain(path: str, router: Router) -> str:
    """Without the braces that make a part optional in Express 5. `/` under a prefix is the prefix."""
    path = re.sub(r"(?<!\$)\{([/.:*][^{}]*)\}", r"\1", path) if router.framework != "hono" else path
    return "" if path == "/" else path


def _can_pass_on(entry: Entry, url: str) -> bool:
    """Whether a route's last function may hand the request to a later route."""
    # A wrapper takes `next` to report errors. But under a wildcard, as in `allow(req => ..)`, it is the middleware.
    last = (one.value if url.endswith("*") else wrapped(one.value)[0] for one in entry.given[-1:])
    return all(not isinstance(one, Closure) or len(one.function.parameters) > 2 for one in last)


def _handles_errors(given: Given) -> bool:
    return isinstance(given.value, Closure) and len(given.value.function.parameters) == 4
