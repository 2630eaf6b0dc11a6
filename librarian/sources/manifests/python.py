"""pip, setuptools, Poetry, PDM, Pipenv and uv."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement

from librarian.sources.documents import (
    Lines,
    Malformed,
    at,
    from_ini,
    from_json,
    from_toml,
    several,
    string,
    strings,
    table,
)
from librarian.sources.manifests.facts import Dependency, EntryPoint, Locked, Manifest, Scope

_AFTER_REQUIREMENT = re.compile(r"[;#\\]|\s--")  # A marker, a comment, a continued line, or pip's options.
_RANGE = re.compile(r"(?=[(<>=!~@])\(?([^)]*)")
_EGG = re.compile(r"[#&]egg=([\w.-]+)")
_FOR_DEVELOPERS = re.compile(r"(?<![a-z])(?:dev|develop\w*|test\w*|docs?|lint\w*|typing|types|ci|build)(?![a-z])", re.I)


def pyproject(path: str, text: str) -> Manifest:
    document, lines = from_toml(text), Lines(text)
    project, poetry, uv = table(document, "project"), table(document, "tool", "poetry"), table(document, "tool", "uv")
    about = poetry | project
    lists: list[tuple[Scope, tuple[str, ...], Any]] = [
        ("runtime", ("project", "dependencies"), project.get("dependencies")),
        ("build", ("build-system",), at(document, "build-system", "requires")),
        ("dev", ("dev-dependencies",), uv.get("dev-dependencies")),
    ]
    for name, extra in table(project, "optional-dependencies").items():
        lists.append((_scope(name, "optional"), ("optional-dependencies", name), extra))
    for keys in (("dependency-groups",), ("tool", "pdm", "dev-dependencies")):
        lists += [("dev", (keys[-1], name), group) for name, group in table(document, *keys).items()]
    found = [one for scope, keys, values in lists for one in _listed(strings(values), scope, lines, keys)]
    found += _tabled(table(poetry, "dependencies"), "runtime", lines, "tool.poetry.dependencies")
    found += _tabled(table(poetry, "dev-dependencies"), "dev", lines, "tool.poetry.dev-dependencies")
    for name, group in table(poetry, "group").items():
        found += _tabled(table(group, "dependencies"), "dev", lines, f"tool.poetry.group.{name}.dependencies")
    scripts = table(poetry, "scripts") | table(project, "gui-scripts") | table(project, "scripts")
    return Manifest(
        bool(about),
        string(about, "name"),
        string(about, "version"),
        string(about, "license") or string(about, "license", "text"),
        [*strings(uv, "workspace", "members"), *(f"!{each}" for each in strings(uv, "workspace", "exclude"))],
        [_script(name, string(target), lines.of("scripts", name)) for name, target in scripts.items()],
        found,
    )


def setup_script(path: str, text: str) -> Manifest:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise Malformed(f"it is not valid Python ({error})") from error
    nodes = list(ast.walk(tree))
    assigned = {getattr(node.targets[0], "id", None): node.value for node in nodes if isinstance(node, ast.Assign)}
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    setups = [call for call in calls if getattr(call.func, "id", getattr(call.func, "attr", "")) == "setup"]
    given, computed = {}, []
    for keyword in (keyword for call in setups for keyword in call.keywords):
        value = assigned.get(keyword.value.id, keyword.value) if isinstance(keyword.value, ast.Name) else keyword.value
        try:
            given[keyword.arg or ""] = ast.literal_eval(value)
        except (ValueError, TypeError, RecursionError):
            computed.append(keyword.arg)
    manifest = _setuptools(given, Lines(text), is_package=any(call.keywords for call in setups))
    if "install_requires" in computed:
        manifest.problem = "it computes install_requires, and is never run"
    return manifest


def setup_config(path: str, text: str) -> Manifest:
    sections = from_ini(text)
    given: dict[str, Any] = table(sections, "metadata") | table(sections, "options")
    given |= {key: table(sections, f"options.{key}") for key in ("extras_require", "entry_points")}
    if string(given, "version").startswith(("attr:", "file:")):
        del given["version"]
    return _setuptools(given, Lines(text), is_package="name" in given)


def pipfile(path: str, text: str) -> Manifest:
    document, lines = from_toml(text), Lines(text)
    runtime = _tabled(table(document, "packages"), "runtime", lines, "packages")
    return Manifest(dependencies=[*runtime, *_tabled(table(document, "dev-packages"), "dev", lines, "dev-packages")])


def requirements(path: str, text: str) -> Manifest:
    """A file that pip-compile or uv wrote is a lock file: most of its lines are nobody's choice."""
    scope, manifest = _scope("/".join(path.split("/")[-2:]), "runtime"), Manifest()
    is_compiled = bool(re.search(r"^[ \t]*# via\b|  # via |^#.*(?:pip[- ]compile|uv export)", text, re.M))
    for number, line in enumerate(text.split("\n"), 1):
        if found := _requirement(line):
            name, wanted = found
        elif not line.lstrip().startswith("#") and (egg := _EGG.search(line)):
            name, wanted = egg[1], ""
        else:
            continue
        manifest.dependencies.append(Dependency(name, wanted, "indirect" if is_compiled else scope, number))
        if pinned := re.fullmatch(r"===?\s*([\w.!+-]+)", wanted):
            manifest.locked.append(Locked(name, pinned[1]))
    return manifest


