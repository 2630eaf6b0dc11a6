"""Expands a route declaration into HTTP methods, paths and handlers."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from librarian.frameworks.wiring.lookup import Entity, Lookup, Site, inside
from librarian.frameworks.wiring.mounts import Mounting
from librarian.frameworks.wiring.project import Project
from librarian.languages.facts import TYPE_KINDS

ANY = "ANY"
METHOD = re.compile(r"get|post|put|patch|delete|head|options|websocket", re.I)
_INLINE = re.compile(r"=>|\b(?:func|function|lambda)\b")


class Endpoint(NamedTuple):
    method: str
    pieces: list[str]  # Of its path, prefixes included.
    handler: str | None  # None where it is written in place, or was not found.
    wrappers: tuple[str, ...] = ()
    name: str = ""  # By which code asks for its URL.


def http_method(written: str) -> str:
    """Of `getmapping`, `${RequestMethod.GET}` or `http.MethodPost`."""
    found = METHOD.search(inside(written).rpartition(".")[2])
    return found[0].upper() if found else ANY


def named_handler(site: Site, lookup: Lookup) -> tuple[Entity | None, tuple[str, ...]]:
    """The function or class that a route's `target` names, and the names of the functions wrapped around it."""
    named = lookup.callables(site, _INLINE.split(site.part("target"))[0])
    handler = named.pop() if named and not _INLINE.search(site.part("target")) else None
    return handler, tuple(one.name for one in named if one.kind not in TYPE_KINDS)


def plain_endpoints(site: Site, mounting: Mounting, project: Project) -> Iterator[Endpoint]:
    """For a framework with no `endpoints` of its own."""
    handler, wrappers = (None, ()) if "decorates" in site.parts else named_handler(site, project.lookup)
    id = site.owner if "decorates" in site.parts else handler.id if handler else None
    for path in project.strings.of(site):
        methods = [http_method(one) for one in site.parts.get("methods", [site.operation])]
        if spelled := re.fullmatch(r"([A-Z]+) (.*)", path):  # Go's "GET /a".
            methods, path = [spelled[1]], spelled[2]
        yield from (Endpoint(method, [*mounting.prefixes, path], id, wrappers) for method in methods)
