"""Finds the tests of each language, by the rules of its runners. Helpers are left out."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from posixpath import basename, dirname, join, splitext

from librarian.features.test_selection.code import Code, Part, above
from librarian.features.test_selection.python_cases import python_cases
from librarian.features.test_selection.suites import Case, Suite
from librarian.model.entity import ID_SEPARATOR

_TEST_NAME = re.compile(r"^test[_-]|[._-](?:test|spec|unittest)s?$|[a-z0-9](?:Tests?|Spec|Suite)$")
_HELPER_NAME = re.compile(r"(?:^|[_-])(?:helpers?|utils?|support|common)$")

_SCRIPT_NAME = re.compile(r"[._/-](?:test|spec)\.\w+$")
_SCRIPT_CASE = re.compile(r"^\s*(?:await )?(?:test|it|describe|suite)(?:\.\w+)*\s*[(`]", re.M)
_TAKES_PAGE = re.compile(r"\(\s*\{[\w\s,]{0,200}\bpage\b")
_SCRIPT_RUNNERS = {  # By the module that a test imports, and the package that a project depends on.
    "vitest": ("vitest", ("npx", "vitest", "run")),
    "jest": ("jest", ("npx", "jest")),
    "@jest/globals": ("jest", ("npx", "jest")),
    "node:test": ("node:test", ("node", "--test")),
    "mocha": ("mocha", ("npx", "mocha")),
    "bun:test": ("bun", ("bun", "test")),
    "@playwright/test": ("playwright", ("npx", "playwright", "test")),
}

_GO_CASE = re.compile(r"(?!TestMain$)(?:Test|Fuzz|Example)(?![a-z])")
_JVM_CASE = re.compile(r"@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)\b")
_JVM_PACKAGE = re.compile(r"^\s*package\s+([\w.]+)", re.M)
_GRADLE_FILES = ("build.gradle", "build.gradle.kts")
_RUST_MACRO = re.compile(r"^\w*test\w*!\s*[({]", re.M)
_RUST_CASE = re.compile(r"#\[(?:\w+::)*(?:test|rstest|test_case)\b")


def find_cases(code: Code) -> list[Case]:
    paths: dict[Callable[[Code, list[str]], Iterator[Case]], list[str]] = defaultdict(list)
    for path, file in code.files.items():
        if file.is_code and file.role != "vendored" and "/testdata/" not in f"/{path}":
            paths[_FINDERS.get(file.language, _file_cases)].append(path)
    return [case for find, held in paths.items() for case in find(code, held)]


def is_named_as_test(path: str) -> bool:
    stem = splitext(basename(path))[0]
    return bool(_TEST_NAME.search(stem)) and not _HELPER_NAME.search(stem)


def _whole_file(suite: Suite, path: str) -> Case:
    return Case(suite, suite.relative(path), suite.relative(path), path, 1, path, path, path)


def _file_cases(code: Code, paths: list[str]) -> Iterator[Case]:
    for path in paths:
        if code.files[path].role == "test" and (is_named_as_test(path) or path.endswith(".bats")):
            yield _whole_file(Suite("", "unknown"), path)


def _script_cases(code: Code, paths: list[str]) -> Iterator[Case]:
    """Whole files: their tests are callbacks, whose titles are often made at run time."""
    for path in paths:
        if code.files[path].role != "test" or ".test-d." in path:
            continue
        if not (_SCRIPT_NAME.search(path) or _SCRIPT_CASE.search(code.text(path))):
            continue
        runner, launcher = _script_runner(code, path)
        # These take any file that they are given. The others take only those named as they expect.
        if _SCRIPT_NAME.search(path) or "/__tests__/" in f"/{path}" or runner in ("node:test", "mocha", "unknown"):
            configs = (f"{runner}.config.{ending}" for ending in ("ts", "js", "mts", "mjs", "cjs"))
            yield _whole_file(
                Suite(dirname(code.nearest(path, *configs, "package.json") or ""), runner, launcher), path
            )


def _script_runner(code: Code, path: str) -> tuple[str, tuple[str, ...]]:
    text, manifests = code.text(path), [code.text(join(folder, "package.json")) for folder in above(path)]
    imported = [name for name in _SCRIPT_RUNNERS if re.search(rf"""(?:from |require\()["']{name}["']""", text)]
    declared = [name for each in manifests for name in _SCRIPT_RUNNERS if f'"{name}"' in each]
    # Playwright's tests often take `test` from a file of fixtures, in a project that has a second runner.
    in_browser = ["@playwright/test"] if "@playwright/test" in declared and _TAKES_PAGE.search(text) else []
    runner, launcher = next((_SCRIPT_RUNNERS[name] for name in (*imported, *in_browser, *declared)), ("unknown", ()))
    if runner == "node:test" and any('"tsx"' in each for each in manifests):
        return runner, ("node", "--import", "tsx", "--test")
    return runner, launcher


def _go_cases(code: Code, paths: list[str]) -> Iterator[Case]:
    for path in paths:
        if path.endswith("_test.go"):
            suite = Suite(dirname(code.nearest(path, "go.mod") or ""), "go", ("go", "test"))
            package = f"./{dirname(suite.relative(path))}".removesuffix("/")
            for part in code.members.get(path, ()):
                if part.kind == "function" and _GO_CASE.match(part.name) and _go_runs(code, part):
                    yield Case(suite, part.name, package, path, part.line, part.id, part.id, path)


def _go_runs(code: Code, part: Part) -> bool:
    return not part.name.startswith("Example") or "output:" in code.source(part).lower()


def _jvm_cases(code: Code, paths: list[str]) -> Iterator[Case]:
    for path in paths:
        if code.files[path].role != "test":
            continue
        suite = _jvm_suite(code, path)
        cases = list(_jvm_methods(code, suite, path)) if suite else []
        yield from cases or ([] if re.search(r"\babstract\s+class", code.text(path)) else _file_cases(code, [path]))


def _jvm_suite(code: Code, path: str) -> Suite | None:
    if not (build := code.nearest(path, "pom.xml", *_GRADLE_FILES)):
        return None
    module = dirname(build)
    if build.endswith("pom.xml"):
        root = [module, *(each for each in above(module) if "<module>" in code.text(join(each, "pom.xml")))][-1]
        tool = "./mvnw" if join(root, "mvnw") in code.files else "mvn"
        # The modules that it needs are built too, and they have none of the named tests.
        scope = ("-pl", Suite(root, "").relative(module), "-am", "-Dsurefire.failIfNoSpecifiedTests=false")
        return Suite(root, "maven", (tool, "test", *(scope if root != module else ())))
    root = dirname(code.nearest(path, "settings.gradle", "settings.gradle.kts") or build)
    tool = "./gradlew" if join(root, "gradlew") in code.files else "gradle"
    scope_of_gradle = ("-p", Suite(root, "").relative(module)) if root != module else ()
    return Suite(root, "gradle", (tool, *scope_of_gradle, "test"))


def _jvm_methods(code: Code, suite: Suite, path: str) -> Iterator[Case]:
    package = "".join(f"{name}." for name in _JVM_PACKAGE.findall(code.text(path))[:1])
    for owner in code.within(path):
        if owner.kind != "class" or re.search(r"\babstract\s+class", code.heading(owner)):
            continue
        lineage, group = code.lineage(owner.id), package + owner.id.partition(ID_SEPARATOR)[2].replace(".", "$")
        methods = {part.name: part for each in reversed(lineage) for part in code.members.get(each, ())}
        for name, part in methods.items():
            is_old_style = "TestCase" in lineage and name.startswith("test")
            if part.is_function and (is_old_style or _JVM_CASE.search(code.heading(part))):
                node, line = (part.id, part.line) if part.parent == owner.id else (f"{owner.id}.{name}", owner.line)
                named = f"{group}{'#' if suite.runner == 'maven' else '.'}{name.strip('`')}"
                yield Case(suite, named, group, path, line, node, part.id, owner.id)


def _rust_cases(code: Code, paths: list[str]) -> Iterator[Case]:
    """Cargo matches any part of a test's full name, so the part within its file is enough, wherever that is mounted."""
    for path in paths:
        suite = Suite(dirname(code.nearest(path, "Cargo.toml") or ""), "cargo", ("cargo", "test"))
        if code.files[path].role == "test" and _RUST_MACRO.search(code.text(path)):
            # A macro names these tests, so they can only be run with all the others.
            every = Suite(suite.folder, "cargo", ("cargo", "test", "--tests"))
            yield Case(every, suite.relative(path), "", path, 1, path, path, path)
        for part in code.within(path) if _RUST_CASE.search(code.text(path)) else ():
            if part.is_function and _RUST_CASE.search(code.heading(part)):
                name = part.id.partition(ID_SEPARATOR)[2].partition("#")[0].replace(".", "::")
                yield Case(suite, name, "", path, part.line, part.id, part.id, path)


_FINDERS = {
    "python": python_cases,
    "javascript": _script_cases,
    "typescript": _script_cases,
    "tsx": _script_cases,
    "go": _go_cases,
    "java": _jvm_cases,
    "kotlin": _jvm_cases,
    "rust": _rust_cases,
}
