"""The requests that Feign's interfaces declare."""

from collections.abc import Iterator

from librarian.frameworks.spring.routes import Controllers
from librarian.frameworks.wiring.clients import Request
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.routes import joined


def requests(project: Project) -> Iterator[Request]:
    clients = [site for site in project.sites("mapping") if site.category == "spring" and site.operation == "client"]
    if clients:
        controllers = Controllers(project)
        for client in clients:
            for one in controllers.mapped(client.owner):
                url = joined([controllers.paths(client)[0], *one.pieces])
                yield Request(one.site.owner, one.site.path, one.site.line, one.method, url)
