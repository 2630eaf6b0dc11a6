"""Finds the calls of a test runner in a script of package.json."""

import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

# By the words that start it. Nx starts another runner, so only what is before it is used.
_PROGRAMS = {
    ("jest",): "jest",
    ("react-scripts", "test"): "jest",
    ("craco", "test"): "jest",
    ("vitest", "run"): "vitest",
    ("vitest",): "vitest",
    ("mocha",): "mocha",
    ("bun", "test"): "bun",
    ("playwright", "test"): "playwright",
    ("cypress", "run"): "cypress",
    ("ng", "test"): "angular",
    ("nx",): "nx",
}
_INSTALLED = re.compile(r"[^=]*node_modules/.*/_?(\w+)(?:\.[cm]?js)?")
VARIABLE = re.compile(r"[A-Za-z_]\w*=")
_WRAPPERS = ("cross-env", "dotenv", "dotenvx", "env-cmd", "env", "node", "tsx", "npx", "bunx", "pnpm", "yarn")
_MEASURERS = ("nyc", "c8")
_ELSEWHERE = ("--filter", "-F", "--recursive", "--dir", "-C", "--cwd", "workspace", "workspaces")
# A script with one of these waits for a person, or rewrites what the tests expect.
_UNFIT = re.compile(r"--(?:watch(?:All)?(?:=true)?|inspect.*|ui|debug|headed|update.*|test-update.*)|-[uw]")
_HARMLESS = {"mocha": ("--ui", "-u"), "jest": ("-w",)}  # To these runners they mean something else.
# These leave tests out, or fail a run of only some. The second kind has a value.
_DROPPED = re.compile(
    r"--(?:(?:collectC|c)overage(?:\..*)?|passWithNoTests|onlyChanged|changed|invert|test-only|record|parallel)"
)
_DROPPED_WITH_VALUE = re.compile(
    r"-[tg]|--(?:testNamePattern|f?grep|grep-invert|test-name-pattern|testPathIgnorePatterns|shard|changedSince"
    r"|selectProjects|ignoreProjects|project|exclude|ignore)"
)
_PATH_OPTIONS = ("--spec", "--testPathPattern", "--testPathPatterns", "--include")
_FILE_OPTIONS = re.compile(
    r"-[crC]|--(?:config.*|require|import|file|preload|.*loader|env-file.*|root.*|dir|setup.*|projects|test(?:Match|Regex))"
)


@dataclass(frozen=True)
class Call:
    runner: str
    before: tuple[str, ...]  # Variables and wrappers, such as `dotenv -e .env.test --`.
    words: tuple[str, ...]  # The runner and the options that are kept.
    paths: tuple[str, ...]  # The tests that the script is for. None means all.
    is_whole: bool  # Whether the script itself can be run, with test files added at its end.

    def option(self, *names: str) -> str:
        words = [part for word in self.words for part in word.split("=", 1)]
        return next((value for name, value in pairwise(words) if name in names), "")


def calls_in(script: str, is_path: Callable[[str], bool]) -> Iterator[Call]:
    lexer = shlex.shlex(script, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    commands: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word and not word.strip("();<>|&"):
                commands.append([])
            else:
                commands[-1].append(word)
    except ValueError:  # An open quotation, which no shell would run.
        return
    for words in commands:
        if words[:1] == ["cd"]:
            return
        if call := _call(words, words is commands[-1], is_path):
            yield call


def _call(words: list[str], is_last: bool, is_path: Callable[[str], bool]) -> Call | None:
    names = [found[1] if (found := _INSTALLED.fullmatch(word[:200])) else word for word in words]
    starts = ((at, key) for at in range(len(names)) for key in _PROGRAMS if tuple(names[at : at + len(key)]) == key)
    at, key = next(starts, (0, ()))
    runner = _PROGRAMS.get(key, "node:test")
    if not key:
        at, key = next(((at, (name,)) for at, name in enumerate(names) if name in ("node", "tsx")), (0, ()))
        if not key or "--test" not in words:
            return None
    before, rest = words[:at], words[at + len(key) :]
    first = next((at for at, word in enumerate(before) if not VARIABLE.match(word)), len(before))
    if first < len(before) and before[first] not in (*_WRAPPERS, *_MEASURERS):
        return None
    is_unfit = any(_UNFIT.fullmatch(word) for word in words if word not in _HARMLESS.get(runner, ()))
    if is_unfit or set(before) & set(_ELSEWHERE):
        return None
    before = before[: next((at for at, word in enumerate(before) if word in _MEASURERS), None)]
    kept, paths = _sorted_out(rest, is_path)
    is_whole = is_last and len(before) == at and kept == rest
    if not is_whole and any("$" in word or "`" in word for word in (*before, *kept)):
        return None  # Only the package manager's shell can fill these in.
    return Call(runner, tuple(before), (*words[at : at + len(key)], *kept), tuple(paths), is_whole)


def _sorted_out(words: list[str], is_path: Callable[[str], bool]) -> tuple[list[str], list[str]]:
    """The options to keep, and the paths of tests."""
    kept, paths, option = list[str](), list[str](), ""
    for word in words:
        name, _, value = word.partition("=")
        if word.startswith("-"):
            option = "" if value else word
            if name in _PATH_OPTIONS:
                paths += value.split(",") if value else []
            elif not (_DROPPED.fullmatch(name) or _DROPPED_WITH_VALUE.fullmatch(name)):
                kept.append(word)
            continue
        if _DROPPED_WITH_VALUE.fullmatch(option) or (_DROPPED.fullmatch(option) and word in ("true", "false")):
            pass
        elif _FILE_OPTIONS.fullmatch(option):
            kept.append(word)
        elif not option or option in _PATH_OPTIONS or _DROPPED.fullmatch(option) or "*" in word or is_path(word):
            paths.append(word)
        else:
            kept.append(word)
        option = ""
    return kept, paths
