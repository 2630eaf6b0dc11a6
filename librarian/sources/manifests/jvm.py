"""Maven and Gradle. A package's name is `group:artifact`."""

import re
from typing import Any
from xml.etree.ElementTree import Element

from librarian.sources.documents import Lines, at, from_toml, from_xml, string, strings, table
from librarian.sources.manifests.facts import Dependency, EntryPoint, Locked, Manifest, Scope
from librarian.text import without_comments

_MAVEN_SCOPES: dict[str, Scope] = {"test": "dev", "provided": "peer"}
_COMMENT = re.compile(r"""("[^"\n]*"|'[^'\n]*')|//[^\n]*|/\*.*?(?:\*/|\Z)""", re.S)
# Gradle's configurations for what runs during a build. A source set's name may follow, as in `kspTest`.
_GRADLE_TOOL = re.compile(
    r"\w{0,40}[aA]nnotationProcessor|(?:kapt|ksp)\w{0,40}|classpath"
    r"|lintChecks|lintPublish|baselineProfile|coreLibraryDesugaring|detektPlugins"
)
_CONFIGURATION = rf"\w{{0,40}}(?:[iI]mplementation|[aA]pi|[cC]ompile(?:Only)?|[rR]untimeOnly)|{_GRADLE_TOOL.pattern}"
# The configuration may be quoted, as in `"api"(libs.a)` and `add("api", libs.a)`.
_GRADLE_DEPENDENCY = re.compile(
    rf"""\b(?P<added>add\(["'])?(?P<configuration>{_CONFIGURATION})(?(added)["'],|(?:"?\(|[ \t]))[\s(]*"""
    r"""(?:(?:enforcedPlatform|platform|testFixtures)\()?
    (?: ["'](?P<group>[\w.-]+):(?P<name>[\w.-]+)(?::(?P<version>[^"'\n:@]*))?
      | group\s*[:=]\s*["'](?P<group2>[\w.-]+)["'],\s*name\s*[:=]\s*["'](?P<name2>[\w.-]+)["']
        (?:,\s*version\s*[:=]\s*["'](?P<version2>[^"'\n]*))?
      | (?P<accessor>(?:libs(?!\.versions\.)|projects)\.[\w.]+)
      | project\(\s*(?:path\s*[:=]\s*)?["'](?P<project>[\w:.-]+) )""",
    re.X,
)
# What may follow a dependency: `) { version { strictly("1.2") } }`.
_VERSION_BLOCK = re.compile(r"(?:\(\))?[^\n{}(;]{0,100}\{[^{}]{0,500}?\bversion\s*\{((?:\$\{[\w.]*\}|[^{}]){0,500})")
_VERSION_TERMS = ("strictly", "require", "prefer")  # Gradle's rich versions, the strongest first.
_VERSION_TERM = re.compile(rf"""\b({"|".join(_VERSION_TERMS)})[ \t(]+(?:["']([^"'\n]*)|([\w.]+))""")
_SETTING = re.compile(r"""\b([\w.]{1,80})(?:[ \t]*=[ \t]*|\.set\(|[ \t]+)["']([^"'\n$]*)["']""")
_INCLUDE = re.compile(r"""\binclude[ \t(]\s*((?:["'][^"'\n]*["'][\s,]*)+)""")


def pom(path: str, text: str) -> Manifest:
    root, lines = from_xml(text), Lines(text)
    properties = {each.tag: (each.text or "").strip() for each in root.iterfind("properties/*")}
    for key in ("groupId", "version"):
        properties[f"project.{key}"] = (root.findtext(key) or root.findtext(f"parent/{key}") or "").strip()

    def value(element: Element, key: str) -> str:
        written = (element.findtext(key) or "").strip()
        return re.sub(r"\$\{([\w.-]+)\}", lambda found: properties.get(found[1], found[0])[:200], written)

    def dependency(element: Element, scope: Scope | None = None) -> Dependency:
        usual: Scope = "optional" if value(element, "optional") == "true" else "runtime"
        artifact, scope = value(element, "artifactId"), scope or _MAVEN_SCOPES.get(value(element, "scope"), usual)
        name = f"{value(element, 'groupId')}:{artifact}"
        return Dependency(name, value(element, "version"), scope, lines.of("dependencies", artifact))

    return Manifest(
        True,
        f"{properties['project.groupId']}:{value(root, 'artifactId')}",
        value(root, "version") or properties["project.version"],
        value(root, "licenses/license/name"),
        [(each.text or "").strip() for each in root.iterfind(".//modules/module")],
        [_main_class(value(each, "."), lines) for each in root.iter("mainClass")],
        [
            *map(dependency, root.iterfind("dependencies/dependency")),
            *(dependency(each, "optional") for each in root.iterfind("profiles/profile/dependencies/dependency")),
            *(dependency(each, "managed") for each in root.iterfind("dependencyManagement/dependencies/dependency")),
        ],
    )


