"""Expands a Rails route into its actions."""

import re
from collections.abc import Iterator

from librarian.frameworks.wiring.handlers import Endpoint, http_method
from librarian.frameworks.wiring.inflection import plural
from librarian.frameworks.wiring.lookup import Entity, Lookup, Site
from librarian.frameworks.wiring.mounts import Mounting
from librarian.frameworks.wiring.project import Project

_RAILS = (
    ("index", "GET", ""),
    ("new", "GET", "new"),
    ("create", "POST", ""),
    ("show", "GET", "{id}"),
    ("edit", "GET", "{id}/edit"),
    ("update", "PATCH", "{id}"),
    ("update", "PUT", "{id}"),
    ("destroy", "DELETE", "{id}"),
)


def endpoints(site: Site, mounting: Mounting, project: Project) -> Iterator[Endpoint]:
    lookup = project.lookup
    pieces, modules, controller = _rails_scope(site, mounting.sites)
    if site.operation in ("resources", "resource"):
        is_many = site.operation == "resources"
        controller = site.part("controller") or (site.name if is_many else plural(site.name))
        parameter = f"{{{site.part('param') or 'id'}}}" if is_many else ""
        actions = [
            (action, method, [site.part("path") or site.name, suffix.replace("{id}", parameter)])
            for action, method, suffix in _RAILS
            if action in site.parts.get("only", [action]) and action not in site.parts.get("except", ())
            if (is_many or action != "index") and not re.search(r"only: (?:\[\]|%i\[\])", site.code)
        ]
    else:
        target = site.part("target") or site.name.strip("/")
        named, _, action = target.rpartition("#" if "#" in target else "/")
        controller = site.part("controller") or named or controller
        methods = ["get"] if site.operation == "root" else site.parts.get("methods", [site.operation])
        actions = [(site.part("action") or action, http_method(method), [site.name]) for method in methods]
    file = lookup.file_ending("/".join(["controllers", *modules, f"{controller}_controller.rb"]), site.path)
    classes = [one for one in _descendants(file, lookup) if one.kind == "class"] if file else []
    lineage = lookup.lineage(classes[0].id) if classes else []
    members = {one.name: one.id for each in lineage[::-1] for one in lookup.members(each)}
    for action, method, own in actions:
        yield Endpoint(method, [*pieces, *own], members.get(action, lineage[0] if lineage else None))


def _rails_scope(route: Site, scopes: tuple[Site, ...]) -> tuple[list[str], list[str], str]:
    """The path, controller folders and controller that the blocks around a route give it."""
    pieces, modules, controller = [], [], ""
    for scope, inner in zip(scopes, [*scopes[1:], route], strict=False):
        pieces.append(scope.part("path") or scope.name)
        modules += [scope.name] if scope.operation == "namespace" else scope.parts.get("module", [])
        if scope.operation in ("resources", "resource"):
            controller = scope.part("controller") or (
                plural(scope.name) if scope.operation == "resource" else scope.name
            )
        if scope.operation == "resources" and (place := inner.part("on") or inner.operation) != "collection":
            singular = re.sub(r"s$", "", re.sub(r"ies$", "y", scope.name))
            pieces.append(f"{{{'' if place == 'member' else f'{singular}_'}{scope.part('param') or 'id'}}}")
    return pieces, modules + route.parts.get("module", []), controller


def _descendants(id: str, lookup: Lookup) -> Iterator[Entity]:
    for member in lookup.members(id):
        yield member
        if member.kind == "namespace":
            yield from _descendants(member.id, lookup)
