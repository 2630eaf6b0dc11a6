"""Maps each kind of change to starting points in the test graph, or to a broader selection if it has none."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from posixpath import basename, dirname

from librarian.features.test_selection import mentions
from librarian.features.test_selection.choosing import MOST_STEPS, Choice, Chooser
from librarian.features.test_selection.code import Code, above, is_under
from librarian.features.test_selection.file_cases import is_named_as_test
from librarian.features.test_selection.suites import Case
from librarian.features.test_selection.ties import WIDENING, Step, Tie
from librarian.model.entity import ID_SEPARATOR, short
from librarian.model.evidence import Evidence
from librarian.shipped import sql
from librarian.sources.roles import usual_role

_SCRIPT_RUNNERS = ("vitest", "jest", "node:test", "mocha", "bun", "playwright", "cypress", "angular")
# Files that decide how tests are built or run, with the runners that they bear on.
_PROJECT_FILES = [
    (re.compile(pattern), runners)
    for pattern, runners in {
        r"pyproject\.toml|setup\.(?:py|cfg)|\.?pytest\.(?:ini|toml)|tox\.ini|(?:uv|poetry|pdm)\.lock|Pipfile(?:\.lock)?"
        r"|[\w-]*(?:requirements|constraints)[\w-]*\.(?:txt|in)|\.python-version": ("pytest", "unittest", "django"),
        r"package(?:-lock)?\.json|(?:yarn|bun)\.lockb?|pnpm-\w+\.yaml|[tj]sconfig[\w.]*\.json|\.babelrc"
        r"|(?:vite|babel)\.config\.\w+": _SCRIPT_RUNNERS,
        r"vitest\.[\w.]+": ("vitest",),
        r"(?:jest[.-][\w.-]+|setupTests\.\w+)": ("jest",),
        r"playwright\.config\.\w+": ("playwright",),
        r"cypress\.(?:config\.\w+|json)": ("cypress",),
        r"\.mocharc\.\w+": ("mocha",),
        r"angular\.json|karma\.conf\.js": ("angular",),
        r"go\.(?:mod|sum|work)": ("go",),
        r"pom\.xml|[\w.]+\.gradle(?:\.kts)?|gradle\.properties": ("maven", "failsafe", "gradle", "android"),
        r"Cargo\.(?:toml|lock)|build\.rs|rust-toolchain(?:\.toml)?": ("cargo",),
        r"Gemfile(?:\.lock)?|\.rspec": ("rspec", "rails", "minitest", "unknown"),
        r"composer\.(?:json|lock)|phpunit[\w.]*\.xml(?:\.dist)?": ("phpunit", "pest", "unknown"),
        r"Directory\.\w+\.props|global\.json": ("dotnet",),
        r"CMakeLists\.txt|mix\.(?:exs|lock)": ("unknown",),
    }.items()
]
# Read by git, editors, linters and hosts, and by no test run.
_INERT = re.compile(r"(?:^|/)(?:\.(?!env)[^/]+(?:/|$)|CODEOWNERS$|librarian\.toml$)")
_MOST_SEARCHED = 200  # Names looked for in the code's text, at a scan each. Beyond that, a change widens at once.
LARGE_SUITE, _NEARLY_ALL = 50, 0.75  # Chosen. In a smaller suite, a high share is only a few tests.
_MEASURED = -10.0  # Added to the cost of a test that coverage names, so that it leads.


@dataclass
class Chosen:
    choices: list[Choice] = field(default_factory=list)
    left_out: int = 0  # Tests that only unsure chains lead to, and that were not selected.
    is_coarse: bool = False


def choose_for(code: Code, cases: list[Case], entities: Sequence[str], files: Sequence[str]) -> Chosen:
    chooser, chosen = Chooser(code, cases), Chosen()
    starts: dict[str, list[Step]] = {}
    searched = 0
    for changed in dict.fromkeys([*entities, *files]):
        path = changed.partition(ID_SEPARATOR)[0] if changed not in code.files else changed
        if runners := next((names for pattern, names in _PROJECT_FILES if pattern.fullmatch(basename(path))), None):
            governed = (case for case in cases if case.suite.runner in runners and is_under(case.path, dirname(path)))
            chosen.choices += _because(governed, path, f"is built or run by {path}", is_widened=False)
        elif changed in code.parts:
            is_top_level = code.parts[changed].kind == "file" and changed not in files
            is_whole = not (is_top_level or code.parts[changed].is_function)
            inner = code.within(changed) if is_whole else ()
            starts[changed] = [
                Step(changed),
                *(Step(p.id) for p in inner if not code.parts[p.parent or ""].is_function),
                *(Step(one) for one in code.linked.get(changed, ()) if is_whole and one != changed),
            ]
        else:
            searched += 1
            starts[changed] = list(_naming(code, changed, path)) if searched <= _MOST_SEARCHED else []
            starts[changed] += [Step(one) for one in code.linked.get(changed, ())]

    measured = _coverage(code, [start.node for each in starts.values() for start in each])
    together: list[Step] = []
    for changed, each in starts.items():
        found: list[Choice] = []
        for start in each:
            if chooser.steps > MOST_STEPS:
                together.append(start)
            else:
                found += _for_start(chooser, start, measured.get(start.node, []))
        if not found and not (together and each) and _may_matter(code, changed):
            found = list(_around(code, cases, changed))
        chosen.choices += found
    if together:
        chosen.choices += chooser.choose_all(together)
        chosen.is_coarse = True
    chosen.choices += _rest_of_suites(cases, chosen.choices)
    unmeasured = [start for each in starts.values() for start in each if start.node not in measured]
    if unmeasured and (others := set(cases) - {choice.case for choice in chosen.choices}):
        chosen.left_out = len(chooser.reachable(unmeasured) & others)
    return chosen


def _rest_of_suites(cases: list[Case], choices: list[Choice]) -> list[Choice]:
    """Code that most of a suite runs is often run by the rest in ways unseen, and leaving those out saves little."""
    taken = {choice.case: choice.of for choice in choices}
    rest: list[Choice] = []
    for suite, of in {case.suite: of for case, of in taken.items()}.items():
        every = [case for case in cases if case.suite == suite]
        others = [case for case in every if case not in taken]
        if len(every) >= LARGE_SUITE and len(others) <= (1 - _NEARLY_ALL) * len(every):
            rest += _because(others, of, "is in a suite that is nearly all selected", is_widened=True)
    return rest


def _coverage(code: Code, ids: list[str]) -> dict[str, list[tuple[str, str, int, bool]]]:
    measured: dict[str, list[tuple[str, str, int, bool]]] = {}
    if code.db.value("SELECT count(*) FROM coverage_lines"):
        for entity, test, report, line, is_stale in code.db.tuples(
            sql("queries/test_selection/selection_coverage"), ids=ids
        ):
            measured.setdefault(entity, []).append((test, report, line, is_stale))
    return measured


def _for_start(chooser: Chooser, start: Step, measured: list[tuple[str, str, int, bool]]) -> list[Choice]:
    of = start.chain()[-1].node
    ran = [(case, report, line) for test, report, line, _ in measured for case in chooser.at.get(test, ())]
    found = chooser.choose(start, of, is_measured=bool(ran) and not any(is_stale for *_, is_stale in measured))
    costs = {choice.case: choice.cost for choice in found}
    path = start.node.partition(ID_SEPARATOR)[0]
    for case, report, line in ran:
        reason, evidence = f"ran {short(start.node)}, by {report}", Evidence("record", path, line, ref=report)
        found.append(Choice(case, _MEASURED + costs.get(case, WIDENING), of, reason=reason, evidence=evidence))
    return found


def _naming(code: Code, changed: str, path: str) -> Iterator[Step]:
    """For what the graph lacks (data, or code that is gone): the code that names it, or else its folder."""
    is_entity = changed != path
    if is_entity and changed in code.linked:
        return
    if is_entity:
        ties = mentions.naming_definition(
            code, changed.rpartition(ID_SEPARATOR)[2].rpartition(".")[2].partition("#")[0]
        )
    elif path in code.files:
        beside_code = any(file.is_code and dirname(each) == dirname(path) for each, file in code.files.items())
        ties = mentions.naming_file(code, path)
        if not ties and _may_matter(code, path) and not beside_code:
            ties = mentions.naming_folder(code, basename(dirname(path)))
    else:
        ties = [] if is_named_as_test(path) else mentions.naming_file(code, path) + mentions.importing(code, path)
    yield from map(Step(changed).then, ties)
    if is_entity and not ties and path in code.parts:
        yield Step(changed).then(Tie(path, "held", None))


def _may_matter(code: Code, changed: str) -> bool:
    """Whether it can fail a test, though nothing is known to lead from it to one."""
    path = changed.partition(ID_SEPARATOR)[0]
    if _INERT.search(path):
        return False
    if file := code.files.get(path):
        return file.role != "docs"
    return not is_named_as_test(path) and usual_role(path, "", is_code=False) != "docs"


def _around(code: Code, cases: list[Case], changed: str) -> Iterator[Choice]:
    """The tests of its project, or for a file among tests, those in the nearest folder that has any."""
    path = changed.partition(ID_SEPARATOR)[0]
    is_among_tests = path in code.files and code.files[path].role == "test"
    for folder in above(path):
        near = [c for c in cases if (is_under(c.path, folder) if is_among_tests else c.suite.folder == folder)]
        if near or not folder:
            yield from _because(
                near or cases, changed, f"is near {changed}, whose users are not known", is_widened=True
            )
            return


def _because(cases: Iterable[Case], changed: str, reason: str, is_widened: bool) -> list[Choice]:
    evidence = Evidence("span", changed.partition(ID_SEPARATOR)[0])
    return [Choice(case, 2 * WIDENING, changed, None, reason, evidence, is_widened) for case in cases]
