"""Settings that are the keys of a table of options, which the program looks up in the environment."""

import re
from collections.abc import Iterator
from posixpath import dirname

from tree_sitter import Node

from librarian.frameworks.wiring.lookup import HOLE, Site
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.setting_places import VARIABLE, Place
from librarian.languages.catalog import family
from librarian.languages.parsing import syntax_tree
from librarian.languages.patterns import anatomy
from librarian.languages.syntax import line, parts, text
from librarian.sources.documents import Lines

_SMALLEST_TABLE = 3
_ABOUT_SETTINGS = re.compile(r"(?i)conf(?:ig|\b)|option|setting|(?<![a-z])env")
_ENTRIES = anatomy.PAIRS | {"array_element_initializer"}
_LOOKUP = re.compile(r"""[\[(]["']([A-Z][A-Z0-9_]+)["']""")
_LITERAL = re.compile(r"""["']|-?\d|(?i:true|false)$""")


def tables(project: Project) -> Iterator[Place]:
    """Those in a folder that searches the environment for names that are not written at that place."""
    folders = {dirname(site.path) for site in project.sites("whole_environment setting") if _searches(site)}
    paths = [
        path
        for path, role in project.paths(_ABOUT_SETTINGS).items()
        if dirname(path) in folders and role in ("source", "config")
    ]
    for path, found in project.lookup.read_each(options_in, paths).items():
        yield from (Place(name, "environment", operation, path, at, "", value) for name, operation, at, value in found)


def _searches(site: Site) -> bool:
    if site.kind == "whole_environment":
        return site.category == "searched"
    # The name is a loop's variable. One that is a helper's parameter is followed to its callers instead.
    return site.category == "environment" and site.in_loop and bool(HOLE.search(site.name))


def options_in(language: str, source: str) -> list[tuple[str, str, int, str | None]]:
    """The name, operation, line and default of each entry of a table, and of each lookup of one."""
    found: list[tuple[str, str, int, str | None]] = []
    root = syntax_tree(language, source) if family(language) else None
    pending = [root] if root else []
    for node in pending:
        entries = _entries(node)
        is_named = all(map(VARIABLE.fullmatch, entries)) and 2 * sum("_" in key for key in entries) >= len(entries)
        if len(entries) >= _SMALLEST_TABLE and is_named:
            found += [(key, "define", line(value), _default(value)) for key, value in entries.items()]
        else:
            pending += node.named_children
    names, lines = {name for name, *_ in found}, Lines(source)
    return found + [
        (one[1], "read", lines.at(one.start()), None) for one in _LOOKUP.finditer(source) if one[1] in names
    ]


def _entries(node: Node) -> dict[str, Node]:
    pairs = (parts(one) for one in node.named_children if one.type in _ENTRIES)
    return {text(sides[0]).strip("\"'`:"): anatomy.bare(sides[-1]) for sides in pairs if len(sides) > 1}


def _default(value: Node) -> str | None:
    """A literal, or the one that a record has under a name such as `default` or `value`."""
    fields = _entries(anatomy.child(value, "body", "arguments") or value)
    names = sorted(fields, key=lambda name: ("default" not in name.lower(), len(name)))
    chosen = next((fields[name] for name in names if re.search(r"(?i)default|value$", name)), value)
    return anatomy.template(chosen) if _LITERAL.match(text(chosen)) else None
