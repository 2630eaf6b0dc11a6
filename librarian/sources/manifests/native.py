"""C and C++: CMake, Conan and vcpkg."""

import re
from itertools import pairwise

from librarian.sources.documents import Lines, at, from_json, several, string, strings
from librarian.sources.manifests.facts import Dependency, EntryPoint, Locked, Manifest, Scope
from librarian.text import without_comments

_CMAKE_COMMENT = re.compile(r'("[^"\n]*")|#\[\[.*?(?:\]\]|\Z)|#[^\n]*', re.S)
_CMAKE_COMMAND = re.compile(r"^[ \t]*(\w+)[ \t]*\(([^()]*)\)", re.M)
_CONAN_REFERENCE = r"([\w.+-]+)/(\[[^\]\n]{1,200}\]|[\w.+-]+)"
_CONAN_RECIPE = re.compile(r"\b(\w{0,10}requires)\s*(?:=\s*[\[(]?|\()((?:\s*[\"'][^\"'\n]*[\"'],?)+)")
_CONAN_SECTION = re.compile(r"^\[(\w*requires)\]((?:\n(?!\[)[^\n]*)*)", re.M)
_CONAN_SCOPES: dict[str, Scope] = {"requires": "runtime", "test_requires": "dev"}


def cmake(path: str, text: str) -> Manifest:
    text = without_comments(_CMAKE_COMMENT, text)
    manifest, lines = Manifest(), Lines(text)
    for command in _CMAKE_COMMAND.finditer(text):
        name, *words = [word.strip('"') for word in command[2].split()] or [""]
        after, line = dict(pairwise(words)), lines.at(command.start())
        name = manifest.name if name == "${PROJECT_NAME}" else name
        match command[1].lower():
            case "project":
                manifest.is_package, manifest.name, manifest.version = True, name, after.get("VERSION", "")
            case "add_subdirectory":
                manifest.members.append(name)
            case "add_executable":
                manifest.entry_points.append(
                    EntryPoint(name, sorted(words, key=lambda word: "main." not in word), line)
                )
            case "find_package":
                version = words[0] if words and words[0][:1].isdigit() else ""
                manifest.dependencies.append(
                    Dependency(name, version, "runtime" if "REQUIRED" in words else "optional", line)
                )
            case "fetchcontent_declare" | "externalproject_add":
                manifest.dependencies.append(Dependency(name, after.get("GIT_TAG", ""), "runtime", line))
    return manifest


def conan(path: str, text: str) -> Manifest:
    text = re.sub(r"^[ \t]*#.*", "", text, flags=re.M)
    lines, is_recipe = Lines(text), path.endswith(".py")
    about = dict(reversed(re.findall(r"^[ \t]+(name|version|license) = [\"']([^\"'\n]+)", text, re.M)))
    dependencies = [
        Dependency(each[1], each[2], _CONAN_SCOPES.get(found[1], "build"), lines.at(found.start(2) + each.start(1)))
        for found in (_CONAN_RECIPE if is_recipe else _CONAN_SECTION).finditer(text)
        for each in re.finditer(rf"[\n\"'][ \t]*{_CONAN_REFERENCE}", found[2])
    ]
    name, version, license = (about.get(key, "") for key in ("name", "version", "license"))
    return Manifest(bool(name), name, version, license, dependencies=dependencies)


def conan_lock(path: str, text: str) -> Manifest:
    document = from_json(text)
    references = [*strings(document, "requires"), *strings(document, "build_requires")]
    return Manifest(
        locked=[Locked(*found.groups()) for each in references if (found := re.match(_CONAN_REFERENCE, each))]
    )


def vcpkg(path: str, text: str) -> Manifest:
    document, lines, dependencies = from_json(text), Lines(text), []
    for each in several(document, "dependencies"):
        name, least = string(each) or string(each, "name"), string(each, "version>=")
        scope: Scope = "build" if at(each, "host") else "runtime"
        dependencies.append(Dependency(name, least and f">={least}", scope, lines.of("dependencies", name)))
    version = string(document, "version") or string(document, "version-string") or string(document, "version-semver")
    locked = [Locked(string(each, "name"), string(each, "version")) for each in several(document, "overrides")]
    name, license = string(document, "name"), string(document, "license")
    return Manifest(bool(name), name, version, license, dependencies=dependencies, locked=locked)
