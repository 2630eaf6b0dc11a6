"""The tests that `cargo test` runs, with the features that each needs."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from posixpath import dirname, join, normpath
from typing import Any

from librarian.features.test_selection.code import Code
from librarian.features.test_selection.conditions import Condition, holds, names_in, parsed, subsets
from librarian.features.test_selection.suites import NOT_BUILT, Case, Suite
from librarian.model.entity import ID_SEPARATOR
from librarian.sources.documents import at, several, string, strings

_MACRO = re.compile(r"^\w*test\w*!\s*[({]", re.M)
_CASE = re.compile(r"#\[(?:\w+::)*(?:test|rstest|test_case)\b")
_CFG = re.compile(r"^[ \t]*(?:#\[\w+\] *)?#\[cfg(\([^\]]{0,1000})", re.M)
_FILE_CFG = re.compile(r"^#!\[cfg(\([^\]]{0,1000})", re.M)
_MODULE = re.compile(r"\bmod\s+(\w+)\s*;")
_COMMENT = re.compile(r"//.*")
_ON = re.compile(
    r"test|unix|debug_assertions|panic=unwind|target_(?:os=linux|family=unix|arch=x86_64|env=gnu|endian=little"
    r"|pointer_width=64|has_atomic=\w+)"
)
_FEATURE = "feature="
_TARGETS = {"test": "tests", "bin": "src/bin", "example": "examples", "bench": "benches"}
_DEEPEST = 50  # Modules within modules, which a broken crate may declare in a circle.


def rust_cases(code: Code, paths: list[str]) -> Iterator[Case]:
    """Cargo matches any part of a test's full name, so the part within its file is enough, wherever that is mounted."""
    parents = dict(each for path in paths for each in _modules(code, path))
    suites: dict[tuple[str, ...], Suite] = {}

    def suite(path: str, attributes: str) -> Suite:
        conditions = _CFG.findall(attributes) + _FILE_CFG.findall(code.text(path))
        for _ in range(_DEEPEST):
            if path in parents:
                path, attributes = parents[path]
                conditions += _CFG.findall(attributes) + _FILE_CFG.findall(code.text(path))
        if (key := (path, *conditions)) not in suites:
            suites[key] = _suite(code, path, list(map(parsed, conditions)))
        return suites[key]

    for path in paths:
        if code.files[path].role == "test" and _MACRO.search(code.text(path)):
            # A macro names these tests, so they can only be run with all the others.
            plain = suite(path, "")
            every = replace(plain, launcher=(*plain.launcher, "--tests"))
            yield Case(every, every.relative(path), "", path, 1, path, path, path)
        for part in code.within(path) if _CASE.search(code.text(path)) else ():
            if part.is_function and _CASE.search(code.heading(part)):
                name = part.id.partition(ID_SEPARATOR)[2].partition("#")[0].replace(".", "::")
                around = [part]
                while around[-1].parent not in (path, None):
                    around.append(code.parts[around[-1].parent or ""])
                own = suite(path, "\n".join(map(code.heading, around)))
                yield Case(own, name, "", path, part.line, part.id, part.id, path)


def _modules(code: Code, path: str) -> Iterator[tuple[str, tuple[str, str]]]:
    """Each file that a `mod` line mounts, with this file and that line's attributes."""
    text, start = _COMMENT.sub("", code.text(path)), 0
    for found in _MODULE.finditer(text):
        attributes, start = re.split(r"[;{}]", text[start : found.start()])[-1], found.end()
        homes = (path.removesuffix(".rs"), dirname(path))
        files = (join(home, found[1] + ending) for home in homes for ending in (".rs", "/mod.rs"))
        if file := next((each for each in files if each in code.files and each != path), None):
            yield file, (path, attributes)


def _suite(code: Code, root: str, conditions: list[Condition]) -> Suite:
    """`root` is the first file of the test's crate."""
    folder = dirname(code.nearest(root, "Cargo.toml") or "")
    manifest, plain = code.document(join(folder, "Cargo.toml")), Suite(folder, "cargo", ("cargo", "test"))
    options, root = list[str](), plain.relative(root)
    if at(manifest, "workspace", "default-members") and (package := string(manifest, "package", "name")):
        options.append(f"--package={package}")
    for kind, home in _TARGETS.items():
        if kind in ("example", "bench") and root.startswith(f"{home}/"):
            options.append(f"--{home}")  # Cargo runs the tests in these only when asked.
        for target in several(manifest, kind):
            name, stated = string(target, "name"), string(target, "path")
            usual = [f"{home}/{name}.rs", f"{home}/{name}/main.rs"]
            usual += ["src/main.rs"] if kind == "bin" and name == string(manifest, "package", "name") else []
            if root in ([normpath(stated)] if stated else usual):
                conditions += [_FEATURE + each for each in strings(target, "required-features")]
    features = _feature_options(manifest, ("all", conditions))
    launcher = (*plain.launcher, *options, *(features or ()))
    return replace(plain, launcher=launcher, caveat=NOT_BUILT if features is None else "")


def _feature_options(manifest: dict[str, Any], condition: Condition) -> list[str] | None:
    """None if no choice of features makes the condition hold."""
    named = [name.removeprefix(_FEATURE) for name in names_in(condition) if name.startswith(_FEATURE)]
    for defaults in (["default"], []):
        for chosen in subsets(named):
            on = {_FEATURE + each for each in _implied(manifest, [*defaults, *chosen])}
            if holds(condition, lambda name: name in on or bool(_ON.fullmatch(name))):  # noqa: B023
                asked = ["--features", ",".join(chosen)] if chosen else []
                return asked if defaults else ["--no-default-features", *asked]
    return None


def _implied(manifest: dict[str, Any], features: Iterable[str]) -> set[str]:
    found, waiting = set[str](), list(features)
    while waiting:
        if (feature := waiting.pop()) not in found:
            found.add(feature)
            waiting += strings(manifest, "features", feature)
    return found
