"""npm, pnpm, Yarn and Bun."""

import re

from librarian.sources.documents import Lines, at, from_json, from_yaml, several, string, strings, table
from librarian.sources.manifests.facts import Dependency, EntryPoint, Locked, Manifest, Scope

_SECTIONS: dict[str, Scope] = {
    "dependencies": "runtime",
    "optionalDependencies": "optional",
    "peerDependencies": "peer",
    "devDependencies": "dev",
}
_YARN_ENTRY = re.compile(r'^([^\s#][^\n]*):\n(?:[ \t][^\n]*\n){0,3}?  version:? "?([^"\n]+)', re.M)
_NAME_AND_RANGE = re.compile(r"(@?[^@]+)@(?:npm:)?(.*)")
_NAME = r"(?:@[\w.-]+/)?\w[\w.-]*"
# Another package, installed under this name. Yarn also writes `npm:` before a plain range.
_ALIAS = re.compile(rf"(?:npm:(?!\d[^@]*$)|(?P<local>workspace:)(?=.+@))(?P<name>{_NAME})(?:@(?P<range>.*))?")
_BEFORE_ALIASED_VERSION = re.compile(rf"^(?:/{_NAME}[@/]|(?:npm:)?{_NAME}@)")  # The first is pnpm's, before version 9.


def package(path: str, text: str) -> Manifest:
    document, lines = from_json(text), Lines(text)
    name = string(document, "name")
    dependencies = [
        _dependency(each, string(wanted), scope, lines.of(key, each))
        for key, scope in _SECTIONS.items()
        for each, wanted in table(document, key).items()
    ]
    commands = {name: string(document, "bin")} if string(document, "bin") else table(document, "bin")
    entry_points = [EntryPoint(each, _sources(string(file)), lines.of("bin")) for each, file in commands.items()]
    exported = at(document, "exports", ".") or document.get("exports")
    mains = [string(exported), string(exported, "import"), string(document, "module"), string(document, "main")]
    if mains := list(filter(None, mains)):
        candidates = [file for main in mains for file in _sources(main)]
        entry_points.append(EntryPoint(name, candidates, lines.of(mains[0]), is_program=False))
    return Manifest(
        bool(name or dependencies or "scripts" in document),  # Some only set the module type of a folder.
        name,
        string(document, "version"),
        string(document, "license") or string(document, "license", "type"),
        strings(document, "workspaces") or strings(document, "workspaces", "packages"),
        entry_points,
        dependencies,
        is_private=document.get("private") is True,
    )


def _dependency(name: str, wanted: str, scope: Scope, line: int) -> Dependency:
    if found := _ALIAS.fullmatch(wanted):
        alias = name if name != found["name"] else ""
        return Dependency(found["name"], (found["local"] or "") + (found["range"] or "*"), scope, line, alias)
    return Dependency(name, "" if wanted.startswith("catalog:") else wanted, scope, line)


def pnpm_workspace(path: str, text: str) -> Manifest:
    document, lines = from_yaml(text), Lines(text)
    catalogs = [table(document, "catalog"), *map(table, table(document, "catalogs").values())]
    managed = [_dependency(name, string(each), "managed", lines.of(name)) for c in catalogs for name, each in c.items()]
    return Manifest(members=strings(document, "packages"), dependencies=managed)


def npm_lock(path: str, text: str) -> Manifest:
    document, locked = from_json(text), []
    installed = table(document, "packages") or {
        f"node_modules/{name}": each for name, each in table(document, "dependencies").items()
    }
    for place, each in installed.items():
        folder, is_installed, name = place.rpartition("node_modules/")
        if is_installed and "node_modules/" not in folder:
            locked.append(
                Locked(name, _unaliased(string(each, "version")), folder.rstrip("/"), string(each, "license"))
            )
    return Manifest(locked=locked)


def pnpm_lock(path: str, text: str) -> Manifest:
    # What follows these keys is most of the file, and is about indirect dependencies.
    document = from_yaml(re.sub(r"^(?:packages|snapshots):\n(?>(?:[ \t][^\n]*\n?|\n)*)", "", text, flags=re.M))
    return Manifest(
        locked=[
            Locked(name, _pnpm_version(string(each, "version") or string(each)), folder)
            for folder, importer in (table(document, "importers") or {".": document}).items()
            for key in _SECTIONS
            for name, each in table(importer, key).items()
        ]
    )


def _pnpm_version(written: str) -> str:
    """Without the peers that it was installed with, as in `1.2(react@18)` or, before version 8, `1.2_react@18`."""
    version = written if re.match(r"\d+\.\d+\.\d", written) else _unaliased(written)
    return re.split(r"[(_]", version)[0]


def _unaliased(version_or_range: str) -> str:
    """A lock file lists an alias under its own name, and puts the package's name before the version."""
    return _BEFORE_ALIASED_VERSION.sub("", version_or_range)


def yarn_lock(path: str, text: str) -> Manifest:
    entries = ((each.strip(' "'), version) for keys, version in _YARN_ENTRY.findall(text) for each in keys.split(","))
    found = ((_NAME_AND_RANGE.fullmatch(key), version) for key, version in entries)
    return Manifest(locked=[Locked(key[1], version, _unaliased(key[2])) for key, version in found if key])


def bun_lock(path: str, text: str) -> Manifest:
    packages = table(from_json(text), "packages")
    found = (
        (key, _NAME_AND_RANGE.fullmatch(string(first))) for key in packages for first in several(packages[key])[:1]
    )
    return Manifest(locked=[Locked(key, pinned[2]) for key, pinned in found if pinned and re.fullmatch(_NAME, key)])


def _sources(file: str) -> list[str]:
    """What is published is often compiled from a file of the same name under `src`."""
    stem = re.sub(r"^(?:\./)?(?:dist|lib|build|out)/(?:esm/|cjs/)?", "src/", re.sub(r"\.[cm]?js$", "", file))
    return [file, f"{stem}.ts", f"{stem}.tsx", f"{stem}.js"]
