"""Bundler and RubyGems."""

import re

from librarian.sources.manifests.facts import Dependency, EntryPoint, Locked, Manifest, Scope

_GEM = re.compile(
    r"""\s*(?:gem|\w+\.add_(runtime_|development_)?dependency)[ (]+(?:["']|%q<)([\w.-]+)["'>](?:\.freeze)?"""
    r"""((?:,\s*\[?["'][^"']*["'](?:\.freeze)?)*)(.*)"""
)
_ATTRIBUTE = re.compile(r"""\s*\w+\.(name|version|license|executable)s?\s*(?:=|<<)\s*(?:\[?["']|%w[\[(])([^\])]*)""")
_SPECIFICATION = re.compile(r"""Gem::Specification\.new[ (]+["']([\w.-]+)["']""")
_OPENS_BLOCK = re.compile(r"\s*(?:if|unless|case|begin|def)\b|.*\bdo\b(?:\s*\|[^|]*\|)?\s*$")
_FOR_DEVELOPERS = re.compile(r"\bgroups?\b(?!.*\b(?:production|default)\b).*\b(?:development|test|docs?|lint)\b")


def gems(path: str, text: str) -> Manifest:
    manifest, blocks = Manifest(is_package=True), list[bool]()  # Whether each open block is for developers.
    for number, written in enumerate(text.split("\n"), 1):
        line = written[:1000].partition("#")[0]
        is_for_developers = any(blocks[-1:]) or bool(_FOR_DEVELOPERS.search(line))
        if named := _SPECIFICATION.search(line):
            manifest.name = named[1]
        if gem := _GEM.match(line):
            scope: Scope = "dev" if gem[1] == "development_" or is_for_developers else "runtime"
            wanted = ", ".join(re.findall(r"[\"']([^\"']*)[\"']", gem[3]))
            manifest.dependencies.append(Dependency(gem[2], wanted, scope, number))
        elif (attribute := _ATTRIBUTE.match(line)) and (words := re.findall(r"[\w.+-]+", attribute[2])):
            if attribute[1] == "executable":
                manifest.entry_points += [EntryPoint(each, [f"exe/{each}", f"bin/{each}"], number) for each in words]
            else:
                setattr(manifest, attribute[1], words[0])
        elif _OPENS_BLOCK.match(line):
            blocks.append(is_for_developers)
        elif line.strip() == "end":
            del blocks[-1:]
    return manifest


def lock(path: str, text: str) -> Manifest:
    """What follows a dash in a version is a platform."""
    return Manifest(locked=[Locked(*each) for each in re.findall(r"^ {4}([\w.-]+) \(([^-)\n]+)", text, re.M)])
