"""Builds HTTP routes with their full paths, and matches client requests to them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from librarian.features.maps.wiring.guards import Guards
from librarian.features.maps.wiring.handlers import ANY, endpoints, http_method
from librarian.features.maps.wiring.lookup import HOLE, Lookup, Site, nearness
from librarian.features.maps.wiring.mounts import Layer, Mounts, layers_of

# Each framework's way to write a parameter. The first group that matches is its name.
_PARAMETER = re.compile(
    r"\(\?P<(\w+)>(?:[^()]|\([^()]*\))*\)|<(?:[^<>:]*:)?(\w+)>|(?<!\$)\{\*?(\w+)(?:[:.=?](?:[^{}]|\{[^{}]*\})*)?\}"
    r"|(?<![^/.(-]):(\w+)(?:\{[^/]*\}|\([^/]*\))?\??|(?<![^/])\*(\w+)"
)
_HOST = re.compile(r"https?://([^/]*)")
# A name with no dot is a service on the same network.
_OWN_HOST = re.compile(r"(?:[\w-]+|127\.0\.0\.1|0\.0\.0\.0|.*\$\{.*?|(?:.*\.)?(?:localhost|local|internal))(?::.*)?")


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


class Target(NamedTuple):
    method: str
    url: str
    handler: str
    path: str


def find_routes(sites: list[Site], lookup: Lookup) -> Iterator[Route]:
    mounts = Mounts([site for site in sites if site.kind in ("route", "router", "mount")], lookup)
    guards = Guards(sites, lookup)
    seen = set()
    for site in (site for site in sites if site.kind == "route"):
        for mounting in mounts.mountings(site):
            named = (one.category for one in (site, *mounting.sites) if one.category not in ("", "argument"))
            framework = next(named, "")
            for method, pieces, handler, wrappers in endpoints(site, mounting, lookup):
                url = joined(pieces)
                if "[controller]" in url and handler:  # ASP.NET's name for the handler's class.
                    url = url.replace("[controller]", re.split(r"::|\.", handler)[-2].removesuffix("Controller"))
                if (key := (method, url, site.path, site.line)) in seen:
                    continue
                seen.add(key)
                layers = [layer for layer in mounting.layers if _covers(layer, mounting.prefixes, url)]
                layers += [*layers_of(site), *(Layer(site, name) for name in wrappers)]
                places = list(dict.fromkeys((one.path, one.line) for one in mounting.sites))
                place = (site.path, site.line, site.end_line)
                before = guards.of(handler, layers)
                yield Route(method, url, handler or site.owner, *place, framework, not handler, *before, places)


def _covers(layer: Layer, prefixes: tuple[str, ...], url: str) -> bool:
    """Middleware for `/admin/*` covers what is under that, from whichever router it was added to."""
    scope = layer.site.name.rstrip("/*")
    starts = (joined([*prefixes[:end], scope]) for end in range(len(prefixes) + 1))
    return not scope or any(f"{url}/".startswith(f"{start}/") for start in starts)


def joined(pieces: list[str]) -> str:
    """One path, with each parameter written `{name}`."""
    cleaned = [re.sub(r"^\^|(?:(?<=/)\?)?\$$|\\(?=[.-])|\{\$\}", "", piece) for piece in pieces]
    url = re.sub(r"/+", "/", "/" + "/".join(filter(None, cleaned)))
    return _PARAMETER.sub(lambda found: "{" + next(filter(None, found.groups())) + "}", url)


def segments(url: str) -> list[str | None]:
    """None stands for a segment that varies."""
    return [None if "{" in one or one == "*" else one for one in HOLE.sub("{}", url).split("/") if one]


class Matcher:
    """Finds the routes that a request can be for."""

    def __init__(self, routes: list[Target]) -> None:
        self._by_word: dict[str | None, list[tuple[Target, list[str | None]]]] = defaultdict(list)
        for route in routes:
            wanted = segments(route.url)
            self._by_word[next(filter(None, reversed(wanted)), None)].append((route, wanted))

    def match(self, site: Site, url: str) -> list[tuple[Target, str]]:
        """Each with how it matched: by its whole `path`, or by its `ending`, as when a client has a base URL."""
        if host := _HOST.match(url):
            if not _OWN_HOST.fullmatch(host[1]):
                return []
            url = url[host.end() :]
        url = re.sub(r"^(?:\$\{[^{}]*\})+|(?<=\w)\$\{[^{}]*\}$", "", url)
        asked = segments(re.split(r"[?#]", HOLE.sub("{}", url))[0])
        method = http_method(site.part("methods") or site.operation)
        ranked = []
        for route, wanted in (each for word in dict.fromkeys([*asked, None]) for each in self._by_word.get(word, ())):
            ending = wanted[len(wanted) - len(asked) :]
            if len(asked) > len(wanted) or (method != route.method and ANY not in (method, route.method)):
                continue
            if all(one is None or one == two for one, two in zip(ending, asked, strict=True)):
                literals, near = sum(map(bool, ending)), nearness(site.path, route.path)
                is_whole = len(asked) == len(wanted)
                # `/` and `/{id}` are in every application, and `/{id}` is the ending of many routes.
                if (literals and (is_whole or ending[0])) or (is_whole and near):
                    ranked.append(((literals, is_whole, near), route))
        best = max((rank for rank, _ in ranked), default=None)
        found = [route for rank, route in ranked if rank == best]
        if best and not best[1] and len({route.url for route in found}) > 1:
            return []
        return [(route, "path" if best and best[1] else "ending") for route in found]
