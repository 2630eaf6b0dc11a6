"""Finds the requests that JavaScript makes, by running each function that sends one and then each user of a wrapper."""

from collections.abc import Iterator

from librarian.frameworks.fetch.sending import Sent, described_by, is_named_as_client, sent_by
from librarian.frameworks.javascript.program import Program
from librarian.frameworks.javascript.values import Call, Closure, Place, Thing, Value, items
from librarian.frameworks.wiring.clients import Request
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.routes import Route
from librarian.frameworks.wiring.strings import MAX_WRAPPERS


class _Requests(Program):
    def __init__(self, project: Project) -> None:
        super().__init__(project, self._send)
        self.sent: dict[tuple[tuple[Place, ...], Sent], None] = {}  # Each with the calls that led to it.
        self._count = 0

    def _send(self, callee: Thing, call: Call) -> Value:
        if callee.origin.startswith("swr") and call.name.startswith("useSWR"):
            key = call.argument(0)
            key = self.call(key, call._replace(arguments=[])) if isinstance(key, Closure) else key
            fetcher = call.argument(1) if isinstance(call.argument(1), Closure) else Thing("fetch", "fetch")
            self.call(fetcher, call._replace(arguments=[key], written=[""]))
        else:
            self._keep(sent_by(self, callee, call), call)
        return None

    def call(self, callee: Value, call: Call) -> Value:
        count = self._count
        found = super().call(callee, call)
        if count == self._count and isinstance(callee, Thing):
            self._keep(described_by(self, callee, call), call)
        if count == self._count and isinstance(callee, Closure) and is_named_as_client(call):
            is_path = any(isinstance(one, str) and one[:1] == "/" for one in items(call.argument(0)))
            self._keep(sent_by(self, Thing(), call) if is_path else iter(()), call)
        return found

    def _keep(self, found: Iterator[Sent], call: Call) -> None:
        for one in found:
            self.sent[(*self.frame.stack, call.place), one] = None
            self._count += 1


def requests(project: Project) -> Iterator[Request]:
    sites = project.sites("client http_client", with_tests=True)
    pending = {site.path for site in sites if site.category == "javascript" or site.kind == "http_client"}
    if not pending:
        return
    program, done = _Requests(project), set[str]()
    sources, lookup = program.sources, project.lookup
    # Whatever holds an instance, or makes one, is a wrapper too.
    wrappers, followed = {site.owner for site in sites if site.kind == "http_client"}, set[str]()
    pending |= sources.importers({site.path for site in sites if site.kind == "http_client"})
    for _ in range(MAX_WRAPPERS):
        sources.load(pending)
        lookup.load(pending)
        for path in sorted(pending):
            program.explore_file(path, lambda _: True)
        done |= pending
        files = {place.path for stack, _ in program.sent for place in stack}
        for stack in (stack for stack, sent in program.sent if sent.is_open):
            entity = sources.at(*stack[0][:2])
            while entity:
                wrappers.add(entity.id)
                entity = lookup.entity(entity.parent) if entity.parent and entity.parent != entity.path else None
        fresh, followed = wrappers - followed, followed | wrappers
        users = sources.users(fresh) | sources.importers({one.partition("::")[0] for one in fresh})
        pending = {one for one in (files | users) - done if one in project.roles}
    for stack, sent in program.sent:
        inner = tuple(place[:2] for place in stack[1:])
        yield Request(
            sources.owner(stack[0]), *stack[0][:2], sent.method, sent.url, through=inner, is_open=sent.is_open
        )


def reaching(requests: list[Request], routes: list[Route], project: Project) -> list[Request]:
    """A test that declares routes of its own is asking those."""
    apart = {
        site.path for site in project.sites("node_route", with_tests=True) if project.roles.get(site.path) == "test"
    }
    return [one for one in requests if one.path not in apart]
