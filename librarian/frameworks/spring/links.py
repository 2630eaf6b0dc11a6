"""Links Spring's handlers to their views and to the methods that run before them, and events to their listeners."""

import re
from collections import defaultdict
from collections.abc import Iterator

from librarian.frameworks.spring.modules import module_of
from librarian.frameworks.spring.routes import Controllers
from librarian.frameworks.wiring.links import Link, LinkRule
from librarian.frameworks.wiring.lookup import Entity
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.strings import Held
from librarian.languages.facts import TYPE_KINDS
from librarian.languages.patterns import values as v
from librarian.shipped import sql

_TEMPLATE = re.compile(r".*?(?:/resources/templates|/WEB-INF/(?:jsp|views?))/(.*)\.(?:html|ftlh?|mustache|jsp|peb|jte)")
_FRAGMENT = re.compile(r"""(?:th:(?:replace|insert|include)|layout:decorat(?:e|or))=["'](?:~\{)?\s*([\w/.-]+)""")
_EXPRESSION = re.compile(r"[$*]\{([^{}]{1,300})\}")
_MOST_NAMESAKES = 4  # A name that more classes have says nothing.


def links(project: Project) -> Iterator[Link]:
    yield from _events(project)
    controllers = Controllers(project)
    if not controllers.sites:
        return
    lookup = project.lookup
    paths = project.paths("/resources/templates/|/WEB-INF/")
    templates = {(module_of(path), found[1]): path for path in paths if (found := _TEMPLATE.fullmatch(path))}
    before = defaultdict(list)
    for site in controllers.sites:
        # On a parameter, the annotation is after the method's name.
        if site.operation == "before" and (method := lookup.entity(site.owner)) and site.line < method.line:
            before[method.parent].append(method.id)
    for handler in filter(None, map(lookup.entity, dict.fromkeys(one.handler or "" for one in controllers.served()))):
        place = (handler.path, handler.line, handler.id)
        yield from (
            Link(*place, id, LinkRule.HOOK) for each in lookup.lineage(handler.parent or "") for id in before[each]
        )
        kind = controllers.kinds.get(handler.parent or "")
        for name in _views(handler, project, bool(kind and kind.operation == "restcontroller")) if templates else ():
            if template := templates.get((module_of(handler.path), _view_name(name))):
                yield Link(*place, template, LinkRule.TEMPLATE)
    yield from _in_templates(templates, project) if templates else ()


def _view_name(written: str) -> str:
    return written.partition("::")[0].strip("/ ").removesuffix(".html")


def _views(handler: Entity, project: Project, returns_body: bool) -> list[str]:
    written = project.strings.written(handler.path)
    values: list[v.Value] = [] if returns_body else [written.results.get(handler.key, "")]
    named = (
        call for call in written.calls if call.owner == handler.key and call.name in ("ModelAndView", "setViewName")
    )
    values += [one for call in named for one in call.positional[:1]]
    return [text for one in values for text in project.strings.texts(Held(one, handler.path))]


def _in_templates(templates: dict[tuple[str, str], str], project: Project) -> Iterator[Link]:
    """The fragments that a template takes in, and the getters that its expressions may call."""
    getters = defaultdict(list)
    for name, path, id in project.db.tuples(sql("queries/maps/java_getters")):
        getters[module_of(path), re.sub("^(get|is)", "", name).lower()].append(id)
    for path, text in project.texts(sorted(templates.values())).items():
        module = module_of(path)
        for number, row in enumerate((text or "").split("\n"), 1):
            for name in _FRAGMENT.findall(row):
                if (target := templates.get((module, _view_name(name)))) and target != path:
                    yield Link(path, number, path, target, LinkRule.TEMPLATE)
            for found in _EXPRESSION.finditer(row):
                members = r"(?<![\w'#])(\w+)" if found[0].startswith("*") else r"\.(?:(?:get|is)(?=[A-Z]))?(\w+)"
                for word in re.findall(members, found[1]):
                    if len(targets := getters.get((module, word.lower()), [])) <= _MOST_NAMESAKES:
                        yield from (Link(path, number, path, id, LinkRule.TEMPLATE_NAME) for id in targets)


def _events(project: Project) -> Iterator[Link]:
    lookup, sites = project.lookup, [site for site in project.sites("event") if site.category == "spring"]
    listeners = defaultdict(list)
    for site in sites:
        if site.operation == "receive" and (method := lookup.entity(site.owner)):
            named = (
                use
                for use in lookup.uses_by(method.id)
                if re.search(rf"\b{re.escape(use.name)}\b", method.signature + site.code[:80])
            )
            for use in named:
                listeners[use.target].append(method.id)
    for site in sites:
        made = (one for held in project.strings.part(site, "event") for one in project.strings.options(held))
        for held in made:
            for entity in lookup.at(held.path, held.value) if isinstance(held.value, v.Call) else ():
                lineage = lookup.lineage(entity.id if entity.kind in TYPE_KINDS else entity.parent or "")
                found = (id for each in lineage for id in listeners.get(each, ()))
                yield from (Link(site.path, site.line, site.owner, id, LinkRule.SIGNAL) for id in found)
