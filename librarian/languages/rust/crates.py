"""Finds crates by their Cargo manifests, and modules by the files that declare them."""

import posixpath
import re
import tomllib
from typing import Any, NamedTuple

from librarian.languages.semantics import Files, Location, directories_above, joined

_MANIFEST = "Cargo.toml"
_TARGET_FOLDERS = ("tests", "examples", "benches", "src/bin")  # Each file right in one is a crate.
_DEPENDENCY_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")


class _Package(NamedTuple):
    name: str
    library: str | None
    library_name: str
    roots: tuple[str, ...]  # The files that its manifest names as targets, or that are by default.
    dependencies: dict[str, dict[str, Any]]  # By the name that code uses.


def locate(files: Files, importer: str, module: str) -> Location | None:
    if module.endswith(".rs"):
        return _file(files, joined(posixpath.dirname(importer), module)) or Location()
    if module.startswith("./"):
        path = joined(_folder_of(files, importer), module.replace("/r#", "/"))
        return _file(files, f"{path}.rs") or _file(files, f"{path}/mod.rs") or Location()
    first, *rest = module.split("::")
    start: str | None = importer
    if first == "crate":
        start = files.once(_root, importer)
    elif first == "super":
        start = _parent(files, importer)
        while start and rest[:1] == ["super"]:
            start, rest = _parent(files, start), rest[1:]
    elif first != "self" and not (start := files.once(_crate, _package_of(files, importer), first)):
        # Before the 2018 edition, a path started from the crate's root.
        start = files.once(_root, importer)
        if not rest or first not in files.once(_declared, start):
            return None
        rest.insert(0, first)
    return Location(start, members=tuple(rest))


def submodule(files: Files, path: str, name: str) -> Location | None:
    """A module whose `mod` line is written by a macro."""
    found = locate(files, path, f"./{name}")
    return found if found and found.path and found.path != path else None


def _file(files: Files, path: str) -> Location | None:
    return Location(path) if files.exists(path) else None


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _manifest(files: Files, folder: str) -> dict[str, Any]:
    try:
        return tomllib.loads(files.text(joined(folder, _MANIFEST)))
    except (tomllib.TOMLDecodeError, RecursionError):
        return {}  # The dependency map reports it. Cargo's default layout is then assumed.


def _package(files: Files, folder: str) -> _Package:
    manifest = files.once(_manifest, folder)
    name, library = str(_table(manifest.get("package")).get("name", "")), _table(manifest.get("lib"))
    targets = [
        one
        for kind in ("bin", "test", "example", "bench")
        if isinstance(found := manifest.get(kind), list)
        for one in found
    ]
    stated = [
        library.get("path", "src/lib.rs"),
        *(_table(one).get("path") for one in targets),
        "src/main.rs",
        "build.rs",
    ]
    roots = [joined(folder, str(path)) for path in stated if path]
    tables = [manifest, *map(_table, _table(manifest.get("target")).values())]
    dependencies = {
        key.replace("-", "_"): {"key": key, **_table(value)}
        for table in tables
        for kind in _DEPENDENCY_TABLES
        for key, value in _table(table.get(kind)).items()
    }
    own = roots[0] if files.exists(roots[0]) else None
    return _Package(
        name, own, str(library.get("name", name)).replace("-", "_"), tuple(filter(files.exists, roots)), dependencies
    )


def _packages(files: Files) -> dict[str, _Package]:
    return {folder: _package(files, folder) for folder in map(posixpath.dirname, files.named(_MANIFEST))}


def _package_of(files: Files, path: str) -> str:
    packages = files.once(_packages)
    return next((folder for folder in directories_above(path) if folder in packages), "")


def _crate(files: Files, folder: str, name: str) -> str | None:
    """The root of the library that a package knows by this name: its own, or one that it depends on."""
    packages = files.once(_packages)
    if folder not in packages:
        return None
    if name == packages[folder].library_name and packages[folder].library:
        return packages[folder].library
    dependencies = packages[folder].dependencies
    if name not in dependencies:  # A library may have another name than its package.
        wanted = {one["key"] for one in dependencies.values()}
        return next((one.library for one in packages.values() if one.library_name == name and one.name in wanted), None)
    entry, home = dependencies[name], folder
    for above in directories_above(joined(folder, _MANIFEST)) if entry.get("workspace") else ():
        shared = _table(_table(files.once(_manifest, above).get("workspace")).get("dependencies"))
        if entry["key"] in shared:
            entry, home = {"key": entry["key"], **_table(shared[entry["key"]])}, above
            break
    if found := "path" in entry and packages.get(joined(home, str(entry["path"]))):
        return found.library
    # With no path, `[patch]` is what points it at a package of the same repository.
    return next((one.library for one in packages.values() if one.name == entry.get("package", entry["key"])), None)


def _declared(files: Files, path: str) -> frozenset[str]:
    return frozenset(re.findall(r"\bmod\s+(\w+)\s*;", files.text(path)))


def _is_root(files: Files, path: str) -> bool:
    folder, name = posixpath.split(path)
    home = _package_of(files, path)
    package = files.once(_packages).get(home)
    if name in ("lib.rs", "main.rs") or (package and path in package.roots):
        return True
    return folder in (joined(home, one) for one in _TARGET_FOLDERS) and not _declaring(files, path)


def _folder_of(files: Files, path: str) -> str:
    """Where the files of a module's own modules are."""
    folder, name = posixpath.split(path)
    return folder if name == "mod.rs" or _is_root(files, path) else path.removesuffix(".rs")


def _declaring(files: Files, path: str) -> str | None:
    """The file that has `mod name;` for this one. Files are read only where the layout leaves a choice."""
    folder, name = posixpath.split(posixpath.dirname(path) if path.endswith("/mod.rs") else path.removesuffix(".rs"))
    package = files.once(_packages).get(_package_of(files, path))
    roots = [one for one in (package.roots if package else ()) if posixpath.dirname(one) == folder]
    usual = [joined(folder, "mod.rs"), f"{folder}.rs", joined(folder, "lib.rs"), joined(folder, "main.rs")]
    found = [one for one in dict.fromkeys([*usual, *roots]) if one != path and files.exists(one)]
    if len(found) == 1 and posixpath.basename(folder) not in ("tests", "examples", "benches", "bin"):
        return found[0]
    return next((one for one in found if name in files.once(_declared, one)), None)


def _parent(files: Files, path: str) -> str | None:
    return None if _is_root(files, path) else _declaring(files, path)


def _root(files: Files, path: str) -> str:
    seen = {path}
    while (parent := _parent(files, path)) and parent not in seen:
        seen.add(path := parent)
    home = _package_of(files, path)
    package = files.once(_packages).get(home)
    sources = posixpath.dirname(package.library) if package and package.library else home
    is_source = "src" in path.split("/") or (sources != home and path.startswith(f"{sources}/"))
    is_astray = package and package.roots and not _is_root(files, path) and is_source
    return package.roots[0] if package and is_astray else path  # Its `mod` has a `#[path]`, or is in an inline module.
