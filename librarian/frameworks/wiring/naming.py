"""Decides which route a request by name is for, where a name stands for a URL and not for one method of it."""

from collections import defaultdict
from collections.abc import Mapping

from librarian.frameworks.wiring.clients import Request
from librarian.frameworks.wiring.methods import ANY
from librarian.frameworks.wiring.routes import Route


def by_url(requests: list[Request], routes: list[Route], aliases: Mapping[str, list[Route]]) -> list[Request]:
    """With no known method, a request is for the GET of that name if there is one, as a link is."""
    named, at = defaultdict(list, aliases), defaultdict(list)
    for route in routes:
        at[route.url].append(route)
        if route.name:
            named[route.name].append(route)
    found = []
    for request in requests:
        if not (own := named.get(request.name)):
            found.append(request)
            continue
        wanted = "GET" if request.method == ANY else request.method
        fitting = [one for one in own if one.method in (wanted, ANY)]
        if not fitting and request.name not in aliases and request.method != ANY:
            fitting = [one for one in at[own[0].url] if one.method in (wanted, ANY)][:1]
        # A controller's test may use any method.
        for route in fitting or (own if request.method == ANY or request.name in aliases else []):
            url = "" if route.name else route.url
            found.append(request._replace(method=route.method, name=route.name, url=url))
    return found