def lock(path: str, text: str) -> Manifest:
    document = from_toml(text)
    packages = [*several(document, "package"), *several(document, "packages")]
    return Manifest(locked=[Locked(string(each, "name"), string(each, "version")) for each in packages])


def pipfile_lock(path: str, text: str) -> Manifest:
    document = from_json(text)
    packages = table(document, "develop") | table(document, "default")
    return Manifest(locked=[Locked(name, string(each, "version").lstrip("=")) for name, each in packages.items()])


def _setuptools(given: dict[str, Any], lines: Lines, is_package: bool) -> Manifest:
    def entries(*keys: str) -> list[str]:
        value = at(given, *keys)
        return [
            line for each in strings(list(value) if isinstance(value, tuple) else value) for line in each.split("\n")
        ]

    found = [*_listed(entries("install_requires"), "runtime", lines, ("install_requires",))]
    found += _listed(entries("tests_require"), "dev", lines, ("tests_require",))
    for extra in map(str, table(given, "extras_require")):
        found += _listed(entries("extras_require", extra), _scope(extra, "optional"), lines, ("extras_require", extra))
    pairs = (each.partition("=") for each in entries("entry_points", "console_scripts") if "=" in each)
    scripts = [_script(name.strip(), target, lines.of("console_scripts", name)) for name, _, target in pairs]
    name, version, license = (string(given, key) for key in ("name", "version", "license"))
    return Manifest(is_package, name, version, license, [], scripts, found)


def _listed(entries: Iterable[str], scope: Scope, lines: Lines, keys: tuple[str, ...]) -> Iterator[Dependency]:
    for name, wanted in filter(None, map(_requirement, entries)):
        yield Dependency(name, wanted, scope, lines.of(*keys, name))


def _requirement(written: str) -> tuple[str, str] | None:
    """Its name and its range. The range stays as written: `packaging` would reorder it, and refuses old ones."""
    named, *ranges = _RANGE.split(_AFTER_REQUIREMENT.split(written)[0], maxsplit=1)
    try:
        return Requirement(named.strip()).name, ranges[0].strip() if ranges else ""
    except InvalidRequirement:
        return None


def _tabled(entries: dict[str, Any], scope: Scope, lines: Lines, key: str) -> Iterator[Dependency]:
    for name, value in entries.items():
        if name != "python":
            wanted = " || ".join(string(each) or string(each, "version") for each in several(value))
            yield Dependency(name, wanted, "optional" if at(value, "optional") else scope, lines.of(key, name))


def _script(name: str, target: str, line: int) -> EntryPoint:
    module = target.partition(":")[0].strip().replace(".", "/")
    return EntryPoint(name, [f"{root}{module}{end}" for root in ("", "src/") for end in (".py", "/__init__.py")], line)


def _scope(name: str, otherwise: Scope) -> Scope:
    return "dev" if _FOR_DEVELOPERS.search(name) else otherwise
