"""Builds HTTP routes with their whole paths."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from librarian.frameworks.wiring.guards import Guards
from librarian.frameworks.wiring.handlers import plain_endpoints
from librarian.frameworks.wiring.hooks import folder_of, hooks
from librarian.frameworks.wiring.mounts import Layer, Mounts, layers_of
from librarian.frameworks.wiring.project import Project

# Each framework's way to write a parameter. The first group that matches is its name.
_PARAMETER = re.compile(
    r"\(\?P<(\w+)>(?:[^()]|\([^()]*\))*\)|<(?:[^<>:]*:)?(\w+)>|(?<!\$)\{\*?(\w+)(?:[:.=?](?:[^{}]|\{[^{}]*\})*)?\}"
    r"|(?<![^/.(-]):(\w+)(?:\{[^/]*\}|\([^/]*\))?\??|(?<![^/])\*(\w+)"
)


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


def find_routes(project: Project) -> list[Route]:
    guards = Guards(project)
    found = [*_of_sites(project, guards)]
    for find in hooks("routes", "routes").values():
        found += find(project, guards)
    return list({(one.method, one.url, one.path, one.line): one for one in reversed(found)}.values())[::-1]


def _of_sites(project: Project, guards: Guards) -> Iterator[Route]:
    if not project.sites("route"):
        return
    sites = project.sites("route router mount")
    project.lookup.load({site.path for site in sites})
    mounts = Mounts(sites, project)
    for site in project.sites("route"):
        for mounting in mounts.mountings(site):
            named = (one.category for one in (site, *mounting.sites) if one.category not in ("", "argument"))
            framework = next(named, "")
            endpoints = hooks("routes", "endpoints").get(folder_of(framework), plain_endpoints)
            for method, pieces, handler, wrappers, name in endpoints(site, mounting, project):
                url = joined(pieces)
                layers = [layer for layer in mounting.layers if _covers(layer, mounting.prefixes, url)]
                layers += [*layers_of(site), *(Layer(site, one) for one in wrappers)]
                places = list(dict.fromkeys((one.path, one.line) for one in mounting.sites))
                declared = (site.path, site.line, site.end_line, framework, not handler)
                middleware, checks, runs = guards.of(handler, layers, url, None if handler else site)
                yield Route(method, url, handler or site.owner, *declared, middleware, checks, places, name, runs)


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
