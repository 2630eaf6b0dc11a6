"""Links code to the templates that it renders, and templates to each other and to the code that they use."""

import re
from collections import defaultdict
from collections.abc import Iterator

from librarian.frameworks.jinja.reader import Use
from librarian.frameworks.jinja.templates import Templates
from librarian.frameworks.wiring.links import Link, LinkRule
from librarian.frameworks.wiring.lookup import Site, inside
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.python.mentions import mentioned
from librarian.frameworks.wiring.python.names import owner_at
from librarian.frameworks.wiring.strings import Held
from librarian.languages.patterns import values as v
from librarian.languages.python.semantics import SEMANTICS
from librarian.languages.semantics import words
from librarian.shipped import sql

_MOST_GUESSES = 3  # Of classes that have a member of one name.
_LIBRARIES_OWN = words("forloop loop request block settings config session g super self")  # Values of the engines.
_GENERIC_SUFFIXES = {"ListView": "list", "DetailView": "detail", "CreateView": "form", "UpdateView": "form"}
_GENERIC_SUFFIXES |= {"DeleteView": "confirm_delete"}


def links(project: Project) -> Iterator[Link]:
    templates = Templates(project)
    if not templates.paths:
        return
    for path, line, owner, name in _rendered(project, templates):
        yield from (Link(path, line, owner, one, LinkRule.TEMPLATE) for one in templates.named(name, path))
    functions, members = _functions(project), _Members(project)
    for path, uses in templates.uses().items():
        loops = {use.name: use.holder.removesuffix("_set").removesuffix("_list") for use in uses if use.kind == "loop"}
        for use in uses:
            found, rule = functions.get(use.name, []) if use.kind == "function" else [], LinkRule.IN_TEMPLATE
            if use.kind == "template":
                found, rule = templates.named(use.name, path), LinkRule.TEMPLATE
            elif use.kind == "member":
                found, rule = members.of(use, loops.get(use.holder, ""))
            yield from (Link(path, use.line, path, target, rule) for target in found)


def _rendered(project: Project, templates: Templates) -> Iterator[tuple[str, int, str, str]]:
    """Whatever code holds a template's whole name uses it. A name that is put together is followed from its use."""
    sites = [site for site in project.sites("renders", with_tests=True) if site.path.endswith(".py")]
    rendered = {(site.path, line, site.name) for site in sites for line in range(site.line, site.end_line + 1)}
    whole = [
        (path, *one) for path, found in mentioned(project).items() for one in found if (path, *one) not in rendered
    ]
    whole = [(path, line, name) for path, line, name in whole if not _is_asset(name) and templates.named(name, path)]
    computed = {site.path for site in sites if "${" in site.name}
    project.lookup.load({path for path, _, _ in whole} | computed)
    project.strings.load(computed)
    yield from ((path, line, owner_at(project, path, line), name) for path, line, name in whole)
    for site in sites:
        if "${" not in site.name:
            yield site.path, site.line, site.owner, site.name
            continue
        followed = list(project.strings.follow(site, "name"))
        is_known = any("${" not in name for one in followed for name in one.parts["name"])
        for one in followed:
            names = (name for name in one.parts["name"] if not is_known or "${" not in name)
            yield from ((one.path, one.line, one.owner, name) for name in names)
    for id, path, line, base, model in project.db.tuples(sql("queries/maps/python_generic_views")):
        folders, _, name = model.lower().partition("::")
        if suffix := _GENERIC_SUFFIXES.get(base):
            yield path, line, id, f"{re.split('/?models', folders)[0].rpartition('/')[2]}/{name}_{suffix}.html"


def _is_asset(name: str) -> bool:
    """A bare name such as `config.json` is as likely to be that of some other file."""
    return "/" not in name and not name.endswith((".html", ".htm", ".j2", ".jinja", ".jinja2"))


def _functions(project: Project) -> dict[str, list[str]]:
    """The filters, tags and globals, by the names that templates know them by."""
    found: dict[str, list[str]] = defaultdict(list)
    for site in project.sites("template_function"):
        if site.operation:
            for name, value in _entries(site, project):
                found[name] += [one.id for one in project.lookup.at(site.path, value)]
        elif "decorates" in site.parts:
            found[inside(site.name)].append(site.owner)
        elif target := project.lookup.named(site, inside(site.part("target"))):
            found[site.name or target.name].append(target.id)
    return found


def _entries(site: Site, project: Project) -> Iterator[tuple[str, v.Name]]:
    """Of `globals.update(a=b)`, or of what a context processor returns."""
    strings = project.strings
    given: list[v.Value] = [call for call in strings.calls_at(site.path, site.line) if call.name == "update"]
    if site.operation == "context" and (
        result := strings.written(site.path).results.get(site.owner.partition("::")[2])
    ):
        given = [one.value for one in strings.options(Held(result, site.path)) if one.path == site.path]
    for one in given:
        entries = one.keywords if isinstance(one, v.Call) else one.fields if isinstance(one, v.Record) else {}
        yield from ((name, value) for name, value in entries.items() if isinstance(value, v.Name))


class _Members:
    """A template's values have no types, but are nearly always named after their classes."""

    def __init__(self, project: Project) -> None:
        self._by_name: dict[str, list[tuple[str, bool, list[str]]]] = defaultdict(list)
        for name, id, is_method, classes in project.db.tuples(sql("queries/maps/python_members")):
            self._by_name[name].append((id, is_method, classes))

    def of(self, use: Use, looped_over: str) -> tuple[list[str], LinkRule]:
        candidates = self._by_name.get(use.name, [])
        names = [use.holder, use.holder.rpartition("_")[2], looped_over.removesuffix("s"), looped_over[:-3] + "y"]
        for name in (one.replace("_", "").lower() for one in names):
            if found := [id for id, _, classes in candidates if name in classes]:
                return found[:_MOST_GUESSES], LinkRule.IN_TEMPLATE
        is_vague = (
            use.holder in _LIBRARIES_OWN or use.name in SEMANTICS.common_methods or len(candidates) > _MOST_GUESSES
        )
        return [id for id, is_method, _ in candidates if is_method and not is_vague], LinkRule.TEMPLATE_NAME
