"""Links the HTTP requests made in code to the routes that serve them."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from librarian.digest import digest
from librarian.frameworks.wiring.hooks import found_by, hooks
from librarian.frameworks.wiring.matching import Matcher
from librarian.frameworks.wiring.methods import http_method
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.routes import Route, stored_routes


class Request(NamedTuple):
    owner: str
    path: str
    line: int
    method: str  # ANY where it is not known.
    url: str = ""  # A template.
    name: str = ""  # The route's, for a request that names it instead.
    through: tuple[tuple[str, int], ...] = ()  # The calls inside wrappers that lead from here to the one that sends it.
    is_open: bool = False  # It is a wrapper's, whose callers can change it.
    is_link: bool = False  # It only writes the URL out, as a link, a form or a redirect does.


Match = tuple[Request, Route, str]


def rows(project: Project) -> list[tuple[object, ...]]:
    found = (
        (*request[:3], *route[:3], route.handler.partition("::")[0], matched, request.is_link)
        for request, route, matched in _find(stored_routes(project), project)
    )
    return list(dict.fromkeys(found))


def _find(routes: list[Route], project: Project) -> Iterator[Match]:
    """Each request with a route that it can be for, and how they matched: by `path`, `ending` or `name`."""
    if not routes:
        return
    matcher = Matcher(routes)
    served = digest([(one.method, one.url, one.handler, one.path, one.is_inline, one.name) for one in routes])
    requests = project.part("sites", lambda own: list(_of_sites(own, matcher)), served)
    requests += found_by("clients", "requests", project)
    for keep in hooks("clients", "reaching").values():
        requests = keep(requests, routes, project)
    matches = [
        (request, *found)
        for request in dict.fromkeys(requests)
        for found in matcher.match(request.method, request.url, request.name, request.path)
    ]
    yield from _best_of_each_line(_own([one for one in matches if not _is_outgoing(*one, project)]))


def _is_outgoing(request: Request, route: Route, how: str, project: Project) -> bool:
    """A server's own code that asks an unknown host is asking another service, whose paths may be like its own."""
    if project.roles.get(request.path) == "test" or how == "name":
        return False
    files = [route.path, route.handler.partition("::")[0], *(path for path, _ in route.mounts)]
    server = posixpath.commonpath([posixpath.dirname(one) for one in files])
    is_inside = bool(server) and request.path.startswith(f"{server}/")
    is_alike = posixpath.splitext(request.path)[1] == posixpath.splitext(route.path)[1]
    return is_inside and is_alike and (how == "ending" or (request.url.startswith("${") and bool(route.mounts)))


def _own(matches: list[Match]) -> Iterator[Match]:
    """A caller that only fills in a route's parameter is no client, nor is a wrapper whose callers ask elsewhere."""
    asked, by_callers = defaultdict(set), defaultdict(set)
    for request, route, _ in matches:
        asked[request[1:3], *request.through].add(route[:2])
        for start in range(len(request.through)):
            by_callers[request.through[start:]].add(route[:2])
    for request, route, how in matches:
        others = by_callers.get((request[1:3], *request.through)) if request.is_open else None
        is_passed_on = any(route[:2] in asked[request.through[start:]] for start in range(len(request.through)))
        if not is_passed_on and (not others or route[:2] in others):
            yield request, route, how


def _best_of_each_line(matches: Iterator[Match]) -> Iterator[Match]:
    found = sorted(matches, key=lambda one: one[2] == "ending")
    sure = {request[1:3] for request, _, how in found if how != "ending"}
    best: dict[tuple[object, ...], Match] = {}
    for request, route, how in found:
        if how != "ending" or request[1:3] not in sure:
            best.setdefault((*request[1:3], *route[:3]), (request, route, how))
    yield from best.values()


def _of_sites(project: Project, matcher: Matcher) -> Iterator[Request]:
    # A test that declares routes of its own is asking those.
    apart = {site.path for site in project.sites("route", with_tests=True) if project.roles.get(site.path) == "test"}
    sites = [site for site in project.sites("client", with_tests=True) if site.path not in apart]
    sites = [site for site in sites if site.category != "javascript"]  # `fetch/clients.py` interprets those.
    computed = {site.path for site in sites if "${" in site.name}
    project.lookup.load(computed)
    project.strings.load(computed)
    for site in sites:
        asked: dict[tuple[str, ...], set[tuple[str, str]]] = {}  # The routes, by the wrappers that lead to them.
        for one in project.strings.follow(site, "name", "methods"):
            # A caller that only fills in a parameter of the route is no client of its own.
            known = {each for end in range(len(one.wrappers)) for each in asked.get(one.wrappers[:end], ())}
            for method in dict.fromkeys(map(http_method, one.parts["methods"] or [site.operation])):
                for request in (Request(one.owner, one.path, one.line, method, url) for url in one.parts["name"]):
                    if (
                        found := {
                            route[:2]
                            for route, _ in matcher.match(request.method, request.url, request.name, request.path)
                        }
                        - known
                    ):
                        asked.setdefault(one.wrappers, set()).update(found)
                        yield request
