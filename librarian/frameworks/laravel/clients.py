"""Finds what asks for a Laravel route: `route()` and `url()` in code and views, and the requests of tests."""

import re
from collections.abc import Iterator

from librarian.frameworks.wiring.clients import Request
from librarian.frameworks.wiring.matching import Matcher
from librarian.frameworks.wiring.methods import ANY, http_method
from librarian.frameworks.wiring.naming import by_url
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.routes import Route

_LINK = "LINK"  # Stands for the method of a URL that is only written out, until the routes are known.


def requests(project: Project) -> Iterator[Request]:
    tests = [one for one in project.sites("laravel_request", True) if project.roles.get(one.path) == "test"]
    computed = {site.path for site in tests if "${" in site.name}
    project.lookup.load(computed)
    project.strings.load(computed)
    for site in tests:
        for one in project.strings.follow(site, "name", "methods"):
            for url in one.parts["name"]:
                named = re.match(r"""\$\{route\(\s*['"]([^'"]+)['"]""", url)
                for method in map(_method, one.parts["methods"] or [site.operation]):
                    yield Request(one.owner, one.path, one.line, method, *(("", named[1]) if named else (url, "")))
    for site in project.sites("laravel_url"):
        for name in project.strings.of(site) if site.operation == "route" else [site.name]:
            given = (ANY, "", name) if site.operation == "route" else (_LINK, "/" + name.lstrip("/"), "")
            yield Request(site.owner, site.path, site.line, *given, is_link=True)


def _method(written: str) -> str:
    return "GET" if written == "visit" else http_method(written)


def reaching(found: list[Request], routes: list[Route], project: Project) -> list[Request]:
    """A URL that is written out is for the route that a link to it would reach, or else for a form's."""
    own = [route for route in routes if route.framework == "laravel"]
    matcher, kept = Matcher(own), []
    for request in found:
        if request.method == _LINK:
            matches = ((one, matcher.match(one, request.url, "", request.path)) for one in ("GET", "POST", ANY))
            kept += [request._replace(method=one) for one, routes in matches if routes and routes[0][1] == "path"][:1]
        else:
            kept.append(request)
    return by_url(kept, own, {}) if own else kept
