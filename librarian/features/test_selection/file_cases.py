"""The tests that are selected a file or a class at a time: Ruby's, PHP's, C#'s, and those of unknown runners."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname, join, splitext

from librarian.features.test_selection.code import Code, above
from librarian.features.test_selection.suites import Case, Suite

_TEST_NAME = re.compile(r"^test[_-]|[._-](?:test|spec|unittest)s?$|[a-z0-9](?:Tests?|Spec|Suite)$")
_HELPER_NAME = re.compile(r"(?:^|[_-])(?:helpers?|utils?|support|common)$")
_UNKNOWN = Suite("", "unknown")
_LOAD_EACH = "require File.expand_path(ARGV.shift) until ARGV.empty?"  # Given several files, Ruby runs the first.
_ABSTRACT_PHP = re.compile(r"^(?:abstract class|trait) ", re.M)
_DOTNET_CASE = re.compile(r"[\[,] ?(?:\w*(?:Fact|Theory|TestMethod)|Test|TestCase|TestCaseSource)\b")


def is_named_as_test(path: str) -> bool:
    stem = splitext(basename(path))[0]
    return bool(_TEST_NAME.search(stem)) and not _HELPER_NAME.search(stem)


def whole_file(suite: Suite, path: str) -> Case:
    return Case(suite, suite.relative(path), suite.relative(path), path, 1, path, path, path)


def file_cases(code: Code, paths: list[str]) -> Iterator[Case]:
    for path in paths:
        if code.files[path].role == "test" and (is_named_as_test(path) or path.endswith(".bats")):
            if path.endswith(".rb") and path.startswith("app/"):  # Such as Rails' `test_controller.rb`.
                continue
            suite = _ruby_suite(code, path) if path.endswith(".rb") else _UNKNOWN
            if path.endswith(".php"):
                if _ABSTRACT_PHP.search(code.text(path)):
                    continue
                suite = _php_suite(code, path)
            yield whole_file(suite, path)


def _ruby_suite(code: Code, path: str) -> Suite:
    if not (marker := code.nearest(path, "Gemfile", ".rspec", "Rakefile")):
        return _UNKNOWN
    folder = dirname(marker)
    bundled = ("bundle", "exec") if code.nearest(path, "Gemfile") else ()
    helpers = (path, join(folder, "spec/spec_helper.rb"))
    if path.endswith("_spec.rb") and not any("minitest/" in code.text(each) for each in helpers):
        return Suite(folder, "rspec", (*bundled, "rspec"))
    if join(folder, "bin/rails") in code.files:
        return Suite(folder, "rails", ("bin/rails", "test"))
    tests = "-Ispec" if path.endswith("_spec.rb") else "-Itest"
    return Suite(folder, "minitest", (*bundled, "ruby", "-Ilib", tests, "-e", _LOAD_EACH))


def _php_suite(code: Code, path: str) -> Suite:
    settings = code.nearest(path, "phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml")
    manifest = code.nearest(settings or path, "composer.json") or ""
    folder, required = dirname(manifest), code.text(manifest)
    if not (path.endswith("Test.php") and manifest and (settings or "phpunit" in required or "pestphp" in required)):
        return _UNKNOWN
    runner = "pest" if '"pestphp/pest"' in required else "phpunit"
    options = ("-c", Suite(folder, "").relative(settings)) if settings and dirname(settings) != folder else ()
    return Suite(folder, runner, (f"vendor/bin/{runner}", *options))


def dotnet_cases(code: Code, paths: list[str]) -> Iterator[Case]:
    """A filter matches any part of a test's full name, so a class's own name is enough."""
    projects = {dirname(path): basename(path) for path in code.files if path.endswith(".csproj")}
    for path in paths:
        folder = next((each for each in above(path) if each in projects), None)
        if folder is None or code.files[path].role != "test":
            yield from file_cases(code, [path])
            continue
        suite = Suite(folder, "dotnet", ("dotnet", "test", f"./{projects[folder]}"))
        for owner in code.within(path):
            if owner.kind == "class" and "abstract " not in code.heading(owner):
                methods = (part for each in code.lineage(owner.id) for part in code.members.get(each, ()))
                if any(part.is_function and _DOTNET_CASE.search(code.heading(part)) for part in methods):
                    yield Case(suite, owner.name, owner.name, path, owner.line, owner.id, owner.id, owner.id)
