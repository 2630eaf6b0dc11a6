"""Builds ASP.NET's routes."""

import re
from collections.abc import Iterator

from librarian.frameworks.asp_net.application import Application
from librarian.frameworks.asp_net.controllers import controller_routes
from librarian.frameworks.asp_net.minimal import MinimalRoutes
from librarian.frameworks.asp_net.pages import page_routes
from librarian.frameworks.wiring.guards import Guards
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.routes import Route, joined


def routes(project: Project, guards: Guards) -> Iterator[Route]:
    app = Application(project)
    for one in [*controller_routes(app), *MinimalRoutes(app), *page_routes(app)] if app.sites else ():
        site, url = one.site, joined([re.sub(r"\{\*\*", "{*", piece) for piece in one.pieces])
        url = url.rstrip("/") or "/"  # ASP.NET takes no notice of a closing slash.
        middleware, checks, runs = guards.of(one.handler, one.layers, url, site)
        declared = (site.path, site.line, site.end_line, "asp.net", not one.handler)
        yield Route(one.method, url, one.handler or site.owner, *declared, middleware, checks, one.mounts, "", runs)
