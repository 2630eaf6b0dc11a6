"""Resolves an import specifier to a file: relative, through `tsconfig.json`, or in a workspace package."""

import json
import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from librarian.languages.facts import Problem
from librarian.languages.semantics import APPLICATION, COMPONENT, Files, Location, directories_above, joined
from librarian.languages.typescript import automatic
from librarian.text import without_comments

_EXTENSIONS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".d.ts", ".vue", ".svelte")
_COMPILED = re.compile(r"(\.d)?\.[mc]?[jt]sx?$")
_BUILD_FOLDER = re.compile(r"^(?:dist|lib|build|out)(?:/(?:esm?|cjs|types|src))?(?=/|$)")
_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*"?)|//.*|/\*(?s:.*?)(?:\*/|\Z)')
_TRAILING_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*"?)|,(?=\s*[\]}])')
_CONFIGURATIONS = ("tsconfig.json", "jsconfig.json")
_MAX_EXTENDS = 16  # Configurations read for one file.
_CONSEQUENCE = "so imports through its paths count as outside the repository"


class Aliases(NamedTuple):
    base_url: str | None = None
    paths: Mapping[str, Any] = {}
    paths_folder: str = ""


def locate(files: Files, importer: str, module: str) -> Location | None:
    if module == APPLICATION:
        return automatic.application(files, importer)
    if module.startswith(COMPONENT):
        return automatic.component(files, importer, module.removeprefix(COMPONENT))
    folder, module = posixpath.dirname(importer), module.partition("?")[0]
    if module.startswith("."):
        return Location(_file_at(files, joined(folder, module)))
    found = files.once(_bare, folder, module)
    return Location(found) if found else None


def broken_configurations(files: Files) -> Iterator[tuple[str, Problem]]:
    """Each `tsconfig.json` that cannot be read, and each such file that one extends or refers to."""
    paths = [path for name in _CONFIGURATIONS for path in files.named(name)]
    seen = set(paths)
    for path in paths:
        config = _parsed(files.text(path))
        if isinstance(config, Problem):
            yield path, config
            continue
        for specifier in _strings([config.get("extends"), config.get("references")]):
            if (other := _config_at(files, path, specifier)) and other not in seen:
                seen.add(other)
                paths.append(other)


def _bare(files: Files, folder: str, module: str) -> str | None:
    for aliases in files.once(_aliases_for, folder):
        base = aliases.paths_folder if aliases.base_url is None else aliases.base_url
        candidates = [joined(base, target) for target in _mapped(aliases.paths, module)]
        candidates += [] if aliases.base_url is None else [joined(base, module)]
        if found := next(filter(None, (_file_at(files, path) for path in candidates)), None):
            return found
    if found := next(filter(None, (_file_at(files, path) for path in automatic.aliased(files, folder, module))), None):
        return found
    if module.startswith("#"):
        package = next((one for one in _upward(folder) if files.exists(joined(one, "package.json"))), "")
        return _source_of(files, package, _mapped(_manifest(files, package).get("imports"), module))
    name, subpath = _split(module)
    home = files.once(_packages).get(name)
    return None if home is None else _entry(files, home, subpath)


def _upward(folder: str) -> Iterator[str]:
    return directories_above(joined(folder, "file"))


def _split(module: str) -> tuple[str, str]:
    parts = module.split("/")
    length = 2 if module.startswith("@") else 1
    return "/".join(parts[:length]), "/".join(parts[length:])


def _file_at(files: Files, path: str, through_manifest: bool = True) -> str | None:
    """`./x.js` may mean `x.ts`, which the compiler prefers."""
    stem = _COMPILED.sub("", path)
    candidates = [stem + extension for extension in (".ts", ".tsx", ".mts", ".cts") if stem != path]
    candidates += [path, *(stem + extension for extension in _EXTENSIONS)]
    candidates += [joined(path, "index" + extension) for extension in _EXTENSIONS]
    found = next(filter(files.exists, candidates), None)
    if not found and through_manifest and files.exists(joined(path, "package.json")):
        return _entry(files, path, "")
    return found


def _entry(files: Files, package: str, subpath: str) -> str | None:
    manifest = _manifest(files, package)
    exports = manifest.get("exports")
    if not (isinstance(exports, dict) and any(key.startswith(".") for key in exports)):
        exports = {".": exports}
    targets = _mapped(exports, f"./{subpath}" if subpath else ".")
    if subpath:
        return _source_of(files, package, [*targets, subpath, f"src/{subpath}"])
    fields = _strings([manifest.get(field) for field in ("source", "types", "module", "main")])
    # A root `index.js` beside `src/index.ts` only loads the build.
    return _source_of(files, package, [*targets, "src/index.ts", *fields, "src/index", "index"])


