"""The graph that links code to tests, and its traversal."""

import heapq
import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from posixpath import basename, dirname, join
from typing import NamedTuple

from librarian.features.test_selection.code import Code, Part, above
from librarian.features.test_selection.set_up import set_up_needs
from librarian.features.test_selection.suites import Case
from librarian.model.entity import ID_SEPARATOR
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
# A read has a fixed cost. With so few entities, after so many reads, or past half of the files, all the rest is read.
_FEW_PARTS, _MOST_READS = 5_000, 20
_TEST_AFFIX = re.compile(r"^test[_-]?|[._-]?(?:test|spec|unittest)s?$", re.I)


Edge = tuple[str, str, str, int | None]  # A target, and the fields of a `Tie`. Most never become one.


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
    """Calls and other uses are most of it, so they are read by folder, as a walk comes to them."""

    def __init__(self, code: Code, cases: list[Case]) -> None:
        self._code, self._tests, self._reads = code, {case.entity for case in cases}, 0
        self._users: dict[str, list[Edge]] = {}
        self._stored: dict[str, list[Edge]] = defaultdict(list)
        self._store("selection_ties", fewest_commits=_FEWEST_COMMITS, least_share=_LEAST_SHARE)
        self._implied: dict[str, list[Edge]] = defaultdict(list)
        for needed, source, verb in (*_packages(code, cases), *set_up_needs(code, cases)):
            self._implied[needed].append((needed, source, verb, None))
        self._unread: dict[str, list[str]] = defaultdict(list)
        for path in code.files:
            self._unread[path.rpartition("/")[0]].append(path)

    def users(self, node: str, next_nodes: Iterable[str] = ()) -> list[Edge]:
        """If this must read the index, it does so for `next_nodes` too."""
        if node not in self._users:
            if self._unread and self._folder(node) in self._unread:
                self._read([node, *next_nodes])
            self._users[node] = self._edges_to(node)
        return self._users[node]

    def walk(self, starts: Iterable[Step]) -> Iterator[Step]:
        """Each entity once, by its least doubtful chain and then its shortest, in that order."""
        queue = sorted((step.doubt, step.depth, step.node, number, step) for number, step in enumerate(starts))
        best = {node: (doubt, depth) for doubt, depth, node, *_ in reversed(queue)}
        done = set[str]()
        while queue:
            step = heapq.heappop(queue)[-1]
            if step.node in done:
                continue
            done.add(step.node)
            yield step
            for _, source, verb, line in self.users(step.node, (each[2] for each in queue)):
                if source in done:
                    continue
                cost = step.doubt + DOUBT.get(verb, 0), step.depth + 1
                if source not in best or cost < best[source]:
                    best[source] = cost
                    heapq.heappush(queue, (*cost, source, 0, Step(source, *cost, Tie(source, verb, line), step)))

    def reached(self, starts: list[Step]) -> set[str]:
        """What `walk` gives below `WIDENING`, but without its chains, which are most of its cost."""
        levels = [[step.node for step in starts if step.doubt == doubt] for doubt in range(WIDENING)]
        found = set[str]()
        for doubt, nodes in enumerate(levels):
            for at, node in enumerate(nodes):
                if node not in found:
                    found.add(node)
                    for _, source, verb, _ in self.users(node, islice(nodes, at, None)):
                        if source not in found and (further := doubt + DOUBT.get(verb, 0)) < WIDENING:
                            levels[further].append(source)
        return found

    def _folder(self, node: str) -> str:
        part = self._code.parts.get(node)
        path = part.path if part else node if node in self._code.files else node.partition(ID_SEPARATOR)[0]
        return path.rpartition("/")[0]

    def _read(self, nodes: list[str]) -> None:
        self._reads += 1
        folders = self._unread.keys() & map(self._folder, nodes)
        left = sum(len(paths) for folder, paths in self._unread.items() if folder not in folders)
        if len(self._code.parts) < _FEW_PARTS or self._reads == _MOST_READS or 2 * left < len(self._code.files):
            folders = set(self._unread)
        paths = [path for folder in folders for path in self._unread.pop(folder, ())]
        self._store("selection_uses", paths=json.dumps(paths), most_namesakes=_MOST_NAMESAKES)

    def _store(self, query: str, **values: object) -> None:
        for row in self._code.db.tuples(sql(f"queries/test_selection/{query}"), **values):
            self._stored[row[0]].append(row)

    def _edges_to(self, node: str) -> list[Edge]:
        """Of equal ties from one source, a walk takes the first."""
        part, edges = self._code.parts.get(node), self._stored.pop(node, [])
        edges.sort(key=lambda edge: (edge[2], edge[3] or math.inf))
        if part and part.kind == "variable":  # Such an annotation is what a framework reads to inject a dependency.
            edges = [(node, source, "uses" if verb == "uses the type" else verb, at) for _, source, verb, at in edges]
        if part and part.parent and node not in self._tests:
            edges.append((node, *_holder(self._code, part, self._code.parts[part.parent], self._tests)))
        return edges + self._implied.pop(node, [])


def _holder(code: Code, part: Part, outer: Part, tests: set[str]) -> Tie:
    if part.path in tests:  # The whole file is one test.
        return Tie(part.path, "defines", None)
    if outer.id in tests or outer.is_function or (outer.parent and code.parts[outer.parent].is_function):
        return Tie(outer.id, "defines", None)
    if outer.kind == "file":
        return Tie(outer.id, "holds", None)
    return Tie(outer.id, "has the hook" if _is_hook(code, part, outer) else "has", None)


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
