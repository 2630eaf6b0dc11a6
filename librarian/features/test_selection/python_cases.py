"""The tests that pytest, unittest and Django's runner collect."""

import configparser
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from posixpath import basename, dirname, join
from typing import Any

from librarian.features.test_selection.code import Code, Part, above
from librarian.features.test_selection.suites import Case, Suite
from librarian.model.entity import ID_SEPARATOR

# In the order in which pytest looks for them.
_SETTINGS = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
_PROJECT_FILES = (*_SETTINGS, "setup.py", "manage.py")
_IMPORTS_PYTEST = re.compile(r"^(?:import|from) pytest", re.M)
_USES_PYTEST = re.compile(rf"{_IMPORTS_PYTEST.pattern}|^(?:async )?def test", re.M)
_UNITTEST_FILES = ("test*.py", "*_test.py")
FIXTURE = re.compile(r"^\s*@(?:\w+\.)*(?:yield_)?fixture\b", re.M)


@dataclass(frozen=True)
class _Naming:
    files: tuple[str, ...] = ("test_*.py", "*_test.py", "tests.py")
    classes: tuple[str, ...] = ("Test",)
    functions: tuple[str, ...] = ("test",)


def python_cases(code: Code, paths: list[str]) -> Iterator[Case]:
    projects: dict[str, list[str]] = {}
    for path in paths:
        projects.setdefault(dirname(code.nearest(path, *_PROJECT_FILES) or ""), []).append(path)
    for folder, held in projects.items():
        suite = _suite(code, folder, [path for path in held if code.files[path].role == "test"])
        naming = _naming(code, folder) if suite.runner == "pytest" else _Naming(files=_UNITTEST_FILES)
        for path in held:
            if any(fnmatchcase(path, f"*/{glob}") or fnmatchcase(basename(path), glob) for glob in naming.files):
                yield from _collect(code, suite, naming, path, path, ())


def _suite(code: Code, folder: str, tests: list[str]) -> Suite:
    declared = (join(folder, name) for name in _PROJECT_FILES)
    is_django = "django" in code.text(join(folder, "manage.py"))
    # In a Django project, a function named `test_...` is more often a helper than a sign of pytest.
    sign = _IMPORTS_PYTEST if is_django else _USES_PYTEST
    if any("pytest" in path or "pytest" in code.text(path) for path in declared if path in code.files) or any(
        basename(path) == "conftest.py" or sign.search(code.text(path)) for path in tests
    ):
        return Suite(folder, "pytest", ("python", "-m", "pytest"))
    if is_django:
        return Suite(folder, "django", ("python", "manage.py", "test"))
    return Suite(folder, "unittest", ("python", "-m", "unittest"))


def _naming(code: Code, folder: str) -> _Naming:
    candidates = (join(each, name) for each in (folder, *above(folder)) for name in _SETTINGS)
    options = next(filter(None, (_options(path, code.text(path)) for path in candidates if path in code.files)), {})
    given = {key: options.get(f"python_{key}") for key in ("files", "classes", "functions")}
    patterns = {key: value.split() if isinstance(value, str) else value for key, value in given.items()}
    return _Naming(**{key: tuple(map(str, value)) for key, value in patterns.items() if isinstance(value, list)})


def _options(path: str, text: str) -> dict[str, Any]:
    """Empty for a broken file. Pytest then refuses to run at all, and says why."""
    try:
        if path.endswith(".toml"):
            table = tomllib.loads(text)
            own = table.get("tool", table).get("pytest", {})
            return dict(own.get("ini_options", own))
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        parser.read_string(text)
        return next((dict(parser[name]) for name in ("pytest", "tool:pytest") if name in parser), {})
    except (ValueError, TypeError, AttributeError, RecursionError, configparser.Error):
        return {}


def _collect(
    code: Code, suite: Suite, naming: _Naming, path: str, owner: str, names: tuple[str, ...]
) -> Iterator[Case]:
    # The nearest class wins, and within one the last definition.
    members = {part.name: part for each in reversed(code.lineage(owner)) for part in code.members.get(each, ())}
    if "__test__" in members and code.source(members["__test__"]).endswith("False"):
        return
    is_pytest = suite.runner == "pytest"
    prefixes = ("test",) if _is_test_case(code, owner) else naming.functions
    for name, part in members.items():
        if part.kind == "class" and part.parent == owner:
            is_plain = is_pytest and _is_named(name, naming.classes) and not _has_constructor(code, part)
            if is_plain or (_is_test_case(code, part.id) and (is_pytest or not names)):
                yield from _collect(code, suite, naming, path, part.id, (*names, name))
        elif part.is_function and _is_named(name, prefixes) and (names or is_pytest):
            if FIXTURE.search(code.heading(part)):
                continue
            group = suite.relative(path) if is_pytest else suite.relative(path).removesuffix(".py").replace("/", ".")
            node, line = (part.id, part.line) if part.parent == owner else (f"{owner}.{name}", code.parts[owner].line)
            joined = (ID_SEPARATOR if is_pytest else ".").join((group, *names, name))
            yield Case(suite, joined, group, path, line, node, part.id, owner)


def _is_named(name: str, patterns: tuple[str, ...]) -> bool:
    return any(name.startswith(pattern) or fnmatchcase(name, pattern) for pattern in patterns)


def _is_test_case(code: Code, class_id: str) -> bool:
    return any(base.endswith("TestCase") and base not in code.parts for base in code.lineage(class_id))


def _has_constructor(code: Code, part: Part) -> bool:
    return any(f"{each}.__init__" in code.parts for each in code.lineage(part.id))
