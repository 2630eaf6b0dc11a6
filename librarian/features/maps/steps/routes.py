"""Steps that find routes, their clients, entry points, and the other links that frameworks make."""

from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.frameworks.wiring.clients import find_clients
from librarian.frameworks.wiring.entries import find_entry_points
from librarian.frameworks.wiring.links import find_links
from librarian.frameworks.wiring.project import READS, Project
from librarian.frameworks.wiring.routes import Route, find_routes
from librarian.model.staleness import Domain


@step(Stage.INFER, Domain.RELATIONSHIPS, reads=(*READS, "declared_sites"))
def route_search(context: Context) -> None:
    """The rows of `routes`, and one for each place where the search for them stopped early."""
    routes, problems = find_routes(Project(context))
    stops = ((*{**dict.fromkeys(Route._fields), "path": path}.values(), why) for path, why in problems)
    context.db.replace("route_search", [*((*route, None) for route in routes), *stops])


@step(Stage.INFER, Domain.RELATIONSHIPS, reads=(*READS, "routes"))
def route_clients(context: Context) -> None:
    """Each HTTP request made in code, in any language, with the route that serves it."""
    rows = (
        (*request[:3], *route[:3], route.handler.partition("::")[0], matched, request.is_link)
        for request, route, matched in find_clients(_routes(context), Project(context))
    )
    context.db.replace("route_clients", list(dict.fromkeys(rows)))


@step(Stage.INFER, Domain.SEMANTICS, reads=(*READS, "routes"))
def entry_points(context: Context) -> None:
    """Where execution starts: routes, commands, programs, workers, scheduled tasks and threads."""
    context.db.replace("entry_points", list(find_entry_points(_routes(context), Project(context))))


@step(Stage.INFER, Domain.RELATIONSHIPS, reads=READS)
def framework_links(context: Context) -> None:
    """What code makes a framework run, by name or by convention: templates, tasks, receivers of signals and hooks."""
    context.db.replace("framework_links", [(*link[:-1], link.rule.value) for link in find_links(Project(context))])


def _routes(context: Context) -> list[Route]:
    rows = context.db.rows("SELECT * FROM routes ORDER BY method, url, handler, path, line")
    return [Route(**row)._replace(mounts=[(one["path"], one["line"]) for one in row["mounts"]]) for row in rows]