def _source_of(files: Files, package: str, targets: list[str]) -> str | None:
    """A manifest names built files, which are seldom committed. Their sources usually mirror them under `src`."""
    paths = [path for target in targets for path in (_BUILD_FOLDER.sub("src", joined(target)), target)]
    found = [path for path in (_file_at(files, joined(package, path), False) for path in paths) if path]
    return next((path for path in found if "/src/" in f"/{path}"), found[0] if found else None)


def _mapped(patterns: object, module: str) -> list[str]:
    """The targets of the exact key, or of the pattern with the longest prefix."""
    if not isinstance(patterns, dict):
        return []
    if module in patterns:
        return _strings(patterns[module])
    for pattern in sorted(patterns, key=lambda pattern: -pattern.find("*")):
        prefix, star, suffix = pattern.partition("*")
        if star and module.startswith(prefix) and module[len(prefix) :].endswith(suffix):
            middle = module[len(prefix) : len(module) - len(suffix)]
            return [target.replace("*", middle) for target in _strings(patterns[pattern])]
    return []


def _strings(value: object) -> list[str]:
    found, pending = [], [value]
    for item in pending:
        if isinstance(item, str):
            found.append(item)
        elif isinstance(item, list | dict):
            pending += item.values() if isinstance(item, dict) else item
    return found


def _packages(files: Files) -> dict[str, str]:
    """Every named package of the repository, whichever tool links them. The shallowest wins a name."""
    found: dict[str, str] = {}
    for path in sorted(files.named("package.json"), key=lambda path: path.count("/")):
        name = files.once(_json, path).get("name")
        if isinstance(name, str) and "node_modules/" not in path:
            found.setdefault(name, posixpath.dirname(path))
    return found


def _aliases_for(files: Files, folder: str) -> list[Aliases]:
    """Those of the nearest configuration, then of the ones that it lists as `references`."""
    candidates = (joined(one, name) for one in _upward(folder) for name in _CONFIGURATIONS)
    nearest = next(filter(files.exists, candidates), None)
    if nearest is None:
        return []
    referenced = [_config_at(files, nearest, one) for one in _strings(files.once(_json, nearest).get("references"))]
    return [files.once(_aliases, path) for path in [nearest, *filter(None, referenced)]]


def _aliases(files: Files, path: str) -> Aliases:
    aliases, pending, seen = Aliases(), [path], {path}
    for _ in range(_MAX_EXTENDS):
        if not pending:
            break
        current = pending.pop()
        config, folder = files.once(_json, current), posixpath.dirname(current)
        options = config["compilerOptions"] if isinstance(config.get("compilerOptions"), dict) else {}
        if aliases.base_url is None and isinstance(options.get("baseUrl"), str):
            aliases = aliases._replace(base_url=joined(folder, options["baseUrl"]))
        if not aliases.paths and isinstance(options.get("paths"), dict):
            aliases = aliases._replace(paths=options["paths"], paths_folder=folder)
        extended = [_config_at(files, current, one) for one in _strings(config.get("extends"))]
        pending += [one for one in extended if one and one not in seen]
        seen.update(pending)
    return aliases


def _config_at(files: Files, referrer: str, specifier: str) -> str | None:
    name, subpath = _split(specifier)
    package = files.once(_packages).get(name)
    path = joined(posixpath.dirname(referrer), specifier) if package is None else joined(package, subpath)
    return next(filter(files.exists, (path, f"{path}.json", joined(path, "tsconfig.json"))), None)


def _manifest(files: Files, package: str) -> dict[str, Any]:
    return files.once(_json, joined(package, "package.json"))


def _json(files: Files, path: str) -> dict[str, Any]:
    value = _parsed(files.text(path))
    return {} if isinstance(value, Problem) else value


def _parsed(text: str) -> dict[str, Any] | Problem:
    """JSON with comments and trailing commas. The compiler takes an empty file too."""
    plain = _TRAILING_COMMA.sub(r"\1", without_comments(_COMMENT, text))
    try:
        value = json.loads(plain) if plain.strip() else {}
    except (ValueError, RecursionError) as error:
        return Problem(getattr(error, "lineno", 1), f"not valid JSON, {_CONSEQUENCE}")
    return value if isinstance(value, dict) else Problem(1, f"not a JSON object, {_CONSEQUENCE}")
