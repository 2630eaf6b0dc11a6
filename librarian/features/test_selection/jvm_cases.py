"""The tests that Maven and Gradle run, with the goal or task that runs each."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache
from posixpath import dirname, join, splitext
from xml.etree.ElementTree import Element

from librarian.features.test_selection.code import Code, above
from librarian.features.test_selection.file_cases import file_cases
from librarian.features.test_selection.suites import Case, Suite
from librarian.model.entity import ID_SEPARATOR
from librarian.sources.documents import Malformed, from_xml

_CASE = re.compile(r"@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)\b")
_PACKAGE = re.compile(r"^[ \t]*package\s+([\w.]+)", re.M)
_ABSTRACT = re.compile(r"\babstract\s+class")
_GRADLE_FILES = ("build.gradle", "build.gradle.kts")
_FAILSAFE = "build/plugins/plugin[artifactId='maven-failsafe-plugin']"
_FAILSAFE_NAMES = ("**/IT*", "**/*IT", "**/*ITCase")
_NO_UNIT_TESTS = "-Dsurefire.failIfNoSpecifiedTests=false"
_SOURCE_SET = re.compile(r"src/(\w+)/(?:java|kotlin)/")
_ANDROID = re.compile(r"^android\s*\{|\bandroid[.-]?(?:application|library|feature)\b", re.M | re.I)
_PLAIN_ANDROID = re.compile(r"\bcom\.android\.(?:application|library)\b")
_ANDROID_SET = re.compile(r"(test|androidUnitTest|androidTest|androidInstrumentedTest)(\w*?)(Debug|Release)?")
_FLAVOR = re.compile(r"""(?:(?:create|register)\(\s*["'](\w+)["']\s*\)|\b(\w+))\s{0,9}\{|[{}]""")
_DIMENSION = re.compile(r"""\bdimension[ =(]{1,4}["']?([\w.]+)""")
_NAMED_VARIANT = re.compile(r"gradlew? .{0,200}?\btest([A-Z]\w*?)Debug")
_NO_TASK = "The Gradle task for these tests is not known, so the command may run none of them."


def jvm_cases(code: Code, paths: list[str]) -> Iterator[Case]:
    builds = _Builds(code)
    for path in paths:
        if code.files[path].role != "test" or "/src/main/" in f"/{path}":
            continue
        suite = builds.suite(path)
        cases = list(_methods(code, suite, path)) if suite else []
        yield from cases or ([] if _ABSTRACT.search(code.text(path)) else file_cases(code, [path]))


class _Builds:
    def __init__(self, code: Code) -> None:
        self.code = code
        self.pom, self.flavor = cache(self._pom), cache(self._flavor)

    def suite(self, path: str) -> Suite | None:
        if not (build := self.code.nearest(path, "pom.xml", *_GRADLE_FILES)):
            return None
        return self._maven(path, dirname(build)) if build.endswith("pom.xml") else self._gradle(path, build)

    def _maven(self, path: str, module: str) -> Suite:
        code = self.code
        root = [module, *(each for each in above(module) if "<module>" in code.text(join(each, "pom.xml")))][-1]
        tool = "./mvnw" if join(root, "mvnw") in code.files else "mvn"
        # The modules that it needs are built too, and they have none of the named tests.
        scope = ("-pl", Suite(root, "").relative(module), "-am") if root != module else ()
        if (profile := self._failsafe_profile(path)) is None:
            return Suite(root, "maven", (tool, "test", *scope, *([_NO_UNIT_TESTS] if scope else [])))
        # Failsafe 3 renamed its property.
        lenient = [f"-D{name}.failIfNoSpecifiedTests=false" for name in ("it", "failsafe") if scope]
        options = (*scope, *([f"-P{profile}"] if profile else []), "-Dtest=none", _NO_UNIT_TESTS, *lenient)
        return Suite(root, "failsafe", (tool, "verify", *options))

    def _failsafe_profile(self, path: str) -> str | None:
        """The profile in which Failsafe runs this file: empty if it needs none, and None if Failsafe does not."""
        poms = [self.pom(file) for folder in above(path) if (file := join(folder, "pom.xml")) in self.code.files]
        plugins = [each for pom in poms for each in pom.iterfind(".//plugin[artifactId='maven-failsafe-plugin']")]
        is_bound = any(each.find(".//goals[goal='integration-test']") is not None for each in plugins)
        if not (is_bound or any(pom.findtext("parent/artifactId") == "spring-boot-starter-parent" for pom in poms)):
            return None
        globs = [(each.text or "").strip() for plugin in plugins for each in plugin.iterfind(".//includes/include")]
        name = splitext(path)[0]
        if not any(fnmatchcase(name, "*" + re.sub(r"\.(?:java|class|\*)$", "", g)) for g in globs or _FAILSAFE_NAMES):
            return None
        holders = [*poms, *(profile for pom in poms for profile in pom.iterfind("profiles/profile"))]
        return next((each.findtext("id", "").strip() for each in holders if each.find(_FAILSAFE) is not None), None)

    def _pom(self, file: str) -> Element:
        try:
            return from_xml(self.code.text(file))
        except Malformed:  # Maven then refuses to run, and says why.
            return Element("project")

    def _gradle(self, path: str, build: str) -> Suite:
        code, module, script = self.code, dirname(build), self.code.text(build)
        settings = code.nearest(path, "settings.gradle", "settings.gradle.kts")
        root = dirname(settings or build)
        tool = "./gradlew" if join(root, "gradlew") in code.files else "gradle"
        launcher = (tool, *(("-p", Suite(root, "").relative(module)) if root != module else ()))
        found = _SOURCE_SET.search(Suite(module, "").relative(path))
        source_set = found[1] if found else "test"
        if _ANDROID.search(script) and (android := _ANDROID_SET.fullmatch(source_set)):
            # Android's `test` only gathers each variant's task, and refuses `--tests`.
            variant = (android[2] or self.flavor(build, root)) + (android[3] or "Debug")
            if android[1] in ("test", "androidUnitTest"):
                return Suite(root, "gradle", (*launcher, f"test{variant}UnitTest"))
            return Suite(root, "android", (*launcher, f"connected{variant}AndroidTest"))
        if source_set == "commonTest" and "jvm" in script:
            return Suite(root, "gradle", (*launcher, "jvmTest"))
        # A test suite's task has the name of its source set.
        if source_set.endswith("Test") and source_set != "commonTest":
            return Suite(root, "gradle", (*launcher, source_set))
        return Suite(root, "gradle", (*launcher, "test"), "" if source_set == "test" else _NO_TASK)

    def _flavor(self, build: str, root: str) -> str:
        """The first product flavor of each dimension. Where a plugin of the project's makes them, the one in its CI."""
        code, script = self.code, self.code.text(build)
        block, depth, name, start, first = script.partition("productFlavors")[2], 0, "", 0, dict[str, str]()
        for found in _FLAVOR.finditer(block):
            depth += -1 if found[0] == "}" else 1
            if depth == 2 and found[0] != "}":
                name, start = found[1] or found[2] or "", found.end()
            elif depth == 1 and found[0] == "}" and name not in ("", "all", "configureEach", "forEach"):
                first.setdefault("".join(_DIMENSION.findall(block[start : found.start()])[:1]), name)
            elif depth <= 0:
                break
        if first or _PLAIN_ANDROID.search(script):
            order = script.partition("flavorDimensions")[2]
            return "".join(first[each][0].upper() + first[each][1:] for each in sorted(first, key=order.find))
        logic = tuple(join(root, folder) for folder in ("build-logic/", "buildSrc/"))
        if not any("productFlavors" in code.text(path) for path in code.files if path.startswith(logic)):
            return ""
        guides = (path for path in code.files if path.startswith(".github/workflows/") or path == "README.md")
        return next((name for path in guides for name in _NAMED_VARIANT.findall(code.text(path))), "")


def _methods(code: Code, suite: Suite, path: str) -> Iterator[Case]:
    package = "".join(f"{name}." for name in _PACKAGE.findall(code.text(path))[:1])
    for owner in code.within(path):
        if owner.kind != "class" or _ABSTRACT.search(code.heading(owner)):
            continue
        lineage, group = code.lineage(owner.id), package + owner.id.partition(ID_SEPARATOR)[2].replace(".", "$")
        methods = {part.name: part for each in reversed(lineage) for part in code.members.get(each, ())}
        for name, part in methods.items():
            is_old_style = "TestCase" in lineage and name.startswith("test")
            if part.is_function and (is_old_style or _CASE.search(code.heading(part))):
                node, line = (part.id, part.line) if part.parent == owner.id else (f"{owner.id}.{name}", owner.line)
                named = f"{group}{'.' if suite.runner == 'gradle' else '#'}{name.strip('`')}"
                yield Case(suite, named, group, path, line, node, part.id, owner.id)
