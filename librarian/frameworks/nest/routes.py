"""Gives each controller's methods their whole paths, middleware and guards, in each application that serves them."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import islice, product

from librarian.frameworks.javascript.program import Program
from librarian.frameworks.javascript.values import Class, Place, Thing, Value, is_record, items, settled, things
from librarian.frameworks.nest import decorators
from librarian.frameworks.nest.applications import Application, Applications
from librarian.frameworks.wiring.guards import Guards
from librarian.frameworks.wiring.layer import Layer
from librarian.frameworks.wiring.lookup import nearness
from librarian.frameworks.wiring.methods import ANY
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.routes import Route, joined

_METHODS = {one: one.upper() for one in ("Get", "Post", "Put", "Patch", "Delete", "Head", "Options", "Search")}
_METHODS |= {"All": ANY, "Sse": "GET"}
_MAX_PATHS = 64  # Of one method, whose versions and lists of paths multiply.


def routes(project: Project, guards: Guards) -> Iterator[Route]:
    paths = sorted({site.path for site in project.sites("nest_controller")})
    if not paths:
        return
    applications = Applications(project)
    program = applications.program
    program.sources.load(paths)
    project.lookup.load(set(paths))
    found = applications.find()
    served = [(one, controller) for one in found for controller in one.controllers]
    known = {controller for _, controller in served}
    declared = [one for path in paths for one in program.classes(path)]
    known |= {base for one in declared for base in islice(program.lineage(one), 1, None)}
    for controller in (one for one in declared if one not in known):
        # Its module may be one that could not be followed. If all were, nothing serves it.
        nearest = max(found, key=lambda one: _nearness(one, controller), default=Application(is_whole=False))
        if not nearest.is_whole:
            served.append((nearest, controller))
    for application, controller in served:
        yield from _of_controller(applications, application, controller, guards)
    project.unfinished |= program.unfinished & {*paths}


def _nearness(application: Application, controller: Class) -> int:
    root = application.root
    return nearness(root.scope.path, controller.scope.path) if isinstance(root, Class) else 0


def _of_controller(
    applications: Applications, application: Application, type: Class, guards: Guards
) -> Iterator[Route]:
    program, sources = applications.program, applications.program.sources
    outer = decorators.of_class(program, type)
    if not decorators.arguments(outer, "Controller"):
        return
    settings, module = decorators.first_argument(outer, "Controller"), application.controllers.get(type)
    prefixes = settled(program.field(settings, "path") if is_record(settings) else settings) or [""]
    module_path = application.module_paths.get(module, "") if isinstance(module, Thing) else ""
    mounts = [(type.scope.path, type.line)]
    mounts += [
        call.place[:2] for name in ("setGlobalPrefix", "enableVersioning") if (call := application.calls.get(name))
    ]
    for owner, member, own in decorators.of_methods(program, type):
        for decorator in own:
            method = _METHODS.get(decorators.name_of(decorator))
            if not method or not decorator.made or not decorator.origin.startswith("@nestjs/common"):
                continue
            function = member.value[1]
            handler = sources.owner(Place(owner.scope.path, function.line, function.line))
            place = (
                decorator.made.place
                if decorator.made.place.path == owner.scope.path
                else Place(owner.scope.path, function.line, function.line)
            )
            version = decorators.first_argument(own, "Version") or program.field(settings, "version")
            checks = list(_guards(applications, application, own, outer, method, place))
            each = product(
                _versions(program, application, version), prefixes, settled(decorator.made.argument(0)) or [""]
            )
            for versioned, prefix, path in islice(each, _MAX_PATHS):
                inner = _url(module_path, prefix, path)
                url = _url(_global_prefix(program, application, method, inner), versioned, inner)
                layers = [*_middleware(program, application, type, method, inner), *checks]
                middleware, guarding, runs = guards.of(handler, layers, url)
                yield Route(method, url, handler, *place, "nest", False, middleware, guarding, mounts, "", runs)


def _url(*pieces: str) -> str:
    """Without the braces that make a part optional."""
    return joined([re.sub(r"(?<!\$)\{([/.:*][^{}]*)\}", r"\1", one).strip("/") for one in pieces])


def _versions(program: Program, application: Application, version: Value) -> list[str]:
    call = application.calls.get("enableVersioning")
    settings = call.argument(0) if call else None
    if not call or not getattr(program.field(settings, "type"), "origin", "URI").endswith("URI"):
        return [""]
    prefix = program.field(settings, "prefix")
    start = "" if prefix is False else "".join(settled(prefix)[:1]) if prefix is not None else "v"
    found = settled(version or program.field(settings, "defaultVersion"))
    is_neutral = any("VERSION_NEUTRAL" in one for one in found)
    return [start + one for one in found if "VERSION_NEUTRAL" not in one] + [""] * (is_neutral or not found)


def _global_prefix(program: Program, application: Application, method: str, url: str) -> str:
    call = application.calls.get("setGlobalPrefix")
    if not call or _is_among(program, program.field(call.argument(1), "exclude"), method, url):
        return ""
    return "".join(settled(call.argument(0))[:1])


def _is_among(program: Program, listed: Value, method: str, url: str, ending: str = "") -> bool:
    """Whether a list of paths, or of `{ path, method }`, holds a route."""
    for one in items(listed):
        wanted = getattr(program.field(one, "method"), "origin", "ALL").rpartition(".")[2]
        for path in settled(program.field(one, "path") or one) if wanted in ("ALL", method) else ():
            globs = (re.sub(r"\{/[^{}]*\}", optional, path) for optional in ("", "/*"))
            globs = ("/" + re.sub(r"\{?\*\w*\}?|\(\.\*\)|:\w+", "*", glob).strip("/") for glob in globs)
            if any(fnmatchcase(url, glob) or fnmatchcase(url, glob.rstrip("/") + ending) for glob in globs):
                return True
    return False


def _middleware(program: Program, application: Application, type: Class, method: str, url: str) -> Iterator[Layer]:
    for applied, listed, excluded in application.middleware:
        paths: Value = [one for one in items(listed) if not isinstance(one, Class)]
        is_listed = type in things(listed) or _is_among(program, paths, method, url, "/*")
        if is_listed and not _is_among(program, excluded, method, url):
            yield from (program.sources.layer(one, "", applied.place) for one in things(applied.arguments))


def _guards(
    applications: Applications,
    application: Application,
    own: list[Thing],
    outer: list[Thing],
    method: str,
    place: Place,
) -> Iterator[Layer]:
    used = [*decorators.arguments(outer, "UseGuards"), *decorators.arguments(own, "UseGuards")]
    for guard in [*application.guards, *(one for given in used for one in things(given))]:
        layer = applications.program.sources.layer(guard, "", place)
        yield layer._replace(is_guard=False) if applications.lets_in(guard, [*own, *outer], method) else layer
