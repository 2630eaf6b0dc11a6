"""Python's requests for a route by its name: `reverse`, `redirect` and `url_for`."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from librarian.frameworks.wiring.clients import Request
from librarian.frameworks.wiring.lookup import Site, nearness
from librarian.frameworks.wiring.methods import ANY, http_method
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.routes import Route
from librarian.frameworks.wiring.strings import Held
from librarian.languages.patterns import values as v
from librarian.model.entity import entity_id

_NAMERS = ("reverse", "reverse_lazy", "resolve_url", "url_for", "url_path_for")
_MAX_VALUES = 10_000  # Followed from one request.
_Place = tuple[str, int]


def requests(project: Project) -> Iterator[Request]:
    named = [site for site in project.sites("route_name", with_tests=True) if site.path.endswith(".py")]
    if not named:
        return
    strings, paths = project.strings, {site.path for site in named}
    clients = [site for site in project.sites("client", with_tests=True) if site.path.endswith(".py")]
    clients = [site for site in clients if "${" in site.name]
    project.lookup.load(paths | {site.path for site in clients})
    strings.load({site.path for site in [*clients, *named] if "${" in site.name})
    methods: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)  # That each file sends to each name.
    sent: set[tuple[object, str]] = set()  # Each name, with the code that sends it and with the place that builds it.
    for site in clients:
        for request, built_at in _sent(site, project):
            methods[request.path, request.name][request.method] = None
            sent |= {(request.owner, request.name), (built_at, request.name)}
            yield request
    for site in named:
        for link in _links(site, project):
            if sent.isdisjoint([(link.owner, link.name), ((site.path, site.line), link.name)]):
                likely = methods.get((link.path, link.name)) if link.method == ANY else None
                yield from (link._replace(method=method) for method in likely or [link.method])


def _links(site: Site, project: Project) -> Iterator[Request]:
    link = Request(site.owner, site.path, site.line, site.operation.upper() or ANY, is_link=True)
    if "${" not in site.name:
        yield link._replace(name=site.name)
        return
    for one in project.strings.follow(site, "name"):
        place = link._replace(owner=one.owner, path=one.path, line=one.line)
        yield from (place._replace(name=name) for name in one.parts["name"] if name)


def _sent(site: Site, project: Project) -> Iterator[tuple[Request, _Place]]:
    """The requests for URLs such as `reverse("shop:cart") + "?page=2"`, each with the place that builds its URL.

    Where the URL or the name is a wrapper's parameter, each caller makes a request, with the wrapper's method.
    """
    strings, followed = project.strings, set()
    first = Request(site.owner, site.path, site.line, http_method(site.part("methods") or site.operation))
    pending: list[tuple[Request, Held, _Place | None]] = [(first, held, None) for held in strings.part(site, "name")]
    for request, held, built_at in islice(pending, _MAX_VALUES):
        for one in strings.options(held):
            value = one.value
            if isinstance(value, v.Parameter) and value.position >= 0:
                function = entity_id(one.path, value.function)
                if (key := (function, value.position, built_at)) not in followed:
                    followed.add(key)
                    for path, call in strings.calls_of(function):
                        caller = request._replace(owner=entity_id(path, call.owner), path=path, line=call.line)
                        pending.append((caller, one._replace(frames={function: Held(call, path)}), built_at))
            elif built_at:
                yield from ((request._replace(name=name), built_at) for name in strings.texts(one) if name)
            elif isinstance(value, v.Call) and value.name in _NAMERS:
                if given := next(iter(value.positional), None) or value.keywords.get("viewname"):
                    pending.append((request, one._replace(value=given), (one.path, value.line)))
            elif isinstance(value, v.Joined) and (start := next(filter(None, value.pieces), None)):
                pending.append((request, one._replace(value=start), None))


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
