"""Ranks the tests that are most likely to catch a change to one entity."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from librarian.features.test_selection.code import Code, is_under
from librarian.features.test_selection.suites import Case
from librarian.features.test_selection.ties import WIDENING, Graph, Step, Tie
from librarian.model.evidence import Evidence

# A test's cost is its chain's doubt, plus HOP for each tie, less LIKENESS times its likeness to the changed code.
# Those within SLACK of the cheapest are selected. Set on the development faults of benchmarks/seeded_faults.py.
HOP = 0.15
LIKENESS = 4.0
SLACK = 1.5
FEWEST = 15  # Tests of the best one's suite, if there are that many without widening. With no floor, misses doubled.
FEWEST_UNSURE = 40  # Where no sure chain leads to any. The failing test ranked as low as 33rd there.
MOST_STEPS = 300_000  # Of the walks for single entities, in all. It bounds the time for a large change.
OPAQUE = "tests the project from outside"
_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]{2,}")
_NAME = re.compile(r"[A-Za-z_]\w{2,}")
_GUESSES = ("has", "holds", "held", "names the folder of")
_SCRIPTS = ("javascript", "typescript", "tsx")
_MOST_NAMING = 30  # Tests. A name that more of them hold is an ordinary word.
_MOST_SHARING = 500  # Tests. A term that more of them hold adds almost no likeness, and most of the time.


@dataclass(frozen=True)
class Choice:
    case: Case
    cost: float
    of: str  # The changed entity or file.
    step: Step | None = None
    reason: str = ""  # Where no chain gives it.
    evidence: Evidence | None = None
    is_widened: bool = False


class Chooser:
    def __init__(self, code: Code, cases: list[Case]) -> None:
        self.code, self.cases, self.steps = code, cases, 0
        self.at: dict[str, list[Case]] = defaultdict(list)
        for case in cases:
            self.at[case.node].append(case)
        self._opaque = [case for case in cases if case.suite.is_opaque]

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.code, self.cases)

    def choose(self, start: Step, of: str, is_measured: bool = False) -> list[Choice]:
        """With `is_measured`, coverage has named the tests that run it, so only sure chains add to them."""
        likeness, found, cheapest, paths = self._likeness(start.node), [], math.inf, set()
        # Chains below this doubt always select. Likeness says nothing of data or removed code, so there more do.
        sure = WIDENING if start.before else 1
        for step in self.graph.walk([start, *self._naming(start)]):
            if step.doubt >= sure and (is_measured or step.doubt > max(cheapest + SLACK + LIKENESS, WIDENING - 1)):
                break
            if step.doubt >= WIDENING and start.node in self.at:
                break
            self.steps += 1
            if step.doubt < WIDENING or not step.before:
                paths.add(step.node.partition("::")[0])
            for case in self.at.get(step.node, ()):
                cost = step.doubt + HOP * step.depth - LIKENESS * likeness.get(case.node, 0)
                cost = cost if step.before else -LIKENESS - 1
                found.append(Choice(case, cost, of, step, is_widened=_is_widened(step)))
                cheapest = min(cheapest, cost)
        found.sort(key=lambda choice: choice.cost)
        reach = cheapest + SLACK
        if start.node not in self.at:
            fewest = FEWEST if any(choice.step and not choice.step.doubt for choice in found) else FEWEST_UNSURE
            likely = [each.cost for each in found if not each.is_widened and each.case.suite == found[0].case.suite]
            reach = max([reach, *likely[:fewest]])
        kept = [choice for choice in found if choice.cost <= reach or (choice.step and choice.step.doubt < sure)]
        return [*kept, *self._opaque_tests(paths, of, likeness)]

    def choose_all(self, starts: list[Step]) -> Iterator[Choice]:
        """Every test that any chain leads to. One walk serves any number of entities."""
        for step in self.graph.walk(starts):
            for case in self.at.get(step.node, ()):
                cost = step.doubt + HOP * step.depth
                yield Choice(case, cost, step.chain()[-1].node, step, is_widened=_is_widened(step))
        for start in {start.node.partition("::")[0]: start for start in starts}.values():
            yield from self._opaque_tests({start.node.partition("::")[0]}, start.node, {})

    def reachable(self, starts: list[Step]) -> set[Case]:
        """The tests that may run these entities, however unsure the chain."""
        return {case for node in self.graph.reached(starts) for case in self.at.get(node, ())}

    def _opaque_tests(self, paths: set[str], of: str, likeness: dict[str, float]) -> Iterator[Choice]:
        served = [path for path in paths if path in self.code.files and self.code.files[path].role != "test"]
        for case in self._opaque:
            if any(is_under(path, case.suite.folder) for path in served):
                cost = WIDENING - LIKENESS * likeness.get(case.node, 0)
                yield Choice(case, cost, of, reason=OPAQUE, is_widened=True)

    def _naming(self, start: Step) -> list[Step]:
        """Finds uses that the graph lacks: a property of an unknown object, or a name that is patched or looked up."""
        part = self.code.parts.get(start.node)
        if not (part and part.parent) or part.id in self.at or self.code.parts[part.parent].is_function:
            return []
        holders = self._terms[0].get(part.name, [])
        if len(holders) > _MOST_NAMING:
            return []
        is_script = self.code.files[part.path].language in _SCRIPTS
        if is_script and part.parent == part.path and self._definers[part.name] > 1:
            # Of many functions named `GET`, a test means the one in a file that it imports.
            importers = {source for _, source, verb, _ in self.graph.users(part.path) if verb == "imports"}
            holders = [node for node in holders if self.at[node][0].path in importers]
        return [start.then(Tie(node, "mentions the name of", None)) for node in holders]

    @cached_property
    def _definers(self) -> Counter[str]:
        """How many times each name is defined at the top of a JavaScript or TypeScript file."""
        scripts = (path for path, file in self.code.files.items() if file.language in _SCRIPTS)
        return Counter(part.name for path in scripts for part in self.code.members.get(path, ()))

    @cached_property
    def _terms(self) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        """The tests that hold each name in their text, and those that hold each word in their id."""
        names, words = defaultdict(list), defaultdict(list)
        for node, (case, *_) in self.at.items():
            part = self.code.parts.get(case.entity)
            for name in set(_NAME.findall(self.code.source(part) if part else "")):
                names[name].append(node)
            for word in _words(node):
                words[word].append(node)
        return names, words

    def _likeness(self, node: str) -> dict[str, float]:
        """From 0 to 1 for each test: the rare names that it shares with the entity's text, and words with its id."""
        part = self.code.parts.get(node)
        text = self.code.source(part) if part and part.kind != "file" else ""
        likeness: dict[str, float] = defaultdict(float)
        for holders, terms in zip(self._terms, (set(_NAME.findall(text)), _words(node)), strict=True):
            shared: dict[str, float] = defaultdict(float)
            for term in sorted(term for term in terms if 0 < len(holders.get(term, ())) <= _MOST_SHARING):
                rarity = math.log((1 + len(self.at)) / len(holders[term])) ** 2
                for holder in holders[term]:
                    shared[holder] += rarity
            most = max([*shared.values(), math.log(1 + len(self.at)) ** 2])
            for holder, amount in shared.items():
                likeness[holder] += amount / most / 2
        return likeness


def _words(node: str) -> set[str]:
    return {word.lower().removesuffix("s") for word in _WORD.findall(node)}


def _is_widened(step: Step) -> bool:
    return bool(step.doubt) and any(each.tie and each.tie.verb in _GUESSES for each in step.chain())
