"""Finds the requests that JavaScript makes, by running each function that sends one and then each user of a wrapper."""

from collections import defaultdict
from collections.abc import Iterator

from librarian.frameworks.fetch.exploring import Explorer, Found, Lines, SharedStateError
from librarian.frameworks.javascript.sources import Sources
from librarian.frameworks.wiring.clients import Request
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.routes import Route
from librarian.languages.facts import FUNCTION_KINDS

_MAX_ROUNDS = 8  # Each goes out by one wrapper.


def requests(project: Project) -> list[Request]:
    sources = Sources(project)
    try:
        return list(_requests(project, sources, Explorer(project, sources, is_shared=False)))
    except SharedStateError:
        return list(_requests(project, sources, Explorer(project, sources, is_shared=True)))


def _requests(project: Project, sources: Sources, explorer: Explorer) -> Iterator[Request]:
    sites = project.sites("client http_client", with_tests=True)
    pending = {site[:2] for site in sites if site.category == "javascript" or site.kind == "http_client"}
    if not pending:
        return
    found, done, apart = dict[Found, None](), set[tuple[str, int]](), _with_own_routes(project)
    # Whatever holds an instance, or makes one, is a wrapper too.
    wrappers, followed = {site.owner for site in sites if site.kind == "http_client"}, set[str]()
    project.lookup.load({path for path, _ in pending})
    for turn in range(_MAX_ROUNDS):
        done |= pending
        for stack, sent in explorer.explore(_to_run(sources, {one for one in pending if one[0] not in apart}), turn):
            found[stack, sent] = None
            pending.update(stack[1:])  # To learn what each wrapper asks with no caller.
            entity = sources.at(*stack[0]) if sent.is_open else None
            while entity and entity.kind != "file":
                wrappers.add(entity.id)
                entity = project.lookup.entity(entity.parent or "")
        fresh, followed = wrappers - followed, followed | wrappers
        pending = (pending | sources.uses(fresh)) - done
        project.lookup.load({path for path, _ in pending})
        # As in `export const api = createApi()`.
        held = (sources.at(*one) for one in pending)
        wrappers |= {one.id for one in held if one and one.kind in ("variable", "constant")}
    for (first, *inner), sent in found:
        owner = entity.id if (entity := sources.at(*first)) else first[0]
        yield Request(owner, *first, sent.method, sent.url, "", tuple(inner), sent.is_open)


def _to_run(sources: Sources, places: set[tuple[str, int]]) -> dict[str, Lines]:
    lines = defaultdict(list)
    for path, line in sorted(places):
        lines[path].append(line)
    found: dict[str, Lines] = {}
    for path, some in lines.items():
        owners = (sources.at(path, line) for line in some)
        # A client that is kept in a variable or a field can be used anywhere in the file.
        is_kept = any(not one or one.kind not in FUNCTION_KINDS or one.name == "constructor" for one in owners)
        found[path] = None if is_kept else some
    return found


def reaching(requests: list[Request], routes: list[Route], project: Project) -> list[Request]:
    apart = _with_own_routes(project)
    return [one for one in requests if one.path not in apart]


def _with_own_routes(project: Project) -> set[str]:
    """A test that declares routes of its own is asking those."""
    sites = project.sites("node_route", with_tests=True)
    return {site.path for site in sites if project.roles.get(site.path) == "test"}
