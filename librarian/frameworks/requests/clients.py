"""Python's requests for a route by its name: `reverse`, `redirect` and `url_for`."""

from collections import defaultdict
from collections.abc import Iterator

from librarian.frameworks.wiring.clients import Request
from librarian.frameworks.wiring.lookup import Site, nearness
from librarian.frameworks.wiring.methods import ANY, http_method
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.routes import Route
from librarian.frameworks.wiring.strings import Held
from librarian.languages.patterns import values as v

_NAMERS = ("reverse", "reverse_lazy", "resolve_url", "url_for", "url_path_for")
_MAX_PIECES = 3  # Of a string within a string.


def requests(project: Project) -> Iterator[Request]:
    named = [site for site in project.sites("route_name", with_tests=True) if site.path.endswith(".py")]
    if not named:
        return
    strings, paths = project.strings, {site.path for site in named}
    clients = [site for site in project.sites("client", with_tests=True) if site.path.endswith(".py")]
    clients = [site for site in clients if "${" in site.name]
    project.lookup.load(paths | {site.path for site in clients})
    strings.load({site.path for site in [*clients, *named] if "${" in site.name})
    sent = set()
    for site in clients:
        for name in (name for held in strings.part(site, "name") for name in _names(project, held, 0)):
            sent.add((site.path, name))
            yield Request(
                site.owner, site.path, site.line, http_method(site.part("methods") or site.operation), name=name
            )
    for site in named:
        # A test's own request says which method it uses.
        yield from (one for one in _asked(site, project) if (one.path, one.name) not in sent)


def _asked(site: Site, project: Project) -> Iterator[Request]:
    method = site.operation.upper() or ANY
    if "${" not in site.name:
        yield Request(site.owner, site.path, site.line, method, name=site.name)
        return
    for one in project.strings.follow(site, "name"):
        yield from (Request(one.owner, one.path, one.line, method, name=name) for name in one.parts["name"] if name)


def _names(project: Project, held: Held, depth: int) -> Iterator[str]:
    """The routes that a URL was made from, as in `reverse("shop:cart") + "?page=2"`."""
    for one in project.strings.options(held):
        if isinstance(one.value, v.Call) and one.value.name in _NAMERS and one.value.positional:
            yield from project.strings.texts(one._replace(value=one.value.positional[0]))
        elif isinstance(one.value, v.Joined) and depth < _MAX_PIECES:
            for first in [piece for piece in one.value.pieces if piece][:1]:
                yield from _names(project, one._replace(value=first), depth + 1)


def reaching(found: list[Request], routes: list[Route], project: Project) -> list[Request]:
    """Drops those of a test that declares routes of its own, and completes Flask's `url_for(".index")`."""
    sites = project.sites("wiring", with_tests=True)
    apart = {site.path for site in sites if site.operation == "route" and project.roles.get(site.path) == "test"}
    apart = {path for path in apart if not path.endswith("conftest.py")}
    by_ending = defaultdict(list)
    for route in routes if sites else ():
        by_ending["." + route.name.rpartition(".")[2]].append(route)

    def completed(one: Request) -> Request:
        near = max(by_ending[one.name], key=lambda route: (route.path == one.path, nearness(route.path, one.path)))
        return one._replace(name=near.name)

    return [completed(one) if one.name in by_ending else one for one in found if one.path not in apart]
