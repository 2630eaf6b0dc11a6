"""FastAPI's routes, and those of the frameworks that declare theirs in the same way, such as Django Ninja."""

import re
from collections.abc import Iterator

from librarian.frameworks.fastapi.dependencies import Dependencies
from librarian.frameworks.wiring.guards import Guards
from librarian.frameworks.wiring.layer import Layer
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.python import routers
from librarian.frameworks.wiring.python.program import Program, program_of
from librarian.frameworks.wiring.python.routers import METHODS, Mount, Routers, Served
from librarian.frameworks.wiring.python.values import (
    Definition,
    Thing,
    as_text,
    is_class,
    items,
    kinds,
    lineage,
    unwrapped,
)
from librarian.frameworks.wiring.routes import Route

FLASK_TYPES = {"Flask", "Quart", "Blueprint", "APIFlask", "APIBlueprint", "Api", "Namespace"}
_PARTS = {"APIRouter", "InferringRouter", "Router"}
_OWN_TYPES = _PARTS | {"FastAPI", "Starlette", "NinjaAPI"}
_ADDERS = ("add_api_route", "add_route", "add_api_websocket_route", "add_websocket_route")
_CONVERTER = re.compile(r"(?<!\$)\{\w+:(?=\w+\})")  # Ninja writes `{int:id}`, where FastAPI writes `{id:int}`.
_MOCKS = ("mock", "unittest", "responses", "respx")


def routes(project: Project, guards: Guards) -> list[Route]:
    if not any(site.category == "fastapi" for site in project.sites("wiring")):
        return []
    program = program_of(project)
    needs = Dependencies(program, guards)
    tree, found = _routers(program, needs), []
    for call in program.recorded:
        if not (router := _router(call.holder)) or FLASK_TYPES & {*kinds(router)}:
            continue
        path, is_known = call.text(0, "path"), bool(_OWN_TYPES & {*kinds(router)})
        if not is_known and (router.origin.startswith(_MOCKS) or not path.startswith("/")):
            continue
        for served in _served(program, needs, call):
            for way in tree.ways(router):
                framework, pieces = _framework(way.things), (*way.prefixes, path)
                if framework == "ninja":
                    pieces = tuple(_CONVERTER.sub("{", one) for one in pieces)
                whole = way._replace(prefixes=("".join(pieces),) if framework == "fastapi" else pieces)
                name = call.text(None, "name", "url_name") or (served.handler.name if served.handler else "")
                made = routers.route(program, guards, framework, call, whole, served, name)
                found.append((not _PARTS & {*kinds(way.things[0])}, made))
    return routers.reached_first(found)


def _router(value: object) -> Thing | None:
    if not isinstance(value, Thing):
        return None
    return value.holder if value.name == "router" and "FastAPI" in kinds(value.holder) else value


def _framework(things: tuple[Thing, ...]) -> str:
    origins = (one.origin for thing in reversed(things) for one in lineage(thing) if isinstance(one, Thing))
    package = next(filter(None, origins), "fastapi").partition(".")[0]
    return package if package in ("ninja", "sanic", "aiohttp", "bottle") else "fastapi"


def _routers(program: Program, needs: Dependencies) -> Routers:
    tree = Routers(lambda router: router.text(None, "prefix", "url_prefix") if router.is_call else "")
    for call in program.recorded:
        tree.layers[call] += _given(program, needs, call)
        parent, first = _router(call.holder), call.argument(0, "router", "middleware_class")
        second = call.argument(1, "app", "router")
        if call.name == "path" and isinstance(second, Thing) and "NinjaAPI" in kinds(second.holder):
            tree.mounts[second.holder].append(Mount(call, call, call.text(0)))
        elif not parent:
            continue
        elif call.name == "include_router" and (child := _router(first)):
            tree.mounts[child].append(Mount(parent, call, call.text(None, "prefix"), _given(program, needs, call)))
        elif call.name in ("mount", "add_router") and isinstance(second, Thing):
            # A mounted application has none of its parent's dependencies.
            outer = Thing("", parent.path, parent.node) if call.name == "mount" else parent
            tree.mounts[outer] = tree.mounts[parent]
            tree.mounts[second].append(Mount(outer, call, call.text(0, "path", "prefix").removesuffix("/")))
        elif call.name == "add_middleware" and isinstance(
            own := call.argument(None, "dispatch") or first, Thing | Definition
        ):
            tree.layers[parent].append(routers.general(program, own))
        elif call.name == "middleware":
            tree.layers[parent] += routers.hooks(program, call.decorated, is_general=True)
    return tree


def _given(program: Program, needs: Dependencies, call: Thing) -> tuple[Layer, ...]:
    found = list(needs.listed(items(call.keywords.get("dependencies"))))
    if call.name in (*METHODS, "Router", "NinjaAPI"):
        found += [one._replace(is_guard=True) for one in routers.layers(program, items(call.keywords.get("auth")))]
    return tuple(found)


def _served(program: Program, needs: Dependencies, call: Thing) -> Iterator[Served]:
    if call.name not in (*METHODS, "websocket", "api_route", *_ADDERS):
        return
    given = items(call.keywords.get("methods")) or ["GET"]
    methods = ["websocket"] if "websocket" in call.name else [call.name] if call.name in METHODS else given
    for view in items(call.argument(1, "endpoint", "route")) if call.name in _ADDERS else call.decorated:
        handler, layers, controller = None, _given(program, needs, call), None
        if isinstance(core := unwrapped(view), Definition):
            handler, layers = core, (*layers, *routers.decorators(program, core), *needs.guarding(core))
            controller = core.scope.owner if is_class(core.scope.owner) else None
        for method in map(as_text, methods):
            yield Served("ANY" if "${" in method else method.upper(), handler, layers, controller)
