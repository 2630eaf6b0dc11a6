"""Builds HTTP routes with their whole paths."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple, cast

from librarian.frameworks.wiring.guards import Guards
from librarian.frameworks.wiring.hooks import frameworks_with, hook
from librarian.frameworks.wiring.lookup import Lookup
from librarian.frameworks.wiring.methods import http_method
from librarian.frameworks.wiring.project import Project

# Each framework's way to write a parameter. The first group that matches is its name.
_PARAMETER = re.compile(
    r"\(\?P<(\w+)>(?:[^()]|\([^()]*\))*\)|<(?:[^<>:]*:)?(\w+)>|(?<!\$)\{\*?(\w+)(?:[:.=?](?:[^{}]|\{[^{}]*\})*)?\}"
    r"|(?<![^/.(-]):(\w+)(?:\{[^/]*\}|\([^/]*\))?\??|(?<![^/])\*(\w+)"
)
_ON_ODD_CODE = (RecursionError, LookupError, ValueError, TypeError, AttributeError)
_TOO_LONG = "the code that declares them is too long or too deeply nested to follow to its end"


class Route(NamedTuple):
    method: str
    url: str
    handler: str
    path: str
    line: int
    end_line: int
    framework: str
    is_inline: bool
    middleware: list[str]
    guards: list[str]
    mounts: list[tuple[str, int]]
    name: str = ""
    runs: tuple[str, ...] = ()


def rows(project: Project) -> list[tuple[object, ...]]:
    routes, problems = _find(project)
    stops = ((*{**dict.fromkeys(Route._fields), "path": path}.values(), why) for path, why in problems)
    return [*((*route, None) for route in routes), *stops]


def stored_routes(project: Project) -> list[Route]:
    found = (Route(*row) for row in project.db.tuples("SELECT * FROM routes ORDER BY method, url, handler, path, line"))
    return [one._replace(mounts=[(each["path"], each["line"]) for each in cast(Any, one.mounts)]) for one in found]


def _find(project: Project) -> tuple[list[Route], list[tuple[str | None, str]]]:
    """The routes, and each reason why some may be missing, after its file if that is known."""
    found: list[Route] = []
    problems: list[tuple[str | None, str]] = []
    unfinished: set[str] = set()
    for name in ["", *frameworks_with("routes")]:
        routes, error, stopped = project.part(name, partial(_of_framework, name))
        found += routes
        problems += [(None, f"Librarian's reader for {name} failed with {error}")] if error else []
        unfinished |= stopped
    problems += [(path, _TOO_LONG) for path in sorted(unfinished)]
    handlers = {one.handler for one in found if not one.is_inline}
    found = [_without_handlers(one, handlers, project.lookup) for one in found]
    return list({(one.method, one.url, one.path, one.line): one for one in reversed(found)}.values())[::-1], problems


def _without_handlers(route: Route, handlers: set[str], lookup: Lookup) -> Route:
    """A handler that this one calls is not its guard, though it may refuse a request."""
    if not (own := set(route.guards).difference(route.middleware)):
        return route
    body = (not route.is_inline and lookup.entity(route.handler)) or route
    called = own & {use.name for use in lookup.uses_in(body) if use.target in handlers}
    return route._replace(guards=[one for one in route.guards if one not in called])


def _of_framework(name: str, project: Project) -> tuple[list[Route], str, set[str]]:
    """Also the error that stopped its reader, and the files that it could not follow to their end."""
    if not name:
        return list(_of_sites(project, Guards(project))), "", project.unfinished
    found: list[Route] = []
    try:
        found += find(project, Guards(project)) if (find := hook(name, "routes", "routes")) else ()
    except _ON_ODD_CODE as error:  # The rest of the index is still worth having.
        return found, type(error).__name__, project.unfinished
    return found, "", project.unfinished


def _of_sites(project: Project, guards: Guards) -> Iterator[Route]:
    """Those that a `route` rule finds whole, with no router: Sinatra's blocks and Rust's attributes."""
    project.lookup.load({site.path for site in project.sites("route")})
    for site in project.sites("route"):
        handler = site.owner if "decorates" in site.parts else None
        declared = (site.path, site.line, site.end_line, site.category, not handler)
        for path in project.strings.of(site):
            url = joined([path])
            middleware, checks, runs = guards.of(handler, [], url, None if handler else site)
            yield Route(http_method(site.operation), url, site.owner, *declared, middleware, checks, [], "", runs)


def joined(pieces: list[str]) -> str:
    """One path, with each parameter written `{name}`."""
    cleaned = [re.sub(r"^\^|(?:(?<=/)\?)?\$$|\\(?=[.-])|\{\$\}", "", piece) for piece in pieces]
    url = re.sub(r"/+", "/", "/" + "/".join(filter(None, cleaned)))
    return _PARAMETER.sub(lambda found: "{" + next(filter(None, found.groups())) + "}", url)
