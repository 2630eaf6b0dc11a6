"""NuGet, and MSBuild's projects and solutions."""

import re
from pathlib import PureWindowsPath

from librarian.sources.documents import Lines, from_json, from_xml, string, table
from librarian.sources.manifests.facts import Dependency, EntryPoint, Locked, Manifest, Scope


def project(path: str, text: str) -> Manifest:
    root, lines = from_xml(text), Lines(text)
    properties = {each.tag: (each.text or "").strip() for each in root.iterfind("PropertyGroup/*")}
    dependencies = []
    for element in root.iter():
        values = {key.lower(): value for key, value in element.attrib.items()}
        name = values.get("include") or values.get("id")
        if name and element.tag in ("PackageReference", "PackageVersion", "ProjectReference", "package"):
            name = PureWindowsPath(name).stem if element.tag == "ProjectReference" else name
            version = values.get("versionoverride") or values.get("version") or element.findtext("Version") or ""
            version = re.sub(r"\$\((\w+)\)", lambda found: properties.get(found[1], found[0])[:200], version)
            is_private = (values.get("privateassets") or element.findtext("PrivateAssets") or "").lower() == "all"
            scope: Scope = "managed" if element.tag == "PackageVersion" else "dev" if is_private else "runtime"
            dependencies.append(Dependency(name, version, scope, lines.of(element.tag, name)))
    if not path.endswith("proj"):
        return Manifest(dependencies=dependencies)
    name = properties.get("PackageId") or properties.get("AssemblyName") or PureWindowsPath(path).stem
    is_program = properties.get("OutputType", "").endswith("Exe") or root.get("Sdk", "").endswith((".Web", ".Worker"))
    entry_points = [EntryPoint(name, ["Program.cs", "Program.fs"], lines.of("OutputType"))] if is_program else []
    version, license = properties.get("Version", ""), properties.get("PackageLicenseExpression", "")
    is_private = properties.get("IsPackable", "").lower() == "false"
    return Manifest(True, name, version, license, [], entry_points, dependencies, is_private=is_private)


def solution(path: str, text: str) -> Manifest:
    projects = re.findall(r'"([^"\n]+\.(?:cs|fs|vb)proj)"', text)
    return Manifest(members=[PureWindowsPath(each).parent.as_posix() for each in projects])


def lock(path: str, text: str) -> Manifest:
    frameworks = map(table, table(from_json(text), "dependencies").values())
    return Manifest(locked=[Locked(name, string(each, "resolved")) for one in frameworks for name, each in one.items()])
