"""The tests of JavaScript and TypeScript, each with the script or config that runs it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from posixpath import basename, dirname, join

from librarian.features.test_selection.code import Code, above
from librarian.features.test_selection.file_cases import whole_file
from librarian.features.test_selection.package_scripts import VARIABLE, Call, calls_in
from librarian.features.test_selection.runner_configs import Reach, glob_pattern, reach_of, within
from librarian.features.test_selection.suites import Case, Suite
from librarian.sources.documents import at, string

_NAME = re.compile(r"[._/-](?:test|spec|cy)\.\w+$")
_CASE = re.compile(r"^[ \t]*(?:await )?(?:test|it|describe|suite)(?:\.\w+)*\s*[(`]", re.M)
_TAKES_PAGE = re.compile(r"\(\s*\{[\w\s,]{0,200}\bpage\b")
_IMPORTS_TEST = re.compile(r"^(?:import|const) (?:\{[\w\s,]{0,200})?\btest\b", re.M)
_USES_CYPRESS = re.compile(r"^[ \t]*cy\.\w+\(", re.M)
_IMPORT = re.compile(r"""(?:from |require\()["']([^"'\n]{1,30})["']""")
_RUNNERS = {  # By the module that a test imports, and the package that a project depends on.
    "vitest": "vitest",
    "jest": "jest",
    "@jest/globals": "jest",
    "node:test": "node:test",
    "mocha": "mocha",
    "bun:test": "bun",
    "@playwright/test": "playwright",
}
_WORDS: dict[str, tuple[str, ...]] = {
    "vitest": ("vitest", "run"),
    "node:test": ("node", "--test"),
    "bun": ("bun", "test"),
    "playwright": ("playwright", "test"),
    "cypress": ("cypress", "run"),
}
_CONFIG = re.compile(r"(jest|vitest|vite|playwright|cypress)([.-][\w.-]+)?\.(?:[cm]?[jt]s|json)")
_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun", "package-lock.json": ""}
_EXECUTE = {"pnpm": ("pnpm", "exec"), "yarn": ("yarn", "run"), "bun": ("bunx",)}
_ON_PATH = ("node", "bun", "env", "npx", "bunx", "pnpm", "yarn")
_JEST_LISTS = re.compile(r"--(?:reporters|roots|projects|setupFiles\w*|test(?:Match|Regex)|coverageReporters)\b")
_UNTAKEN = "No runner config that could be read takes these files, so the command may skip them."


@dataclass(frozen=True)
class _Way:
    """One way to start a runner."""

    suite: Suite
    reach: Reach
    paths: tuple[str, ...]  # Patterns for the tests that its script names.
    rank: tuple[int | str, ...]  # The lowest is best.


def script_cases(code: Code, paths: list[str]) -> Iterator[Case]:
    """Whole files: their tests are callbacks, whose titles are often made at run time."""
    packages = _Packages(code)
    for path in paths:
        if (code.files[path].role != "test" and ".cy." not in path) or ".test-d." in path:
            continue
        if (_NAME.search(path) or _CASE.search(code.text(path))) and (suite := packages.suite(path)):
            yield whole_file(suite, path)


class _Packages:
    def __init__(self, code: Code) -> None:
        self.code, self.ways = code, cache(self._ways)
        self.folders = {folder for path in code.files for folder in above(path)}
        self.configs: dict[tuple[str, str], list[str]] = defaultdict(list)  # By folder and runner, the default first.
        for path in code.files:
            if (found := _CONFIG.fullmatch(basename(path))) and _is_config(found):
                self.configs[dirname(path), "vitest" if found[1] == "vite" else found[1]].append(path)
        for held in self.configs.values():
            held.sort(key=lambda path: (not _is_default(path), basename(path).startswith("vite.")))

    def suite(self, path: str) -> Suite | None:
        runners, found = self._runners(path), []
        for way in (way for folder in above(path) for way in self.ways(folder)):
            runner, is_named = way.suite.runner, any(path in (self.code.matching(each) or ()) for each in way.paths)
            if runner in runners and (is_named or not way.paths) and way.reach.takes(self.code, path):
                # Playwright's usual names are everyone's, so it only wins in a folder of its own.
                is_aimed = is_named or (runner == "playwright" and way.suite.folder not in way.reach.folders)
                order = (runner == "playwright" and not is_aimed, not is_aimed, runner != "angular")
                found.append((order, way.rank, runners.index(runner), way.suite))
        if found:
            return min(found)[-1]
        runner = next((each for each in runners if each != "angular"), "unknown")
        folder = dirname(self.code.nearest(path, "package.json") or "")
        if runner == "unknown":
            return Suite(folder, runner)
        launcher = self._written_out(folder, Call(runner, (), self._words(runner, path), (), False))
        if runner in ("node:test", "mocha", "bun"):  # These take any file that they are given.
            return Suite(folder, runner, launcher)
        if reach_of(self.code, runner, "", folder).takes(self.code, path) and not any(
            way.suite.runner == runner and not way.paths for each in above(path) for way in self.ways(each)
        ):
            return Suite(folder, runner, launcher)
        is_test = _NAME.search(path) or "/__tests__/" in f"/{path}" or ".e2e" in path
        return Suite(folder, runner, launcher, _UNTAKEN) if is_test and _CASE.search(self.code.text(path)) else None

    def _runners(self, path: str) -> list[str]:
        """Those that may run it, the likeliest first."""
        text = self.code.text(path)
        manifests = [self.code.text(join(folder, "package.json")) for folder in above(path)]
        imported = set(_IMPORT.findall(text))
        if ".cy." in basename(path) or (_USES_CYPRESS.search(text) and any('"cypress"' in m for m in manifests)):
            return ["cypress"]
        if named := [runner for name, runner in _RUNNERS.items() if name in imported]:
            return [named[0], *(["angular"] if named[0] == "vitest" else [])]
        declared = [runner for each in manifests for name, runner in _RUNNERS.items() if f'"{name}"' in each]
        # Playwright's tests often take `test` from a file of fixtures, in a project that has a second runner.
        if "playwright" in declared and _TAKES_PAGE.search(text):
            return ["playwright"]
        started = [way.suite.runner for folder in above(path) for way in self.ways(folder)]
        # These have no global `test`: a file imports it, and only Playwright's may come from another file.
        unfit = ("cypress", "node:test", *(() if _IMPORTS_TEST.search(text) else ("playwright",)))
        return [each for each in (*declared, *started) if each not in unfit]

    def _words(self, runner: str, path: str) -> tuple[str, ...]:
        if runner == "node:test" and any('"tsx"' in self.code.text(join(f, "package.json")) for f in above(path)):
            return "node", "--import", "tsx", "--test"
        return _WORDS.get(runner, (runner,))

    def _ways(self, folder: str) -> list[_Way]:
        """By the folder's scripts, then by its configs."""
        ways = []
        for name, call in self._calls(folder):
            if call.runner == "nx":
                continue
            named = call.option("--config", "-c", "--config-file", "-C")
            start = within(folder, call.option("--root", "--dir") or ".") if call.runner == "vitest" else folder
            config = within(start, named) if named else self._default_config(start, call.runner)
            is_whole = call.is_whole and not (call.runner == "jest" and _JEST_LISTS.search(" ".join(call.words)))
            launcher = self._script(folder, name, call) if is_whole else self._written_out(folder, call)
            mounts = "--component" in call.words
            reach = reach_of(self.code, call.runner, config, start, mounts)
            paths = tuple(pattern for each in call.paths for pattern in _patterns(each, folder, call.runner))
            rank = (-len(dirname(config) or folder), 0, name != "test", len(name), name)
            ways.append(_Way(Suite(folder, call.runner, launcher, mounts=mounts), reach, paths, rank))
        for runner in ("vitest", "jest", "playwright", "cypress"):
            default = self._default_config(folder, runner)
            for config in dict.fromkeys(filter(None, [default, *self.configs.get((folder, runner), ())])):
                ways += self._config_ways(folder, runner, config, config == default)
        return ways

    def _config_ways(self, folder: str, runner: str, config: str, is_default: bool) -> Iterator[_Way]:
        start, before, words = folder, tuple[str, ...](), _WORDS.get(runner, (runner,))
        if runner == "jest" and join(folder, "project.json") in self.code.files and folder:
            # Nx starts Jest at the workspace's root, with what the project's script sets up.
            start = dirname(self.code.nearest(config, "nx.json") or config)
            calls = sorted(self._calls(start), key=lambda each: len(each[0]))
            before = next((c.before for name, c in calls if c.runner == "nx" and name.startswith("test")), ())
        if start != folder or not is_default:
            words += ("--config-file" if runner == "cypress" else "--config", Suite(start, "").relative(config))
        has_components = runner == "cypress" and "component" in self.code.text(config)
        for kind in ((), ("--component",)) if has_components else ((),):
            launcher = self._written_out(start, Call(runner, before, (*words, *kind), (), False))
            reach = reach_of(self.code, runner, config, folder, bool(kind))
            suite = Suite(start, runner, launcher, mounts=bool(kind))
            yield _Way(suite, reach, (), (-len(folder), 1, not is_default, len(kind), config))

    def _default_config(self, folder: str, runner: str) -> str:
        manifest = join(folder, "package.json")
        own = manifest if runner == "jest" and at(self.code.document(manifest), "jest") else ""
        found = next(filter(_is_default, self.configs.get((folder, runner), ())), own)
        is_only_for_building = basename(found).startswith("vite.") and "test" not in self.code.text(found)
        return "" if is_only_for_building else found

    def _calls(self, folder: str) -> Iterator[tuple[str, Call]]:
        def is_path(word: str) -> bool:
            return (path := within(folder, word)) in self.folders or (path in self.code.files and "/" in word)

        scripts = at(self.code.document(join(folder, "package.json")), "scripts")
        for name in scripts if isinstance(scripts, dict) else ():
            if name.isprintable() and (script := string(scripts, name)).isprintable() and name[:1].isalnum():
                yield from ((name, call) for call in calls_in(script, is_path))

    def _manager(self, folder: str) -> str:
        for each in (folder, *above(folder)):
            stated = string(self.code.document(join(each, "package.json")), "packageManager").partition("@")[0]
            for name in (
                stated,
                *(name or "npm" for lock, name in _LOCKS.items() if join(each, lock) in self.code.files),
            ):
                if name in ("npm", *_EXECUTE):
                    return name
        return "npm"

    def _script(self, folder: str, name: str, call: Call) -> tuple[str, ...]:
        manager = self._manager(folder)
        return manager, "run", name, *(["--"] if manager == "npm" else []), *_once(call)

    def _written_out(self, folder: str, call: Call) -> tuple[str, ...]:
        words = [*call.before, *call.words, *_once(call)]
        if call.runner == "jest" and _JEST_LISTS.search(" ".join(words)):
            words.append("--")  # Else that option takes the test files as more of its values.
        first = next(number for number, word in enumerate(words) if not VARIABLE.match(word))
        manager = self._manager(folder)
        # Yarn runs only a package's own dependencies, prefers a script of that name, and moves to the package's folder.
        manifest = self.code.document(join(folder, "package.json"))
        is_own = any(at(manifest, key, words[first]) for key in ("dependencies", "devDependencies"))
        if manager == "yarn" and (not is_own or at(manifest, "scripts", words[first])):
            manager = "npm"
        is_found = words[first] in _ON_PATH or "/" in words[first]
        execute = () if is_found else _EXECUTE.get(manager, ("npx",))
        return *(["env"] if first else []), *words[:first], *execute, *words[first:]


def _once(call: Call) -> list[str]:
    """The option that stops a runner from watching for changes."""
    if call.runner == "vitest" and not {"run", "--run"} & set(call.words):
        return ["--run"]
    flag = "--watch=false" if call.runner == "angular" else "--watchAll=false"
    is_watching = call.runner == "angular" or (call.runner == "jest" and call.words[1:2] == ("test",))
    return [flag] if is_watching and flag not in call.words else []


def _patterns(path: str, folder: str, runner: str) -> list[str]:
    """Some runners take a word as any part of a test's path."""
    is_filter = runner in ("jest", "vitest", "playwright", "bun") and "**" not in path and path.strip("./")
    return [glob_pattern(path, folder), *([path.removeprefix("./")] if is_filter else [])]


def _is_config(name: re.Match[str]) -> bool:
    is_json = name[0].endswith(".json") and name[1] in ("jest", "cypress") and "env" not in name[0]
    return _is_default(name[0]) or is_json or (name[1] != "vite" and "config" in name[0] and "base" not in name[0])


def _is_default(path: str) -> bool:
    return bool(re.fullmatch(r"\w+\.config\.\w+|cypress\.json", basename(path)))
