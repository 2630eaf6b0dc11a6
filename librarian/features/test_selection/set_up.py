"""Finds the code that a runner runs implicitly for a test: fixtures, set-up methods and conftest files."""

import re
from collections import defaultdict
from collections.abc import Iterator
from posixpath import basename, dirname, join
from typing import NamedTuple

from librarian.features.test_selection.code import Code, Part, above
from librarian.features.test_selection.file_cases import is_named_as_test
from librarian.features.test_selection.python_cases import FIXTURE
from librarian.features.test_selection.suites import Case
from librarian.shipped import sql

_SET_UP_NAME = re.compile(
    r"(?:async_?)?(?:set_?up|tear_?down)(?:_?(?:class|module|method|function|testdata))?|pytest_\w+|pytestmark", re.I
)
_SET_UP_ANNOTATION = re.compile(r"@(?:Before|After)\w*|@(?:Class)?Rule\b|@RegisterExtension")
_GO_SET_UP = ("TestMain", "init")
_RENAMED = re.compile(r"""\bname\s*=\s*["'](\w+)""")
_AUTOUSE = re.compile(r"\bautouse\s*=\s*True")
_ASKED = re.compile(r"\b(?:usefixtures|getfixturevalue|lazy_fixture|lf)\(([^)]*)")
_HEADER_END = re.compile(r":[ \t]*(?:#.*)?$", re.M)
_WORD = re.compile(r"\w+")

Need = tuple[str, str, str]  # What is needed, by what, and the verb of that tie.


class _Fixture(NamedTuple):
    part: Part
    is_automatic: bool


def set_up_needs(code: Code, cases: list[Case]) -> Iterator[Need]:
    fixtures = _Fixtures(code)
    shared: dict[str, list[tuple[str, str]]] = {}
    scopes: dict[str, tuple[str, ...]] = {}
    go_packages: dict[str, list[str]] = defaultdict(list)
    for part in code.parts.values():
        if part.name in _GO_SET_UP and part.path.endswith(".go"):
            go_packages[dirname(part.path)].append(part.id)
    for case in cases:
        if case.node == case.path:
            continue
        if case.node != case.entity:
            yield case.entity, case.node, "inherits"
        if case.owner not in shared:
            scopes[case.owner] = _scopes(code, case)
            shared[case.owner] = list(_shared_needs(code, scopes[case.owner]))
            shared[case.owner] += [(each, "is set up by") for each in go_packages.get(dirname(case.path), ())]
        yield from ((needed, case.node, verb) for needed, verb in shared[case.owner])
        if case.suite.runner == "pytest" and fixtures.anywhere:
            yield from fixtures.needs(case, scopes[case.owner])


def _scopes(code: Code, case: Case) -> tuple[str, ...]:
    """Its classes, its file and the conftests above that, the nearest first."""
    scopes: list[str] = []
    owner: str | None = case.owner
    while owner and owner in code.parts:
        scopes += [each for each in code.lineage(owner) if each in code.parts]
        owner = code.parts[owner].parent
    conftests = (join(folder, "conftest.py") for folder in above(case.path) if case.suite.runner == "pytest")
    return (*scopes, *(path for path in conftests if path in code.parts))


def _shared_needs(code: Code, scopes: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    for scope in scopes:
        yield scope, "is set up by" if basename(scope) == "conftest.py" else "is in"
        for part in code.members.get(scope, ()):
            is_jvm = code.files[part.path].language in ("java", "kotlin")
            if _SET_UP_NAME.fullmatch(part.name) or (
                is_jvm and (part.kind in ("constructor", "field") or _SET_UP_ANNOTATION.search(code.heading(part)))
            ):
                yield part.id, "is set up by"


class _Fixtures:
    def __init__(self, code: Code) -> None:
        self.code = code
        self.defined: dict[str | None, dict[str, _Fixture]] = defaultdict(dict)
        self.anywhere: dict[str, list[Part]] = defaultdict(list)
        for path in code.db.column(sql("queries/test_selection/files_holding"), text="fixture"):
            for part in code.within(path) if code.files[path].language == "python" else ():
                if part.is_function and FIXTURE.search(heading := code.heading(part)):
                    name = next(iter(_RENAMED.findall(heading)), part.name)
                    self.defined[part.parent][name] = _Fixture(part, bool(_AUTOUSE.search(heading)))
                    self.anywhere[name].append(part)
        self._asked: dict[str, list[str]] = {}
        self._implied: dict[tuple[str, ...], list[str]] = {}

    def needs(self, case: Case, scopes: tuple[str, ...]) -> Iterator[Need]:
        """A name means what it means where the test is, even when a fixture further up asks for it."""
        if scopes not in self._implied:
            self._implied[scopes] = list(self._implied_by(scopes))
        seen: set[str] = set()
        wanted = [(name, "") for name in self._asked_by(self.code.parts[case.entity]) + self._implied[scopes]]
        for name, asker in wanted:
            for fixture in self._meanings(name, scopes, asker):
                if fixture.id not in seen:
                    seen.add(fixture.id)
                    yield fixture.id, case.node, "uses the fixture"
                    wanted += [(each, fixture.id) for each in self._asked_by(fixture)]

    def _meanings(self, name: str, scopes: tuple[str, ...], asker: str) -> list[Part]:
        visible = [self.defined[scope][name].part for scope in scopes if name in self.defined.get(scope, ())]
        ids = [part.id for part in visible]
        # One that asks for its own name gets the one that it overrides. One not in sight is imported, or a plugin's.
        further = visible[ids.index(asker) + 1 :] if asker in ids else visible
        return further[:1] or [part for part in self.anywhere.get(name, ()) if not _is_scoped(part)]

    def _implied_by(self, scopes: tuple[str, ...]) -> Iterator[str]:
        for scope in scopes:
            yield from (name for name, fixture in self.defined.get(scope, {}).items() if fixture.is_automatic)
            marks = [self.code.source(part) for part in self.code.members.get(scope, ()) if part.name == "pytestmark"]
            if self.code.parts[scope].kind == "class":
                marks.append(self.code.heading(self.code.parts[scope]))
            yield from _WORD.findall(" ".join(_ASKED.findall("\n".join(marks))))
        for name, parts in self.anywhere.items():
            if any(not _is_scoped(part) and self.defined[part.parent][name].is_automatic for part in parts):
                yield name

    def _asked_by(self, part: Part) -> list[str]:
        if part.id not in self._asked:
            definition = self.code.lines(part.path, part.line, part.end_line)
            parameters = _HEADER_END.split(definition, maxsplit=1)[0].partition("(")[2]
            words = _WORD.findall(" ".join([parameters, *_ASKED.findall(self.code.source(part))]))
            self._asked[part.id] = [word for word in dict.fromkeys(words) if word in self.anywhere]
        return self._asked[part.id]


def _is_scoped(fixture: Part) -> bool:
    """Whether only the tests beside or below it see it."""
    name = basename(fixture.path)
    return fixture.parent != fixture.path or name == "conftest.py" or is_named_as_test(name)
