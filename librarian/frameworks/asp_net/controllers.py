"""The routes of ASP.NET's controllers, by their attributes or by convention."""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from librarian.frameworks.asp_net.application import Application, Mapped, place_of
from librarian.frameworks.wiring.inflection import underscored
from librarian.frameworks.wiring.layer import Layer
from librarian.frameworks.wiring.lookup import Entity, Site
from librarian.frameworks.wiring.methods import ANY, http_method
from librarian.frameworks.wiring.strings import Held
from librarian.shipped import sql

_DEFAULT = "{controller=Home}/{action=Index}/{id?}"
_TOKEN = re.compile(r"\[(controller|action|area)\]", re.I)
_PARAMETER = re.compile(r"\{\**(\w+)(?::([^{}=?]*))?(?:=([^{}]*)|(\?))?\}")
_NOT_ACTIONS = re.compile(r"OnAction(?:Execut(?:ing|ed|ionAsync))|Dispose")


class Action(NamedTuple):
    method: Entity
    controller: Entity
    tokens: dict[str, str]  # The names of its area, its controller and itself.


class Convention(NamedTuple):
    site: Site
    pattern: str
    defaults: dict[str, str]


def actions(app: Application) -> Iterator[Action]:
    lookup = app.lookup
    ids = dict.fromkeys(
        [
            *app.project.db.column(sql("queries/maps/csharp_controllers")),
            *(site.owner for site in app.calls("apicontroller")),
        ]
    )
    lookup.load({id.partition("::")[0] for id in ids})
    for controller in filter(None, map(lookup.entity, ids)):
        if not _is_controller(controller, app):
            continue
        area = next((app.text(site) or "" for site in app.inherited(controller.id, "area")), "")
        seen = set()
        for method in (one for each in lookup.lineage(controller.id) for one in lookup.members(each)):
            shape = method.name, method.signature.count(",")
            is_hidden = shape in seen and method.parent != controller.id
            if _is_action(method, app) and not is_hidden:
                named = (app.text(site) for site in app.attributes(method.id, "actionname"))
                name = next(named, None) or method.name.removesuffix("Async")
                tokens = {"area": area, "controller": controller.name.removesuffix("Controller"), "action": name}
                yield Action(method, controller, tokens)
            seen.add(shape)


def _is_controller(entity: Entity, app: Application) -> bool:
    if re.search(r"\b(?:abstract|static|internal|private) ", entity.signature) or f"{entity.name}<" in entity.signature:
        return False
    bases = [name.rpartition(".")[2] for name in app.lookup.base_names(entity.id)]
    methods = app.lookup.members(entity.id)
    is_marked = app.inherited(entity.id, "apicontroller") or any(
        app.attributes(one.id, "http", "route") for one in methods
    )
    is_derived = any(one.endswith(("Controller", "ControllerBase")) and not re.match("I[A-Z]", one) for one in bases)
    return bool(is_marked or is_derived) and not app.inherited(entity.id, "noncontroller")


def _is_action(method: Entity, app: Application) -> bool:
    words = method.signature.partition("(")[0].split()
    is_open = method.kind == "method" and "(" in method.signature and "public" in words and "static" not in words
    return is_open and not _NOT_ACTIONS.fullmatch(method.name) and not app.attributes(method.id, "nonaction")


def controller_routes(app: Application) -> Iterator[Mapped]:
    conventions = list(_conventions(app))
    required = list(_required(app))
    for action in actions(app):
        id, path = action.controller.id, action.controller.path
        outer = [one for one in required if app.folder_of(one.site.path) == app.folder_of(path)]
        layers = app.layers([*app.lookup.lineage(id)[::-1], action.method.id], outer, path)
        slugs = bool(app.calls("slugs", path))
        prefixes: list[Site | None] = [*app.inherited(id, "route")]
        for (site, verbs, own), prefix in product(_selectors(action.method, app), prefixes or [None]):
            mounts = [(prefix.path, prefix.line)] if prefix else []
            if own is None and prefix is None:
                near = [one for one in conventions if app.folder_of(one.site.path) == app.folder_of(path)]
                urls = [url for one in near or conventions for url in _conventional(one, action)][:2]
            else:
                is_absolute = (own or "").startswith(("/", "~/"))
                pieces = [app.text(prefix) if prefix and not is_absolute else "", own]
                url = "/".join(one.lstrip("~") for one in pieces if one)
                urls = [_TOKEN.sub(lambda found: _spelled(action.tokens[found[1].lower()], slugs), url)]  # noqa: B023
            yield from (Mapped(verb, [url], action.method.id, site, layers, mounts) for url in urls for verb in verbs)


