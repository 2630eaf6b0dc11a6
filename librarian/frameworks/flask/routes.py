"""Flask's routes, with those of Flask-RESTful, Flask-RESTX and flask-smorest."""

import re
from collections.abc import Iterator

from librarian.frameworks.fastapi.routes import FLASK_TYPES
from librarian.frameworks.wiring.guards import Guards
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.python import routers
from librarian.frameworks.wiring.python.program import Program, program_of
from librarian.frameworks.wiring.python.routers import METHODS, Mount, Routers, Served, Way
from librarian.frameworks.wiring.python.values import (
    Definition,
    Thing,
    Value,
    as_text,
    class_member,
    is_class,
    items,
    kinds,
    unwrapped,
)
from librarian.frameworks.wiring.routes import Route

_BLUEPRINTS = {"Blueprint", "APIBlueprint"}


def routes(project: Project, guards: Guards) -> list[Route]:
    if not any(site.category == "flask" for site in project.sites("wiring")):
        return []
    program = program_of(project)
    tree, found = _routers(program), []
    for call in program.recorded:
        for paths, view in _declared(call):
            for way in tree.ways(call.holder):
                name = _name(call, view, way)
                for served in _served(program, call, view):
                    for path in paths:
                        whole = way._replace(prefixes=(*way.prefixes, path))
                        made = routers.route(program, guards, "flask", call, whole, served, name)
                        found.append((not _is(way.things[0], _BLUEPRINTS | {"Namespace"}), made))
    return routers.reached_first(found)


def _is(value: Value, types: set[str]) -> bool:
    return not types.isdisjoint(kinds(value))


def _prefix(router: Thing) -> str:
    if _is(router, {"Namespace", "namespace"}):
        return (router.text(2, "path") or "/" + router.text(0, "name")).rstrip("/")
    return router.text(None, "prefix" if _is(router, {"Api"}) else "url_prefix")


def _routers(program: Program) -> Routers:
    tree, everywhere = Routers(_prefix), []
    for call in program.recorded:
        parent, first = call.holder, call.argument(0, "blueprint", "app", "ns")
        if _is(call, {"Api", "Namespace", "namespace"}):
            tree.layers[call] += routers.layers(program, items(call.keywords.get("decorators")))
        if _is(call, {"Api"}) and isinstance(first, Thing):
            tree.mounts[call].append(Mount(first, call))
        elif not isinstance(parent, Thing):
            continue
        elif call.name == "namespace":
            tree.mounts[call].append(Mount(parent, call))
        elif call.name == "init_app" and _is(parent, {"Api"}) and isinstance(first, Thing):
            tree.mounts[parent].append(Mount(first, call))
        elif call.name in ("register_blueprint", "add_namespace") and isinstance(first, Thing):
            given = call.argument(1, "url_prefix", "path")
            prefix = "" if given is None else as_text(given)
            tree.mounts[first].append(Mount(parent, call, prefix, replaces=given is not None))
        elif call.name in ("before_request", "before_app_request"):
            own = routers.hooks(program, call.arguments, call.name != "before_request" or not _is(parent, _BLUEPRINTS))
            if call.name == "before_request":
                tree.layers[parent] += own
            else:
                everywhere.append((parent, own))
    for blueprint, own in everywhere:
        for application in dict.fromkeys(way.things[0] for way in tree.ways(blueprint)):
            tree.layers[application] += own
    return tree


def _declared(call: Thing) -> Iterator[tuple[list[str], Value]]:
    """The paths that a call declares, with each view."""
    if not isinstance(call.holder, Thing):
        return
    if call.name == "add_url_rule" and (view := call.argument(2, "view_func")):
        yield [call.text(0, "rule")], view
    elif call.name == "add_resource" and is_class(call.argument(0)):
        yield list(map(as_text, call.arguments[1:])), call.argument(0)
    elif call.name == "route" or (call.name in METHODS and _is(call.holder, FLASK_TYPES)):
        paths = list(map(as_text, call.arguments)) or [call.text(None, "rule")]
        if _is(call.holder, FLASK_TYPES | {"namespace"}) or paths[0].startswith("/"):
            yield from ((paths, view) for view in call.decorated)


def _core(view: Value) -> Value:
    core = unwrapped(view)
    return core.holder if isinstance(core, Thing) and core.name == "as_view" else core


def _served(program: Program, call: Thing, view: Value) -> Iterator[Served]:
    core, around = _core(view), routers.wrapped_in(program, view)
    given = [call.name] if call.name in METHODS else items(call.keywords.get("methods"))
    wanted = ["ANY" if "${" in one else one.upper() for one in map(as_text, given)]
    if not is_class(core):
        handler = core if isinstance(core, Definition) else None
        own = routers.decorators(program, handler) if handler else ()
        yield from (Served(method, handler, (*around, *own)) for method in wanted or ["GET"])
        return
    functions, each = routers.methods_of(core), class_member(core, "method_decorators")
    around += routers.layers(program, items(class_member(core, "decorators")))
    handlers = {name.upper(): one for name, one in functions.items() if name in METHODS}
    if not handlers:
        listed = wanted or [as_text(one).upper() for one in items(class_member(core, "methods"))] or ["GET"]
        handlers = dict.fromkeys(listed, functions.get("dispatch_request") or core)
    for method, handler in handlers.items():
        if not wanted or method in wanted or "ANY" in wanted:
            more = routers.layers(program, items(each.get(method.lower()) if isinstance(each, dict) else each))
            yield Served(method, handler, (*around, *more, *routers.decorators(program, handler)), core)


def _name(call: Thing, view: Value, way: Way) -> str:
    """The endpoint, as `url_for` takes it."""
    core, own = unwrapped(view), call.text(1 if call.name == "add_url_rule" else None, "endpoint")
    if isinstance(core, Thing):
        own = own or core.text(0, "name")
    elif _is(call.holder, {"Namespace", "namespace"}) and isinstance(core, Definition):
        own = own or call.holder.text(0, "name") + re.sub(r"(?<![A-Z])(?=[A-Z])", "_", core.name).lower()
    elif isinstance(core, Definition):
        own = own or (core.name.lower() if call.name == "add_resource" else core.name)
    return ".".join([*(one.text(0, "name") for one in way.things if _is(one, _BLUEPRINTS)), own])
