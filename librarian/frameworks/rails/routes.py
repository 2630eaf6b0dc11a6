"""Gives each route that Rails draws its action and its filters."""

import re
from collections.abc import Iterator

from librarian.frameworks.rails.application import Application
from librarian.frameworks.rails.drawing import drawn_routes
from librarian.frameworks.rails.filters import Filters
from librarian.frameworks.rails.mapper import Drawn
from librarian.frameworks.wiring.guards import Guards
from librarian.frameworks.wiring.lookup import Entity
from librarian.frameworks.wiring.methods import http_method
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.routes import Route


def routes(project: Project, guards: Guards) -> Iterator[Route]:
    if not (drawn := drawn_routes(project)):
        return
    project.lookup.load(set(project.paths("app/controllers/")))
    application = Application(project)
    filters = Filters(project, application)
    # A helper gives a URL, whichever method it is then asked with.
    names = {_url(one.url): one.name for one in reversed(drawn) if one.name}
    for one in drawn:
        site, url, layers = one.site, _url(one.url), list(one.scope.layers)
        handler = None
        if controller := controller_of(one, application):
            action = application.action(controller, one.action)
            if not (action.method or action.views or "{action}" in url or application.inherits_actions(controller)):
                continue
            handler = action.method or controller
            layers += filters.layers(controller, one.action)
        elif one.controller and not _is_a_gems(one.controller, application):
            continue
        body = site if not handler else handler if handler.kind == "method" else None
        middleware, checks, runs = guards.of(None, layers, url, body)
        for method in dict.fromkeys(map(http_method, one.methods)):
            declared = (site.path, site.line, site.end_line, "rails", not handler)
            rest = (middleware, checks, list(one.scope.places), one.name or names.get(url, ""), runs)
            yield Route(method, url, handler.id if handler else site.path, *declared, *rest)


def controller_of(route: Drawn, application: Application) -> Entity | None:
    """An engine's controllers are in its own module, if it isolates one."""
    modules = [route.scope.engine.rpartition("::")[0], ""] if route.controller else []
    found = (application.named(f"{one}/{route.controller}_controller", route.site.path) for one in modules)
    return next(filter(None, found), None)


def _is_a_gems(controller: str, application: Application) -> bool:
    """As `rails/health` is. One that is missing from a folder of the application's is a mistake."""
    folder, slash, _ = controller.partition("/")
    return bool(slash and folder not in application.controller_folders) or "${" in controller


def _url(written: str) -> str:
    """With `{name}` for each parameter, and round brackets for what is optional."""
    url = re.sub(r"/+", "/", f"/{written.replace('(.:format)', '')}").rstrip("/").replace("/.:format", ".:format")
    url = re.sub(r"/(\(+)/?", r"\1/", url)
    url = re.sub(r"\$\{[^{}]*\}|[:*]([A-Za-z_]\w*)", lambda found: f"{{{found[1]}}}" if found[1] else found[0], url)
    return url or "/"
