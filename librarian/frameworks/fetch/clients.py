"""Finds the requests that JavaScript makes, by running each function that sends one and then each user of a wrapper."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from librarian.frameworks.fetch.sending import METHODS, Sent, described_by, is_named_as_client, sent_by
from librarian.frameworks.javascript.program import Program
from librarian.frameworks.javascript.values import Call, Closure, Place, Thing, Value, is_record
from librarian.frameworks.wiring.clients import Request
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.routes import Route
from librarian.languages.facts import FUNCTION_KINDS

_MAX_ROUNDS = 8  # Each goes out by one wrapper.
_STEPS_TO_SEND = 5000  # For a call into a file that sends requests.
_STEPS_TO_BUILD = 300  # For any other call, which matters only if it builds a URL.


class _Requests(Program):
    def __init__(self, project: Project) -> None:
        super().__init__(project, self._send)
        self.sent: list[tuple[tuple[Place, ...], Sent]] = []  # Each with the calls that led to it.

    def allowance(self, closure: Closure) -> int:
        return _STEPS_TO_SEND if closure.scope.path in self.relevant else _STEPS_TO_BUILD

    def member(self, holder: Value, name: str, depth: int = 0) -> Value:
        """An instance's flag changes over time, so the request under `if (this.loggedIn)` is sent at some point."""
        found = super().member(holder, name, depth)
        return Thing(name) if isinstance(found, bool) and isinstance(holder, Thing) and holder.of else found

    def _send(self, callee: Thing, call: Call) -> Value:
        if callee.origin.startswith("swr") and call.name.startswith("useSWR"):
            key = call.argument(0)
            key = self.call(key, call._replace(arguments=[])) if isinstance(key, Closure) else key
            fetcher = call.argument(1) if isinstance(call.argument(1), Closure) else Thing("fetch", "fetch")
            self.call(fetcher, call._replace(arguments=[key], written=[""]))
        elif not call.receiver and isinstance(first := call.argument(0), Thing) and first.origin == "axios.create()":
            return first  # A plugin, as in `rateLimit(instance)`.
        else:
            self._keep(sent_by(self, callee, call), call)
        return None

    def call(self, callee: Value, call: Call) -> Value:
        start, found = len(self.sent), super().call(callee, call)
        # Where a client's own code lost the path, the call of it still says what is asked.
        if (
            isinstance(callee, Thing)
            and call.arguments
            and (is_record(call.arguments[-1]) or call.name.upper() in METHODS)
        ):
            said = list(described_by(self, callee, call))
            if not said and isinstance(callee, Closure) and is_named_as_client(call):
                said = [one for one in sent_by(self, Thing(), call) if one.url[:1] == "/"]
            urls = [one.url for _, one in self.sent[start:]]
            self._keep((one for one in said if not any(one.url.lstrip("/") in url for url in urls)), call)
        return found

    def _keep(self, found: Iterator[Sent], call: Call) -> None:
        self.sent += [((*self.frame.stack, call.place), one) for one in found]


def requests(project: Project) -> Iterator[Request]:
    sites = project.sites("client http_client", with_tests=True)
    pending = {site[:2] for site in sites if site.category == "javascript" or site.kind == "http_client"}
    if not pending:
        return
    program, done, apart = _Requests(project), set[tuple[str, int]](), _with_own_routes(project)
    # Whatever holds an instance, or makes one, is a wrapper too.
    wrappers, followed = {site.owner for site in sites if site.kind == "http_client"}, set[str]()
    for _ in range(_MAX_ROUNDS):
        start, done = len(program.sent), done | pending
        _explore(program, {place for place in pending if place[0] not in apart}, project)
        for stack, sent in program.sent[start:]:
            pending |= {place[:2] for place in stack[1:]}  # To learn what each wrapper asks with no caller.
            entity = program.sources.at(*stack[0][:2]) if sent.is_open else None
            while entity and entity.kind != "file":
                wrappers.add(entity.id)
                entity = project.lookup.entity(entity.parent or "")
        fresh, followed = wrappers - followed, followed | wrappers
        pending = (pending | program.sources.uses(fresh)) - done
        project.lookup.load({path for path, _ in pending})
        # As in `export const api = createApi()`.
        held = (program.sources.at(*one) for one in pending)
        wrappers |= {one.id for one in held if one and one.kind in ("variable", "constant")}
    for stack, sent in dict.fromkeys(program.sent):
        inner = tuple(place[:2] for place in stack[1:])
        yield Request(program.sources.owner(stack[0]), *stack[0][:2], sent.method, sent.url, "", inner, sent.is_open)


def _explore(program: _Requests, places: set[tuple[str, int]], project: Project) -> None:
    lines = defaultdict(list)
    for path, line in sorted(places):
        lines[path].append(line)
    program.relevant |= lines.keys()
    program.sources.load(lines)
    project.lookup.load(set(lines))
    for path, some in lines.items():
        owners = (program.sources.at(path, line) for line in some)
        # A client that is kept in a variable or a field can be used anywhere in the file.
        is_kept = any(not one or one.kind not in FUNCTION_KINDS or one.name == "constructor" for one in owners)
        program.explore_file(path, partial(_is_around, None if is_kept else some), all_inner=True)


def _is_around(lines: list[int] | None, closure: Closure) -> bool:
    return lines is None or any(closure.place.line <= one <= closure.place.end_line for one in lines)


def reaching(requests: list[Request], routes: list[Route], project: Project) -> list[Request]:
    apart = _with_own_routes(project)
    return [one for one in requests if one.path not in apart]


def _with_own_routes(project: Project) -> set[str]:
    """A test that declares routes of its own is asking those."""
    sites = project.sites("node_route", with_tests=True)
    return {site.path for site in sites if project.roles.get(site.path) == "test"}
