"""Expands a route declaration into HTTP methods, paths and handlers, by its framework's conventions."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from librarian.features.maps.wiring.lookup import Entity, Lookup, Site, inside
from librarian.features.maps.wiring.mounts import Mounting
from librarian.languages.facts import TYPE_KINDS

ANY = "ANY"
_METHOD = re.compile(r"get|post|put|patch|delete|head|options|websocket", re.I)
_INLINE = re.compile(r"=>|\b(?:func|function|lambda)\b")
# Each action's method and path. `{id}` is the resource's parameter.
_REST_FRAMEWORK = {
    "list": ("GET", ""),
    "create": ("POST", ""),
    "retrieve": ("GET", "{id}"),
    "update": ("PUT", "{id}"),
    "partial_update": ("PATCH", "{id}"),
    "destroy": ("DELETE", "{id}"),
}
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
_IRREGULAR = {"person": "people", "child": "children", "man": "men", "woman": "women"}


class Endpoint(NamedTuple):
    method: str
    pieces: list[str]  # Of its path, prefixes included.
    handler: str | None  # None where it is written in place, or was not found.
    wrappers: tuple[str, ...] = ()


def http_method(written: str) -> str:
    """Of `getmapping`, `${RequestMethod.GET}` or `http.MethodPost`."""
    found = _METHOD.search(inside(written).rpartition(".")[2])
    return found[0].upper() if found else ANY


def plural(word: str) -> str:
    head, _, last = word.rpartition("_")
    if last in _IRREGULAR:
        return f"{head}{_}{_IRREGULAR[last]}"
    return re.sub(r"(?<![aeiou])y$", "ie", word) + ("es" if re.search(r"(?:s|x|ch|sh)$", word) else "s")


def endpoints(site: Site, mounting: Mounting, lookup: Lookup) -> Iterator[Endpoint]:
    if site.category == "rails":
        yield from _rails(site, mounting, lookup)
        return
    path = lookup.expanded(site, site.name)
    methods = [http_method(one) for one in site.parts.get("methods", [site.operation])]
    if spelled := re.fullmatch(r"([A-Z]+) (.*)", path):  # Go's "GET /a".
        methods, path = [spelled[1]], spelled[2]
    pieces = [*mounting.prefixes, path]
    if "decorates" in site.parts:
        yield from (Endpoint(method, pieces, site.owner) for method in methods)
        return
    named = lookup.callables(site, _INLINE.split(site.part("target"))[0])
    handler = named.pop() if named and not _INLINE.search(site.part("target")) else None
    if handler and handler.kind in TYPE_KINDS and (found := list(_of_class(site, handler, pieces, lookup))):
        yield from found
        return
    names = tuple(one.name for one in named if one.kind not in TYPE_KINDS)
    yield from (Endpoint(method, pieces, handler.id if handler else None, names) for method in methods)


def _of_class(site: Site, view: Entity, pieces: list[str], lookup: Lookup) -> Iterator[Endpoint]:
    members = {one.name: one.id for each in lookup.lineage(view.id)[::-1] for one in lookup.members(each)}
    bases = " ".join(name for name in lookup.base_names(view.id) if name.endswith(("Mixin", "APIView", "ViewSet")))
    bases = bases.replace("ReadOnlyModelViewSet", "ListRetrieve")
    bases = bases.replace("ModelViewSet", "ListCreateRetrieveUpdateDestroy").lower()
    actions = [one for one in _REST_FRAMEWORK if one in members or one.removeprefix("partial_") in bases]
    if site.operation == "viewset":
        for action in actions:
            method, suffix = _REST_FRAMEWORK[action]
            yield Endpoint(method, [*pieces, suffix], members.get(action, view.id))
        return
    handlers = {_REST_FRAMEWORK[action][0]: members.get(action, view.id) for action in actions if bases}
    handlers |= {name.upper(): id for name, id in members.items() if _METHOD.fullmatch(name)}
    yield from (Endpoint(method, pieces, id) for method, id in handlers.items())


def _rails(site: Site, mounting: Mounting, lookup: Lookup) -> Iterator[Endpoint]:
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
