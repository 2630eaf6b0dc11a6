"""Cargo."""

from librarian.sources.documents import Lines, at, from_toml, several, string, strings, table
from librarian.sources.manifests.facts import Dependency, EntryPoint, Locked, Manifest, Scope

_SECTIONS: dict[str, Scope] = {"dependencies": "runtime", "dev-dependencies": "dev", "build-dependencies": "build"}


def cargo(path: str, text: str) -> Manifest:
    document, lines = from_toml(text), Lines(text)
    package, workspace = table(document, "package"), table(document, "workspace")
    holders = [document, *table(document, "target").values()]
    sections = [(key, scope, table(holder, key)) for holder in holders for key, scope in _SECTIONS.items()]
    sections.append(("workspace.dependencies", "managed", table(workspace, "dependencies")))
    dependencies = [
        Dependency(
            string(each, "package") or name,
            string(each) or string(each, "version") or string(each, "git") or string(each, "path"),
            "optional" if scope == "runtime" and at(each, "optional") else scope,
            lines.of(key, name),
            name if string(each, "package") else "",
        )
        for key, scope, entries in sections
        for name, each in entries.items()
    ]
    binaries = {string(each, "name"): string(each, "path") for each in several(document, "bin")}
    return Manifest(
        bool(package),
        string(package, "name"),
        string(package, "version") or string(workspace, "package", "version"),
        string(package, "license") or string(workspace, "package", "license"),
        [*strings(workspace, "members"), *(f"!{each}" for each in strings(workspace, "exclude"))],
        [
            EntryPoint(
                name, [file, f"src/bin/{name}.rs", f"src/bin/{name}/main.rs", "src/main.rs"], lines.of("bin", name)
            )
            for name, file in binaries.items()
        ],
        dependencies,
        is_private=package.get("publish") in (False, []),
    )


def lock(path: str, text: str) -> Manifest:
    packages = several(from_toml(text), "package")
    return Manifest(locked=[Locked(string(each, "name"), string(each, "version")) for each in packages])
