"""Builds the routes of a Go program from what running its setup registered."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from librarian.frameworks.net_http.interpreter import Interpreter
from librarian.frameworks.net_http.objects import Function, Object, Registration, Router, text_of
from librarian.frameworks.net_http.program import Program
from librarian.frameworks.net_http.routers import VERBS
from librarian.frameworks.net_http.wrappers import Wrappers
from librarian.frameworks.wiring.guards import Guards
from librarian.frameworks.wiring.limits import MAX_DEPTH, MAX_MOUNTINGS
from librarian.frameworks.wiring.lookup import HOLE, Site
from librarian.frameworks.wiring.methods import ANY
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.routes import Route, joined

_MAX_STEPS = 200  # Of mounts that are tried for one route.


class _Way(NamedTuple):
    """How a request gets from a router to a route."""

    root: Router
    path: str
    methods: list[str]
    middleware: list[Object]
    places: list[Site]


def routes(project: Project, guards: Guards) -> list[Route]:
    if not project.sites("routing"):
        return []
    interpreter = Interpreter(Program(project))
    interpreter.run_all()
    wrappers = Wrappers(interpreter)
    ends = _ends(interpreter, wrappers)
    # A function that makes a router may be run for several callers, of which only one mounts it.
    mounted = {_key(one.router) for one in interpreter.routers.registrations if _is_mounted(one.router)}
    ways = [
        (route, end, way)
        for route, end in ends
        for way in islice(_ways(route, route.path, route.methods, (), iter(range(_MAX_STEPS))), MAX_MOUNTINGS)
        if _key(way.root) not in mounted or not way.root.framework
    ]
    project.lookup.load({end.entity.path for _, end in ends if isinstance(end, Function) and end.entity})
    # A base path that is set at run time is mounted once with it and once without.
    plain = {(route, joined([way.path])) for route, _, way in ways}
    found = []
    for route, end, way in ways:
        url = joined([way.path])
        if HOLE.match(url, 1) and (route, joined([HOLE.sub("", url, 1)])) in plain:
            continue
        named = interpreter.implementations(end) if isinstance(end, Function) else []
        handler = (
            named[0].id if len(named) == 1 else end.entity.id if isinstance(end, Function) and end.entity else None
        )
        inline = end.place if isinstance(end, Function) else None
        middleware, checks, runs = guards.of(handler, wrappers.layers(way.middleware), url, inline)
        place, mounts = route.place, list(dict.fromkeys((one.path, one.line) for one in way.places))
        declared = (place.path, place.line, place.end_line, route.router.framework, not handler)
        for method in way.methods or [ANY]:
            method = method if method in VERBS and method != "ALL" else ANY
            found.append(Route(method, url, handler or place.owner, *declared, middleware, checks, mounts, "", runs))
    project.unfinished |= interpreter.unfinished
    return found


def _is_mounted(router: Router) -> bool:
    """On another. One may also serve itself again under a prefix."""
    return any(one.router is not router for one in router.parents)


def _key(router: Router) -> tuple[str, str]:
    return router.place.path, router.place.code


def _ends(interpreter: Interpreter, wrappers: Wrappers) -> list[tuple[Registration, Object]]:
    """Each route with its handler. What turns out to be a mount becomes a parent of its router."""
    registrations = interpreter.routers.registrations
    given = {id(one.handler) for one in registrations}
    for row in interpreter.tables:  # Those that are handed to a library, or to code that was not followed.
        handler = row.fields.get("Handler") or row.fields.get("HandlerFunc")
        path = row.fields.get("Path") or row.fields.get("Pattern")
        if id(handler) not in given and isinstance(path, str) and path.startswith("/"):
            methods = [text_of(row.fields.get("Method", "")).upper()]
            registrations.append(Registration(Router("net/http", row.place), row.place, 0, path, methods, [], handler))
    found: list[tuple[Registration, Object]] = []
    for one in registrations:  # Unwrapping runs more code, which may add to them.
        if one.handler is not None:
            middleware, end, one.stripped = wrappers.unwrap(one.handler)
            one.middleware += middleware
            if isinstance(end, Router):
                end.parents.append(one)
            elif one.router.framework not in ("", "negroni") and not _is_unknown(one.path):
                found.append((one, end))
    for result, place in interpreter.returned:
        middleware, end, _ = wrappers.unwrap(result)
        if isinstance(end, Router) and middleware and not end.parents:
            end.parents.append(Registration(Router("", place), place, 0, middleware=middleware))
    return found


def _is_unknown(path: str) -> bool:
    """A helper that adds routes for its callers has none of its own."""
    return bool(HOLE.fullmatch(path.strip("/"))) and "." not in path


def _ways(
    added: Registration, path: str, methods: list[str], seen: tuple[Router, ...], steps: Iterator[int]
) -> Iterator[_Way]:
    """`path` is as the router to which it was `added` sees it."""
    router = added.router
    used = [one for scope, one in router.middleware[: added.before] if _is_under(path, scope)]
    used += added.middleware
    is_last = router in seen or len(seen) > MAX_DEPTH
    if is_last or not _is_mounted(router):
        yield _Way(router, f"{router.base}/{path}", methods, used, [router.place] if router.framework else [])
    for mount, _ in zip(() if is_last else router.parents, steps, strict=False):
        prefix = mount.stripped or (mount.path if mount.is_prefix else "")
        is_index = path == "/" and prefix and router.framework == "chi"
        whole = prefix if is_index or not path else f"{prefix}/{path}"
        if prefix or _is_under(path, mount.path):
            for way in islice(_ways(mount, whole, methods or mount.methods, (*seen, router), steps), MAX_MOUNTINGS):
                yield way._replace(middleware=way.middleware + used, places=[*way.places, mount.place, router.place])


def _is_under(path: str, pattern: str) -> bool:
    start = joined([pattern.partition("*")[0].partition("{")[0]]).rstrip("/")
    return "$" in pattern or joined([path]).startswith(start)
