"""Links code and templates to the Blade views, components and Inertia pages that they name."""

import re
from collections import defaultdict
from collections.abc import Iterator

from librarian.frameworks.laravel.application import Application
from librarian.frameworks.wiring.links import Link, LinkRule
from librarian.frameworks.wiring.lookup import HOLE, nearness

_VIEW = re.compile(r"(?i)(?:^|/)views/(.+?)\.(?:blade\.php|php|twig)$")
_PAGE = re.compile(r"(?i)(?:^|/)resources/(?:js|ts)/pages/(.+)\.(?:vue|svelte|[jt]sx)$")
_MAX_VIEWS = 20  # That a name with a variable ending can stand for.


def view_links(application: Application) -> Iterator[Link]:
    project = application.project
    if not (sites := project.sites("laravel_view", with_tests=True)):
        return
    files: dict[tuple[bool, str], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for path in project.paths("(?i)views/|/pages/"):
        if found := _VIEW.search(path) or _PAGE.search(path):
            folder, _, name = found[1].rpartition("/")
            files[found.re is _PAGE, folder][name].append(path)
    project.strings.load({site.path for site in sites if "${" in site.name})
    for site in sites:
        for written in [*project.strings.of(site), *site.parts.get("other", ())]:
            package, _, name = HOLE.sub("*", written).rpartition("::")
            name, targets = name.replace(".", "/"), list[str]()
            names = [name]
            if site.operation == "component":
                names = [f"components/{name}{end}" for end in ("", "/index", f"/{name.rpartition('/')[2]}")]
                targets = _component(name, site.path, application)
            for folder, _, last in (one.rpartition("/") for one in names):
                for paths in _fitting(files.get((site.operation == "page", folder), {}), last, folder):
                    own = [path for path in paths if _plain(package) in _plain(path)]
                    targets += sorted(own, key=lambda path: _rank(path, site.path))[:1]
            yield from (Link(site.path, site.line, site.owner, one, LinkRule.TEMPLATE) for one in targets)


def _rank(view: str, near: str) -> tuple[bool, int, int]:
    """The views of the application or package that the code is in come first."""
    root = re.split(r"(?i)(?:^|/)(?:resources|views)/", view)[0]
    return not near.startswith(root), -nearness(f"{root}/", near), len(view)


def _fitting(views: dict[str, list[str]], name: str, folder: str) -> list[list[str]]:
    start, star, end = name.partition("*")
    if not star or not (folder or start):
        return [views[name]] if name in views else []
    found = [paths for one, paths in views.items() if one.startswith(start) and one.endswith(end)]
    return found if len(found) <= _MAX_VIEWS else []


def _component(name: str, near: str, application: Application) -> list[str]:
    spelled = _plain(name).replace("/", "\\")
    holder = application.named(f"App\\View\\Components\\{spelled}", near)
    methods = application.methods(holder.id) if holder else {}
    return [methods[one].id for one in ("__construct", "render") if one in methods]


def _plain(name: str) -> str:
    return re.sub(r"[-_]", "", name.lower())
