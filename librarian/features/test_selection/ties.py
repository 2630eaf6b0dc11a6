"""The graph that links code to tests, and its traversal."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from posixpath import basename, dirname, join
from typing import NamedTuple

from librarian.features.test_selection.code import Code, Part, above
from librarian.features.test_selection.set_up import set_up_needs
from librarian.features.test_selection.suites import Case
from librarian.shipped import sql

# How much doubt each kind of tie adds to a chain. One not listed adds none. Only the order and the rough steps matter:
# they were set on the development faults of benchmarks/seeded_faults.py.
WIDENING = 4  # From here on a tie shows only that the code is loaded, not that it runs.
DOUBT = {
    "perhaps calls": 1,
    "perhaps uses": 1,
    "mentions the name of": 1,
    "is overridden by": 1,
    "uses the type": 1,
    "mirrors": 1,
    "builds a URL for": 1,
    "links to": WIDENING - 1,
    "starts a process that may run": 2,
    "has the hook": 2,
    "is named after": 1,
    "usually changes with": 1,
    "imports": 2,
    "shares a package with": 2,
    "has": WIDENING,
    "holds": WIDENING + 2,
    "held": WIDENING,
    "names the folder of": WIDENING,
}
_MOST_NAMESAKES = 8  # As for dispatch: an unresolved call is unlikely to mean any one of more.
_FEWEST_COMMITS, _LEAST_SHARE = 3, 0.2  # Chosen: fewer shared commits are often chance.
_TEST_AFFIX = re.compile(r"^test[_-]?|[._-]?(?:test|spec|unittest)s?$", re.I)


class Tie(NamedTuple):
    source: str
    verb: str
    line: int | None


class Step(NamedTuple):
    """An entity that the walk has reached, with the way back to the change."""

    node: str
    doubt: int = 0
    depth: int = 0
    tie: Tie | None = None
    before: "Step | None" = None

    def then(self, tie: Tie) -> "Step":
        return Step(tie.source, self.doubt + DOUBT.get(tie.verb, 0), self.depth + 1, tie, self)

    def chain(self) -> list["Step"]:
        steps = [self]
        while steps[-1].before:
            steps.append(steps[-1].before)
        return steps


class Graph:
    def __init__(self, code: Code, cases: list[Case]) -> None:
        self.users: dict[str, list[Tie]] = defaultdict(list)
        rows = code.db.tuples(
            sql("queries/test_selection/selection_ties"),
            most_namesakes=_MOST_NAMESAKES,
            fewest_commits=_FEWEST_COMMITS,
            least_share=_LEAST_SHARE,
        )
        for target, source, verb, line in rows:
            # Such an annotation is what a framework reads to inject a dependency.
            is_alias = verb == "uses the type" and target in code.parts and code.parts[target].kind == "variable"
            self.users[target].append(Tie(source, "uses" if is_alias else verb, line))
        for needed, source, verb in (*_containment(code, cases), *_packages(code, cases), *set_up_needs(code, cases)):
            self.users[needed].append(Tie(source, verb, None))

    def walk(self, starts: Iterable[Step]) -> Iterator[Step]:
        """Each entity once, by its least doubtful chain and then its shortest, in that order."""
        queue = [(step.doubt, step.depth, step.node, number, step) for number, step in enumerate(starts)]
        heapq.heapify(queue)
        done, number = set[str](), len(queue)
        while queue:
            step = heapq.heappop(queue)[-1]
            if step.node in done:
                continue
            done.add(step.node)
            yield step
            for tie in self.users.get(step.node, ()):
                if tie.source not in done:
                    further, number = step.then(tie), number + 1
                    heapq.heappush(queue, (further.doubt, further.depth, further.node, number, further))


def _containment(code: Code, cases: list[Case]) -> Iterator[tuple[str, str, str]]:
    tests = {case.entity for case in cases}
    for part in code.parts.values():
        if not part.parent or part.id in tests:
            continue
        outer = code.parts[part.parent]
        if part.path in tests:  # The whole file is one test.
            yield part.id, part.path, "defines"
        elif outer.id in tests or outer.is_function or (outer.parent and code.parts[outer.parent].is_function):
            yield part.id, outer.id, "defines"
        elif outer.kind == "file":
            yield part.id, outer.id, "holds"
        else:
            yield part.id, outer.id, "has the hook" if _is_hook(code, part, outer) else "has"


def _is_hook(code: Code, part: Part, outer: Part) -> bool:
    """Whether the language or a library may use it, wherever its class is used."""
    is_special = part.name.endswith("__") or part.kind == "constructor"
    return is_special or not part.is_function or any(base not in code.parts for base in code.lineage(outer.id))


def _packages(code: Code, cases: list[Case]) -> Iterator[tuple[str, str, str]]:
    by_stem, by_package = defaultdict(list), defaultdict(list)
    for path in dict.fromkeys(case.path for case in cases):
        by_stem[code.files[path].language, _topic(path)].append(path)
        if path.endswith(".go"):
            by_package[dirname(path)].append(path)
    sources = defaultdict(list)
    for path, file in code.files.items():
        if file.is_code and file.role != "test":
            sources[file.language, _topic(path)].append(path)
        if path.endswith(".go"):
            yield from ((path, test, "shares a package with") for test in by_package.get(dirname(path), ()))
        if path.endswith(".py"):
            packages = (join(folder, "__init__.py") for folder in above(path))
            if package := next((each for each in packages if each != path and each in code.parts), None):
                yield package, path, "imports"
    for key, tests in by_stem.items():
        yield from ((path, test, "is named after") for test in tests for path in _closest(test, sources.get(key, [])))


def _closest(test: str, namesakes: list[str]) -> list[str]:
    """Of many files named `route.ts`, `route.test.ts` is named after the one that shares most of its folders."""
    folders = set(test.split("/")[:-1])
    shared = {path: (dirname(path) == dirname(test), len(folders & set(path.split("/")[:-1]))) for path in namesakes}
    most = max(shared.values(), default=None)
    return [path for path in namesakes if shared[path] == most]


def _topic(path: str) -> str:
    name = _TEST_AFFIX.sub("", stem(path)).lower()
    return basename(dirname(path)).lower() if name in ("", "index", "__init__", "mod") else name


def stem(path: str) -> str:
    return basename(path).rpartition(".")[0] or basename(path)
