"""Composer."""

from posixpath import basename

from librarian.sources.documents import Lines, from_json, several, string, strings, table
from librarian.sources.manifests.facts import Dependency, EntryPoint, Locked, Manifest, Scope

_SECTIONS: dict[str, Scope] = {"require": "runtime", "require-dev": "dev"}


def composer(path: str, text: str) -> Manifest:
    document, lines = from_json(text), Lines(text)
    return Manifest(
        True,
        string(document, "name"),
        string(document, "version"),
        " OR ".join(strings(document, "license")),
        [string(each, "url") for each in several(document, "repositories") if string(each, "type") == "path"],
        [EntryPoint(basename(file), [file], lines.of("bin")) for file in strings(document, "bin")],
        [
            Dependency(name, string(wanted), scope, lines.of(key, name))
            for key, scope in _SECTIONS.items()
            for name, wanted in table(document, key).items()
            if "/" in name  # The others are PHP itself and its extensions.
        ],
    )


def lock(path: str, text: str) -> Manifest:
    document = from_json(text)
    return Manifest(
        locked=[
            Locked(string(each, "name"), string(each, "version"), license=" OR ".join(strings(each, "license")))
            for each in (*several(document, "packages"), *several(document, "packages-dev"))
        ]
    )
