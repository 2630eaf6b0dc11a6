"""Gives each route that Laravel declares its handler and its middleware."""

import re
from collections.abc import Iterator

from librarian.frameworks.laravel.application import Application
from librarian.frameworks.laravel.declared import Declared
from librarian.frameworks.laravel.router import Router
from librarian.frameworks.wiring import scripts as s
from librarian.frameworks.wiring.guards import Guards
from librarian.frameworks.wiring.lookup import Entity
from librarian.frameworks.wiring.methods import http_method
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.routes import Route
from librarian.languages.semantics import words

# Laravel's own bases and traits for a controller, which add no action.
_PLAIN_BASES = words(
    "Controller BaseController AuthorizesRequests DispatchesJobs ValidatesRequests HasMiddleware AuthorizesResources"
)


def routes(project: Project, guards: Guards) -> Iterator[Route]:
    application = Application(project)
    router = Router(application)
    found: dict[tuple[str, str, str, str], Route] = {}
    for one in router.routes() if application.paths else ():
        site, group, url = one.site, one.group, _url(f"{one.group.prefix}/{one.path}")
        names, action = _action(one)
        controller = next(filter(None, (application.named(name, site.path) for name in names)), None)
        handler = _handler(controller, action, application) if controller else None
        if not handler and (controller or (names and application.is_own(names[0]) and "${" not in names[0])):
            continue
        given = [*group.layers, *(router.middleware.of_controller(controller, action) if controller else ())]
        body = site if not handler else handler if handler.kind == "method" else None
        middleware, checks, runs = guards.of(None, router.middleware.layers(given, group.without, site), url, body)
        declared = (site.path, site.line, site.end_line, "laravel", not handler)
        rest = (middleware, checks, list(group.places), group.name if one.is_named else "", runs)
        root = re.split(r"(?:^|/)(?:app|bootstrap|routes)/", group.places[0][0] if group.places else site.path)[0]
        for method in map(http_method, one.methods):
            if method != "HEAD" or len(one.methods) == 1:
                # A later route for the same request replaces an earlier one.
                route = Route(method, url, handler.id if handler else site.path, *declared, *rest)
                found[root, group.domain, method, url] = route
    project.unfinished |= router.unfinished
    yield from found.values()


def _action(route: Declared) -> tuple[list[str], str]:
    """The names that its controller can have, and its method's. None for a closure, a view or a redirect."""
    action, group = route.action, route.group
    if isinstance(action, list) and len(listed := s.texts(action)) == len(action) > 0:
        return listed[:1], [*listed, "__invoke"][1]
    if not isinstance(action, str):
        return [], ""
    name, _, method = action.partition("@")
    if group.controller and not method and not isinstance(action, s.Symbol) and "\\" not in name:
        name, method = group.controller, name
    is_relative = not name.startswith("\\") and not isinstance(action, s.Symbol)
    # Before Laravel 8, a namespace was there without being written.
    spaces = [group.namespace, "", "App\\Http\\Controllers"] if is_relative else [""]
    return [f"{space}\\{name}".lstrip("\\") for space in spaces], method or "__invoke"


def _handler(controller: Entity, action: str, application: Application) -> Entity | None:
    """The class itself, if the action can come from a package's class or trait."""
    methods, lookup = application.methods(controller.id), application.lookup
    own = {id.rpartition("::")[2] for id in lookup.lineage(controller.id)}
    is_open = "${" in action or bool(set(lookup.base_names(controller.id)) - own - _PLAIN_BASES)
    return methods.get(action.lower()) or (controller if is_open else methods.get("__call"))


def _url(written: str) -> str:
    """Without the column in `{post:slug}`."""
    url = re.sub(r"(?<!\$)\{(\w+):[^{}?]*(\??)\}", r"{\1\2}", written)
    return "/" + "/".join(filter(None, url.split("/")))
