"""Keeps a Go test's request only if it is sent to the application's router, and not to a handler of the test's own."""

from collections import defaultdict
from functools import cache

from librarian.frameworks.net_http.program import Program
from librarian.frameworks.wiring.clients import Request
from librarian.frameworks.wiring.matching import Matcher
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.routes import Route

_MAX_HELPERS = 500  # That one test can lead to.


def _is_for_any_site(request: Request) -> bool:
    """A crawler asks for these at an address that is not known, though the application serves them too."""
    is_program = request.path.endswith(".go") and not request.path.endswith("_test.go")
    return is_program and (request.url.endswith(("/favicon.ico", "/robots.txt")) or "/.well-known/" in request.url)


def reaching(requests: list[Request], routes: list[Route], project: Project) -> list[Request]:
    requests = [one for one in requests if not _is_for_any_site(one)]
    tests = {one.path for one in requests if one.path.endswith("_test.go")}
    if not tests:
        return requests
    program, matcher, lookup = Program(project), Matcher(routes), project.lookup
    packages = defaultdict(list)
    for path in project.paths(r"_test\.go$"):
        packages[path.rpartition("/")[0]].append(path)
    lookup.load({path for test in tests for path in packages[test.rpartition("/")[0]]})
    local = set(project.db.column("SELECT DISTINCT path FROM imports WHERE module = 'net/http/httptest'"))

    @cache
    def fixtures(package: str) -> list[str]:
        """These run before a test without its calling them."""
        members = [one for path in packages[package] for one in lookup.members(path)]
        members += [one for each in members if each.kind == "struct" for one in lookup.members(each.id)]
        return [
            one.id
            for one in members
            if one.name.startswith(("TestMain", "init", "Setup", "Before")) or one.kind == "variable"
        ]

    @cache
    def served(test: str) -> tuple[set[str], bool]:
        """The files whose routes a test sets up, and whether it answers its own requests."""
        found = dict.fromkeys([test, *fixtures(test.partition("::")[0].rpartition("/")[0])])
        pending = list(found)
        for id in pending:
            for target in (use.target for use in lookup.uses_by(id) if len(found) < _MAX_HELPERS):
                is_helper = project.roles.get(target.partition("::")[0]) == "test"
                if target not in found and (is_helper or target in program.setup):
                    found[target] = None
                    pending += [target, *program.overrides.get(target, ())]
        paths = {id.partition("::")[0] for id in pending}
        return paths, not paths.isdisjoint(local)

    def reaches(request: Request) -> bool:
        paths, is_local = served(request.owner)
        found = matcher.match(request.method, request.url, request.name, request.path)
        is_sent = not is_local and request.url.startswith(("http", "${"))  # To a server that runs apart.
        return is_sent or any(route.path in paths for route, _ in found)

    return [one for one in requests if one.path not in tests or reaches(one)]
