"""Links the HTTP requests made in code to the routes that serve them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from librarian.frameworks.wiring.handlers import ANY, http_method
from librarian.frameworks.wiring.hooks import hooks
from librarian.frameworks.wiring.lookup import HOLE, nearness
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.routes import Route

_HOST = re.compile(r"https?://([^/]*)")
# A name with no dot is a service on the same network.
_OWN_HOST = re.compile(r"(?:[\w-]+|127\.0\.0\.1|0\.0\.0\.0|.*\$\{.*?|(?:.*\.)?(?:localhost|local|internal))(?::.*)?")


class Request(NamedTuple):
    owner: str
    path: str
    line: int
    method: str  # ANY where it is not known.
    url: str = ""  # A template.
    name: str = ""  # The route's, for a request that names it instead.


def find_clients(routes: list[Route], project: Project) -> Iterator[tuple[Request, Route, str]]:
    """Each request with a route that it can be for, and how they matched: by `path`, `ending` or `name`."""
    if not routes:
        return
    matcher = Matcher(routes)
    requests = [
        *_of_sites(project, matcher),
        *(one for find in hooks("clients", "requests").values() for one in find(project)),
    ]
    for keep in hooks("clients", "reaching").values():
        requests = keep(requests, routes, project)
    for request in dict.fromkeys(requests):
        yield from ((request, *found) for found in matcher.match(request))


def _of_sites(project: Project, matcher: "Matcher") -> Iterator[Request]:
    # A test that declares routes of its own is asking those.
    apart = {site.path for site in project.sites("route", with_tests=True) if project.roles.get(site.path) == "test"}
    sites = [site for site in project.sites("client", with_tests=True) if site.path not in apart]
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
                    if found := {route[:2] for route, _ in matcher.match(request)} - known:
                        asked.setdefault(one.wrappers, set()).update(found)
                        yield request


def segments(url: str) -> list[str | None]:
    """None stands for a segment that varies."""
    return [None if "{" in one or one == "*" else one for one in HOLE.sub("{}", url).split("/") if one]


class Matcher:
    """Finds the routes that a request can be for."""

    def __init__(self, routes: list[Route]) -> None:
        self._by_word: dict[str | None, list[tuple[Route, list[str | None]]]] = defaultdict(list)
        self._by_name: dict[str, list[Route]] = defaultdict(list)
        for route in routes:
            self._by_name[route.name].append(route)
            wanted = segments(route.url)
            self._by_word[next(filter(None, reversed(wanted)), None)].append((route, wanted))

    def match(self, request: Request) -> list[tuple[Route, str]]:
        """Each with how it matched: by its whole `path`, or by its `ending`, as when a client has a base URL."""
        url, method = request.url, request.method
        if request.name:
            named = self._by_name.get(request.name, ())
            return [(route, "name") for route in named if method == route.method or ANY in (method, route.method)]
        if host := _HOST.match(url):
            if not _OWN_HOST.fullmatch(host[1]):
                return []
            url = url[host.end() :]
        url = re.sub(r"^(?:\$\{[^{}]*\})+|(?<=\w)\$\{[^{}]*\}$", "", url)
        asked = segments(re.split(r"[?#]", HOLE.sub("{}", url))[0])
        ranked = []
        for route, wanted in (each for word in dict.fromkeys([*asked, None]) for each in self._by_word.get(word, ())):
            ending = wanted[len(wanted) - len(asked) :]
            if len(asked) > len(wanted) or (method != route.method and ANY not in (method, route.method)):
                continue
            if all(one is None or one == two for one, two in zip(ending, asked, strict=True)):
                literals, near = sum(map(bool, ending)), nearness(request.path, route.path)
                is_whole = len(asked) == len(wanted)
                # `/` and `/{id}` are in every application, and `/{id}` is the ending of many routes.
                if (literals and (is_whole or ending[0])) or (is_whole and near):
                    ranked.append(((literals, is_whole, near), route))
        best = max((rank for rank, _ in ranked), default=None)
        found = [route for rank, route in ranked if rank == best]
        if best and not best[1] and len({route.url for route in found}) > 1:
            return []
        return [(route, "path" if best and best[1] else "ending") for route in found]
