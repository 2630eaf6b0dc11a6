"""Builds HTTP routes with their whole paths."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from librarian.frameworks.wiring.guards import Guards
from librarian.frameworks.wiring.hooks import hooks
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


def find_routes(project: Project) -> tuple[list[Route], list[tuple[str | None, str]]]:
    """The routes, and each reason why some may be missing, after its file if that is known."""
    guards = Guards(project)
    found = [*_of_sites(project, guards)]
    problems: list[tuple[str | None, str]] = []
    for name, find in hooks("routes", "routes").items():
        try:
            found += find(project, guards)
        except _ON_ODD_CODE as error:  # The rest of the index is still worth having.
            problems.append((None, f"Librarian's reader for {name} failed with {type(error).__name__}"))
    problems += [(path, _TOO_LONG) for path in sorted(project.unfinished)]
    return list({(one.method, one.url, one.path, one.line): one for one in reversed(found)}.values())[::-1], problems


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
