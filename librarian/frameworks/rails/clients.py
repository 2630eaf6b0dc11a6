"""Finds what asks for a Rails route: URL helpers in code and views, and the requests of tests."""

import re
from collections import defaultdict
from collections.abc import Iterator

from librarian.frameworks.rails.markup import markup_sites
from librarian.frameworks.wiring.clients import Request
from librarian.frameworks.wiring.lookup import Site
from librarian.frameworks.wiring.matching import Matcher
from librarian.frameworks.wiring.methods import http_method
from librarian.frameworks.wiring.naming import by_url
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.routes import Route

_HELPER = re.compile(r"\b(\w+)_(?:path|url)\b")
_CONTROLLER_TEST = re.compile(r"\b(?:controllers|functional)/(.+_controller)_(?:spec|test)\.rb$")
_FORMAT = re.compile(r"\.(?:[a-z_]{2,12}|\$?\{format\})(?=$|\?)")
_ACTION = "#"  # Starts the name of a request for an action, as a controller's test makes them.


def requests(project: Project) -> Iterator[Request]:
    # A test that declares routes of its own is asking those.
    own = project.sites("route rails_routes", with_tests=True) if project.sites("rails_request rails_url", True) else []
    apart = {site.path for site in own}
    verbs: dict[tuple[str, str], list[Site]] = defaultdict(list)
    for site in project.sites("rails_request", with_tests=True):
        is_test = project.roles.get(site.path) == "test"
        if site.path in apart or not (is_test or re.match(r"link_to|button_to|redirect_to|\w*form_", site.code)):
            continue
        for name in _HELPER.findall(site.name)[:1]:
            verbs[site.path, name].append(site)
        if site.name.startswith(("/", "http")):
            yield from (
                Request(site.owner, site.path, site.line, one, site.name, is_link=not is_test) for one in _methods(site)
            )
        elif site.name.isidentifier() and (tested := _CONTROLLER_TEST.search(site.path)):
            name = f"{_ACTION}{tested[1]}.{site.name}"
            yield Request(site.owner, site.path, site.line, _methods(site)[0], name=name)
    if not project.sites("rails_routes"):
        return
    for site in project.sites("rails_url", with_tests=True) + markup_sites(project, "rails_url"):
        name = site.name.rpartition("_")[0]
        around = next((one for one in verbs[site.path, name] if one.line <= site.line <= one.end_line), None)
        is_link = project.roles.get(site.path) != "test"
        for method in _methods(around or site):
            if around or is_link:  # In a test, a URL alone is what it expects to see.
                yield Request(site.owner, site.path, site.line, method, name=name, is_link=is_link)


def _methods(site: Site) -> list[str]:
    turbo = re.search(r"turbo[-_]method\W+(\w+)", site.code)
    written = site.part("method") or (turbo[1] if turbo else site.operation)
    return ["POST", "PATCH"] if written == "form" else [http_method(written)]


def reaching(found: list[Request], routes: list[Route], project: Project) -> list[Request]:
    """A name stands for a URL, whose other methods may have other names. An action stands for its routes."""
    if not (own := [route for route in routes if route.framework == "rails"]):
        return found
    actions: dict[str, list[Route]] = defaultdict(list)
    for route in own:
        path, _, key = route.handler.partition("::")
        actions[f"{_ACTION}{path.rpartition('controllers/')[2].removesuffix('.rb')}.{key.rpartition('.')[2]}"] += [
            route
        ]
    matcher = Matcher(own)

    def without_format(request: Request) -> Request:
        """Each route also answers with an ending such as `.json`."""
        url = _FORMAT.sub("", request.url) if request.path.endswith((".rb", ".erb")) else request.url
        is_exact = url == request.url or any(
            _FORMAT.search(route.url) for route, _ in matcher.match(request.method, request.url, "", request.path)
        )
        return request if is_exact else request._replace(url=url)

    return by_url(list(map(without_format, found)), own, actions)
