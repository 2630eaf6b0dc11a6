"""The command that runs a suite's selected tests. It may run more of them to stay short, but never fewer."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from posixpath import commonpath, dirname

from librarian.features.test_selection.code import above
from librarian.features.test_selection.suites import Case, Suite
from librarian.features.test_selection.ties import stem

LONGEST = 6_000  # Characters of test names. Windows takes a command of 8,191.
_BY_FOLDER = ("pytest", "vitest", "jest", "playwright", "bun", "angular", "rspec", "rails", "pest", "unknown")
# With no names, these run only the tests of one layout, or none.
_ALWAYS_NAMED = ("unittest", "mocha", "node:test", "minitest", "failsafe")
_JOINED = {
    "maven": "-Dtest=",
    "failsafe": "-Dit.test=",
    "android": "-Pandroid.testInstrumentationRunnerArguments.class=",
    "cypress": "--spec=",
}
_REGEX_SPECIAL = re.compile(r"[][\\^$|?*+(){}]")  # A dot matches itself too.


@dataclass(frozen=True)
class Command:
    line: str | None  # None where the runner is not known.
    ids: list[str]  # What it is given. With none, it runs the whole suite.
    runs: int  # Tests.


def command_for(suite: Suite, chosen: list[Case], every: list[Case]) -> Command:
    """`chosen` is in rank order, which the command keeps."""
    names = _fold(chosen, every, suite.runner)
    ids = list(dict.fromkeys(names.values()))
    if "" in ids or (_length(ids) > LONGEST and suite.runner not in _ALWAYS_NAMED):
        line = shlex.join([*suite.launcher, *(["./..."] if suite.runner == "go" else [])])
        return Command(line if suite.launcher else None, [], len(every))
    given = set(ids)
    if suite.runner == "go":
        packages = list(dict.fromkeys(case.group for case in chosen))
        is_whole = given <= set(packages)
        runs = [case for case in every if case.group in packages and (is_whole or case.id in given)]
        pattern = [] if is_whole else ["-run", f"^({'|'.join(ids)})$"]
        return Command(shlex.join([*suite.launcher, *pattern, *packages]), ids, len(runs))
    line = shlex.join([*suite.launcher, *_arguments(suite.runner, ids)])
    runs = [case for case in every if given & {case.id, case.group, *_folders(case, suite.runner)}]
    return Command(line if suite.launcher else None, ids, len(runs))


def _fold(chosen: list[Case], every: list[Case], runner: str) -> dict[Case, str]:
    """The name under which each test is given: its own, its file's or a folder's."""
    names = {case: case.id for case in chosen}
    sizes, taken = Counter(case.group for case in every), Counter(case.group for case in chosen)
    lengths: Counter[str] = Counter()
    for case in chosen:
        lengths[case.group] += _length([case.id])
    excess = lengths.total() - LONGEST
    # With a feature or tag on, a whole crate or package holds more tests than this suite's.
    keeps_names = runner in ("cargo", "go") and len(chosen[0].suite.launcher) > 2
    if runner == "go":  # One pattern serves all packages, so either all are named whole or none is.
        is_whole = excess > 0 or (not keeps_names and all(taken[group] == sizes[group] for group in taken))
        return {case: case.group for case in chosen} if is_whole else names
    whole, is_nameless = set(), any(case.suite.is_opaque and not case.group for case in chosen)
    for group in sorted(taken, key=lambda group: ((sizes[group] - taken[group]) / lengths[group], group)):
        if excess > 0 or (sizes[group] == taken[group] and not keeps_names) or is_nameless:
            whole.add(group)
            excess -= lengths[group] - _length([group])
    names |= {case: case.group for case in chosen if case.group in whole}
    while runner in _BY_FOLDER and _length(set(names.values())) > LONGEST:
        deepest = max(name.count("/") for name in names.values())
        names = {case: dirname(name) if name.count("/") == deepest else name for case, name in names.items()}
    return names


def _length(names: Iterable[str]) -> int:
    return sum(len(shlex.quote(name)) + 1 for name in names)


def _folders(case: Case, runner: str) -> list[str]:
    return list(above(case.group)) if runner in _BY_FOLDER else []


def _arguments(runner: str, ids: list[str]) -> list[str]:
    if runner in _JOINED:
        return [_JOINED[runner] + ",".join(ids)]
    if runner in ("gradle", "angular"):
        return [word for each in ids for word in ("--tests" if runner == "gradle" else "--include", each)]
    if runner == "dotnet":
        return ["--filter", "|".join(f"FullyQualifiedName~{each}" for each in ids)]
    if runner == "phpunit" and len(ids) > 1:  # Before version 10 it ignores every path but the first.
        classes = "|".join(dict.fromkeys(re.escape(stem(each)) for each in ids))
        return ["--filter", rf"/\b({classes})::/", f"./{commonpath(ids)}"]
    if runner == "cargo":
        return ["--", *ids]
    if runner in ("jest", "playwright"):  # These take regular expressions.
        return [re.sub("^-", "[-]", _REGEX_SPECIAL.sub(r"\\\g<0>", each)) for each in ids]
    # A name that starts like an option, or like a file of options, must still be a path.
    return [f"./{each}" if each.startswith(("-", "@")) or runner == "bun" else each for each in ids]
