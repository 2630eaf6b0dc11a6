"""Razor Pages, which are routed by where their files are."""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from librarian.frameworks.asp_net.application import Application, Mapped, place_of
from librarian.frameworks.wiring.layer import Layer
from librarian.frameworks.wiring.lookup import Entity, Site

_FILE = re.compile(r"(?:^|/)(?:Areas/([^/]+)/)?Pages(/.+)\.cshtml$")
_DIRECTIVE = re.compile(r'^\ufeff?[ \t]*@page\b[ \t]*(?:"([^"\n]*)")?', re.M)
_HANDLER = re.compile(r"On(Get|Post|Put|Patch|Delete|Head)((?!Async$)[A-Z]\w*?)?(?:Async)?$")
_RULES = [f"{rule}{what}" for rule in ("authorize", "authorizearea", "allowanonymousto") for what in ("page", "folder")]


class Page(NamedTuple):
    path: str
    area: str
    name: str  # `/Basket/Index`
    template: str
    is_authorized: bool  # By an attribute in the page itself.
    models: list[str]  # Its class and that one's ancestors.
    handlers: list[Entity]


def pages(app: Application) -> Iterator[Page]:
    files = {
        path: found
        for path, role in app.project.paths(_FILE).items()
        if role != "test" and (found := _FILE.search(path))
    }
    app.lookup.load({f"{path}.cs" for path in files})
    for path, text in sorted(app.project.texts(list(files)).items()) if files else ():
        if directive := _DIRECTIVE.search(text or ""):
            holders = app.lookup.members(f"{path}.cs")[:]
            holders += [one for each in holders if each.kind == "namespace" for one in app.lookup.members(each.id)]
            models = [id for one in holders if one.kind == "class" for id in app.lookup.lineage(one.id)]
            members = (one for id in models for one in app.lookup.members(id))
            handlers = [one for one in members if one.kind == "method" and _HANDLER.fullmatch(one.name)]
            area, name, is_authorized = files[path][1] or "", files[path][2], "@attribute [Authorize" in text
            yield Page(path, area, name, directive[1] or "", is_authorized, models, handlers)


def page_routes(app: Application) -> Iterator[Mapped]:
    for page in pages(app):
        names = [page.name, *[page.name.removesuffix("/Index") or "/"] * page.name.endswith("/Index")]
        is_absolute = page.template.startswith(("/", "~/"))
        urls = [[page.template.lstrip("~")]] if is_absolute else [[page.area, name, page.template] for name in names]
        whole = Site(page.path, 1, 1, page.path, "mapping", "asp.net", "", "", "", False, {})
        rules = [site for operation in _RULES for site in app.calls(operation, page.path) if _covers(site, page, app)]
        outer = [Layer(site, site.code.rpartition(".")[2], "", True) for site in rules]
        outer += [Layer(whole, "Authorize", "", True)] * page.is_authorized
        is_open = any(site.operation.startswith("allow") for site in rules)
        layers = [] if is_open else app.layers(page.models, outer, page.path)
        served = [(*_HANDLER.findall(one.name)[0], one.id, place_of(one)) for one in page.handlers]
        if not any(one[:2] == ("Get", "") for one in served):
            served.append(("Get", "", page.path, whole))
        for (verb, name, id, site), url in product(served, urls):
            pieces = [piece.replace("{handler?}", name) for piece in url]
            yield Mapped(verb.upper(), pieces, id, site, layers, [(page.path, 1)])


def _covers(rule: Site, page: Page, app: Application) -> bool:
    named = app.text(rule) or ""
    is_under = rule.operation.endswith("folder") and page.name.startswith(named.rstrip("/") + "/")
    return rule.part("area") == page.area and (named == page.name or is_under)
