"""Expands a Django route into the methods of its view."""

from collections.abc import Iterator

from librarian.frameworks.wiring.handlers import METHOD, Endpoint, named_handler, plain_endpoints
from librarian.frameworks.wiring.lookup import Entity, Lookup, Site
from librarian.frameworks.wiring.mounts import Mounting
from librarian.frameworks.wiring.project import Project
from librarian.languages.facts import TYPE_KINDS

# Each action's method and path. `{id}` is the resource's parameter.
_REST_FRAMEWORK = {
    "list": ("GET", ""),
    "create": ("POST", ""),
    "retrieve": ("GET", "{id}"),
    "update": ("PUT", "{id}"),
    "partial_update": ("PATCH", "{id}"),
    "destroy": ("DELETE", "{id}"),
}


def endpoints(site: Site, mounting: Mounting, project: Project) -> Iterator[Endpoint]:
    view, _ = named_handler(site, project.lookup)
    pieces = [*mounting.prefixes, project.strings.one(site)]
    found = list(_of_class(site, view, pieces, project.lookup)) if view and view.kind in TYPE_KINDS else []
    yield from found or plain_endpoints(site, mounting, project)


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
    handlers |= {name.upper(): id for name, id in members.items() if METHOD.fullmatch(name)}
    yield from (Endpoint(method, pieces, id) for method, id in handlers.items())