def _selectors(method: Entity, app: Application) -> list[tuple[Site, list[str], str | None]]:
    """Each attribute with a template is a route. Verbs with none belong to `[Route]`, or else make one route."""
    sites = [(site, app.text(site)) for site in app.attributes(method.id, "http", "acceptverbs", "route")]

    def verbs(site: Site) -> list[str]:
        return [http_method(one) for one in site.parts.get("methods", [site.operation])]

    loose = [site for site, template in sites if template is None and site.operation != "route"]
    shared = [verb for site in loose for verb in verbs(site)] or [ANY]
    found: list[tuple[Site, list[str], str | None]] = [
        (site, shared if site.operation == "route" else verbs(site), template)
        for site, template in sites
        if template is not None
    ]
    if not found or (loose and not any(site.operation == "route" for site, _ in sites)):
        found.append((loose[0] if loose else place_of(method), shared, None))
    return found


def _required(app: Application) -> Iterator[Layer]:
    for site in app.calls("minimal"):
        for call in app.project.strings.calls_at(site.path, site.line) if "RequireAuth" in site.code else ():
            if call.name == "RequireAuthorization" and "Controller" in getattr(call.holder, "name", ""):
                yield Layer(site, call.name, "", True)


def _conventions(app: Application) -> Iterator[Convention]:
    strings = app.project.strings
    for site in app.calls("conventional"):
        for call in strings.calls_at(site.path, site.line):
            if call.name in ("MapDefaultControllerRoute", "UseMvcWithDefaultRoute"):
                yield Convention(site, _DEFAULT, {})
            elif call.name.endswith("Route") and call.name.startswith("Map"):
                names = ["name", *["areaName"] * ("Area" in call.name), "pattern", "defaults"]
                given = dict(zip(names, call.positional, strict=False)) | call.keywords
                texts = {name: strings.texts(Held(value, site.path))[0] for name, value in given.items()}
                defaults = dict(re.findall(r'(\w+) = "(\w*)"', getattr(given.get("defaults"), "code", "")))
                defaults |= {"area": texts["areaName"]} if "areaName" in texts else {}
                if (pattern := texts.get("pattern", texts.get("template"))) is not None:
                    yield Convention(site, pattern, defaults)


def _conventional(convention: Convention, action: Action) -> list[str]:
    """The action's path, and the root as well if the action is the default."""
    named = {found[1]: found for found in _PARAMETER.finditer(convention.pattern)}
    for token, value in action.tokens.items():
        is_fixed = token not in named and convention.defaults.get(token, "").lower() != value.lower()
        if is_fixed or (token in named and not value):
            return []

    def filled(found: re.Match[str]) -> str:
        if found[1] in action.tokens:
            return _spelled(action.tokens[found[1]], "slug" in (found[2] or ""))
        is_unused = found[4] and not re.search(rf"\b{found[1]}\b", action.method.signature, re.I)
        return "" if is_unused else f"{{{found[1]}}}"

    is_default = all(found[4] or found[3] == action.tokens.get(name) for name, found in named.items())
    is_root = named and is_default and not _PARAMETER.sub("", convention.pattern).strip("/")
    return [_PARAMETER.sub(filled, convention.pattern).rstrip("/"), *["/"] * bool(is_root)]


def _spelled(name: str, as_slug: bool) -> str:
    return underscored(name).replace("_", "-") if as_slug else name