def gradle_build(path: str, text: str) -> Manifest:
    text = without_comments(_COMMENT, text)
    lines, settings, dependencies = Lines(text), dict(reversed(_SETTING.findall(text))), []
    for found in _GRADLE_DEPENDENCY.finditer(text):
        is_tool = _GRADLE_TOOL.fullmatch(found["configuration"])
        scope: Scope = "dev" if "test" in found["configuration"].lower() else "build" if is_tool else "runtime"
        group, artifact, version = (found[key] or found[f"{key}2"] or "" for key in ("group", "name", "version"))
        if block := _VERSION_BLOCK.match(text, found.end()):
            terms = {term: literal or settings.get(name) for term, literal, name in _VERSION_TERM.findall(block[1])}
            version = _range({"require": version} | terms)
        version = re.sub(r"\$\{?([\w.]+)\}?", lambda name: settings.get(name[1], name[0])[:200], version)
        name = (
            found["project"] or re.sub(r"\.(?:get|asProvider)$", "", found["accessor"] or "") or f"{group}:{artifact}"
        )
        dependencies.append(Dependency(name, _range(version), scope, lines.at(found.start())))
    mains = [settings[key] for key in ("mainClass", "mainClassName", "application.mainClass") if key in settings]
    entry_points = [_main_class(each, lines) for each in mains]
    return Manifest(True, version=settings.get("version", ""), entry_points=entry_points, dependencies=dependencies)


def gradle_settings(path: str, text: str) -> Manifest:
    text = without_comments(_COMMENT, text)
    included = [name for names in _INCLUDE.findall(text) for name in re.findall(r"[\w:.-]+", names)]
    name = dict(_SETTING.findall(text)).get("rootProject.name", "")
    return Manifest(True, name, members=[each.strip(":").replace(":", "/") for each in included])


def gradle_catalog(path: str, text: str) -> Manifest:
    """A library is listed under its own accessor, and again under that of each bundle that holds it."""
    document, lines, libraries = from_toml(text), Lines(text), {}
    for alias, each in table(document, "libraries").items():
        written = string(each) or string(each, "module") or f"{string(each, 'group')}:{string(each, 'name')}"
        group, artifact, version, *_ = [*written.split(":"), "", ""]
        shared = at(document, "versions", string(each, "version", "ref"))
        version = _range(version or shared or at(each, "version"))
        line, accessor = lines.of("libraries", alias), _accessor(alias)
        libraries[accessor] = Dependency(f"{group}:{artifact}", version, "managed", line, accessor)
    bundled = [
        libraries[member]._replace(alias=_accessor(f"bundles.{bundle}"))
        for bundle in table(document, "bundles")
        for member in map(_accessor, strings(document, "bundles", bundle))
        if member in libraries
    ]
    return Manifest(dependencies=[*libraries.values(), *bundled])


def _accessor(alias: str) -> str:
    return "libs." + re.sub(r"[-_]", ".", alias)


def _range(version: Any) -> str:
    """Of a rich version, its strongest term. `RANGE!!PREFERRED` is short for `strictly` and `prefer`."""
    strongest = next(filter(None, (string(version, term) for term in _VERSION_TERMS)), string(version))
    return strongest.partition("!!")[0]


def gradle_lock(path: str, text: str) -> Manifest:
    return Manifest(locked=[Locked(*each) for each in re.findall(r"^([\w.-]+:[\w.-]+):([^=\n]+)=", text, re.M)])


def _main_class(name: str, lines: Lines) -> EntryPoint:
    stem = name.replace(".", "/")
    kotlin = f"{stem.removesuffix('Kt')}.kt"
    candidates = [f"src/main/java/{stem}.java", f"src/main/kotlin/{kotlin}", f"src/main/java/{kotlin}"]
    return EntryPoint(name, candidates, lines.of(name))
