"""Links actions and mailers to views, views to partials, callers to jobs, and classes to their callbacks."""

import posixpath
import re
from collections.abc import Iterator

from librarian.frameworks.rails.application import Application
from librarian.frameworks.rails.drawing import drawn_routes
from librarian.frameworks.rails.markup import markup_sites
from librarian.frameworks.rails.routes import controller_of
from librarian.frameworks.wiring.inflection import plural, singular
from librarian.frameworks.wiring.links import Link, LinkRule
from librarian.frameworks.wiring.lookup import Entity, Site, inside
from librarian.frameworks.wiring.project import Project

_CONSTANT = re.compile(r"(?:::)?([A-Z][\w:]*)")
_MAIL = re.compile(r"(?:\.\s*with\((?:[^()]|\([^()]*\))*\)\s*)?\.\s*(\w+)")
_RECORD = re.compile(r"[@\w.]*?([a-z_]+)")
_MAX_VIEWS = 20  # That a name with a variable part can stand for.


def links(project: Project) -> Iterator[Link]:
    sites = project.sites("rails_callback rails_render rails_queued rails_routes", with_tests=True)
    if not sites:
        return
    project.lookup.load({site.path for site in sites})
    application = Application(project)
    yield from _callbacks(project, application)
    yield from _queued(project, application)
    yield from _Views(project, application).links()


def _holder(site: Site, project: Project) -> Entity | None:
    owner = project.lookup.entity(site.owner)
    return project.lookup.entity(owner.parent) if owner and owner.kind == "method" and owner.parent else owner


def _callbacks(project: Project, application: Application) -> Iterator[Link]:
    for site in project.sites("rails_callback"):
        holder = _holder(site, project)
        for name in (one for names in site.parts.values() for one in names):
            if holder and (method := application.method(holder.id, name)):
                yield Link(site.path, site.line, holder.id, method.id, LinkRule.HOOK)


def _queued(project: Project, application: Application) -> Iterator[Link]:
    for site in project.sites("rails_queued", with_tests=True):
        written = inside(site.name)
        constant = _CONSTANT.match(written)
        if constant:
            queued = project.lookup.named(site, constant[1]) or application.named(constant[1], site.path)
        elif written.partition(".")[0] == "described_class":
            queued = application.named(re.sub(r".*?(?:jobs|workers|sidekiq)/|_spec\.rb$", "", site.path), site.path)
        else:
            queued = _holder(site, project) if re.fullmatch(r"|self(?:\.class)?|set\(.*", written) else None
        mail = _MAIL.match(written, constant.end()) if constant and site.operation == "mail" else None
        if queued and (method := application.method(queued.id, mail[1] if mail else site.operation)):
            yield Link(site.path, site.line, site.owner, method.id, LinkRule.TASK)


class _Views:
    def __init__(self, project: Project, application: Application) -> None:
        self._project, self._lookup, self._application = project, project.lookup, application
        self._layouts: dict[str, list[Site]] = {}
        for site in project.sites("rails_render"):
            if site.operation == "layout":
                self._layouts.setdefault(site.owner, []).append(site)

    def links(self) -> Iterator[Link]:
        for holder, source, name, views in self._actions():
            for view in views + (self._layout(holder, name, views) if views else []):
                yield Link(source.path, source.line, source.id, view, LinkRule.TEMPLATE)
        for site in self._project.sites("rails_render", True) + markup_sites(self._project, "rails_render"):
            if site.operation != "layout":
                yield from (Link(site.path, site.line, site.owner, one, LinkRule.TEMPLATE) for one in self._of(site))

    def _actions(self) -> Iterator[tuple[Entity, Entity, str, list[str]]]:
        """Each with its class, its method or else that class, its name, and the views named after it."""
        application = self._application
        for route in drawn_routes(self._project):
            if controller := controller_of(route, application):
                action = application.action(controller, route.action)
                yield controller, action.method or controller, route.action, action.views
        for mailer in application.mailers():
            for method in self._lookup.members(mailer.id):
                if method.kind == "method":
                    yield mailer, method, method.name, application.action(mailer, method.name).views

    def _layout(self, holder: Entity, action: str, views: list[str]) -> list[str]:
        """The nearest class's that declares one or has one of its name, in the formats of the views."""
        application, found = self._application, list[str]()
        for each, folder in zip(application.classes_above(holder), application.folders(holder), strict=True):
            sites = [
                site
                for site in self._layouts.get(each.id, ())
                if action in site.parts.get("only", [action]) and action not in site.parts.get("except", ())
            ]
            found = application.views(
                sites[-1].name if sites else folder, ["layouts", ""][: 1 + bool(sites)], each.path
            )
            if found or (sites and sites[-1].name == "${false}"):
                break
        formats = set(map(_format, views))
        return [one for one in found if _format(one) in formats]

    def _of(self, site: Site) -> list[str]:
        application, holder = self._application, _holder(site, self._project)
        is_action = bool(holder and holder.kind != "file" and re.search(r"(?:controller|mailer)s/", site.path))
        if holder and is_action:
            folders = [*site.parts.get("folder", ()), *application.folders(holder)]
        else:
            folders = [posixpath.dirname(site.path.partition("app/views/")[2]), "application"]
        found = []
        for name in self._project.strings.of(site, "partial" if "partial" in site.parts else "name"):
            found += self._named(name, site, folders, site.operation == "partial" or not is_action)
        if not is_action:
            return found + self._named(site.part("layout"), site, folders, True)
        if "layout" in site.parts:
            return found + application.views(site.part("layout"), ["layouts", ""], site.path)
        has_layout = holder and site.operation == "render"
        return found + (self._layout(holder, site.owner.rpartition(".")[2], found) if holder and has_layout else [])

    def _named(self, name: str, site: Site, folders: list[str], is_partial: bool) -> list[str]:
        views, written = self._application.views, inside(name)
        if written != name and (constant := _CONSTANT.match(written)) and written.startswith(".new", constant.end()):
            return self._component(site, constant[1])
        if written != name:  # `render @posts` uses `posts/_post`, if the variable is named for its class.
            record = singular(found[1]) if (found := _RECORD.fullmatch(written)) else ""
            spaces = [posixpath.join(posixpath.dirname(folders[0]), plural(record)), plural(record)]
            return views(f"_{record}", spaces, site.path) if record else []
        folder, slash, last = name.rpartition("/")
        wanted, places = last.partition(".")[0], [folder] if slash else folders
        if "${" in name:
            fitting = self._application.views_like(f"{folder if slash else folders[0]}/{'_' * is_partial}{last}")
            return fitting if len(fitting) <= _MAX_VIEWS else []
        spellings = [f"_{wanted}", wanted] if is_partial else [wanted]
        return next(filter(None, (views(one, places, site.path) for one in spellings)), [])

    def _component(self, site: Site, name: str) -> list[str]:
        """A view component's template lies beside its class, or it has a method in its place."""
        if not (component := self._lookup.named(site, name)):
            return []
        methods = (self._application.method(component.id, one) for one in ("call", "view_template", "before_render"))
        stem = component.path.removesuffix(".rb")
        stems = (stem, f"{stem}/{posixpath.basename(stem)}")
        files = (f"{one}.html.{kind}" for one in stems for kind in ("erb", "haml", "slim"))
        return [one.id for one in methods if one] + [one for one in files if one in self._project.roles]


def _format(view: str) -> str:
    pieces = posixpath.basename(view).split(".")
    return pieces[-2].partition("+")[0] if len(pieces) > 2 else "html"
