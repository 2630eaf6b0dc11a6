"""Links ASP.NET's actions and page handlers to the Razor files that they render, and those to their parts."""

import re
from collections.abc import Iterator

from librarian.frameworks.asp_net.application import Application
from librarian.frameworks.asp_net.controllers import actions
from librarian.frameworks.asp_net.pages import pages
from librarian.frameworks.wiring.links import Link, LinkRule
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.strings import Held
from librarian.languages.patterns import values as v

_PART = re.compile(r'(?:<partial\s+name=|\b(?:Render)?Partial(?:Async)?\(|\bLayout\s*=\s*)"([^"\n]+)"')


def links(project: Project) -> Iterator[Link]:
    app = Application(project)
    files = [*project.paths(r"\.cshtml$")] if app.sites else []
    if not files:
        return
    for page in pages(app):
        yield from (Link(one.path, one.line, one.id, page.path, LinkRule.TEMPLATE) for one in page.handlers)
    for method, controller, tokens in actions(app):
        views = app.folder_of(controller.path) + (f"Areas/{tokens['area']}/" if tokens["area"] else "") + "Views/"
        for call in project.strings.written(method.path).calls:
            if call.owner == method.key and call.name in ("View", "PartialView"):
                for name in _names(call, method.path, project) or [tokens["action"]]:
                    if view := _find(
                        name, [f"{views}{tokens['controller']}/", f"{views}Shared/"], controller.path, app
                    ):
                        yield Link(method.path, call.line, method.id, view, LinkRule.TEMPLATE)
    for path, text in project.texts(files).items():
        folder = path[: path.rfind("/") + 1]
        for number, row in enumerate((text or "").split("\n"), 1):
            found = (_find(name, [folder], path, app) for name in _PART.findall(row))
            yield from (Link(path, number, path, view, LinkRule.TEMPLATE) for view in found if view)


def _names(call: v.Call, path: str, project: Project) -> list[str]:
    """Empty where the first argument is the model."""
    first = call.keywords.get("viewName") or next(iter(call.positional), None)
    if isinstance(first, v.Call) and first.name == "nameof":
        return [first.code[len("nameof(") : -1].rpartition(".")[2]]
    texts = project.strings.texts(Held(first, path)) if first else []
    return texts if call.positional[1:] else [one for one in texts if "${" not in one]


def _find(name: str, folders: list[str], near: str, app: Application) -> str | None:
    root = app.folder_of(near)
    folders = [root] if name.startswith(("/", "~/")) else [*folders, f"{root}Pages/Shared/", f"{root}Views/Shared/"]
    files = (f"{folder}{name.lstrip('~/').removesuffix('.cshtml')}.cshtml" for folder in folders)
    return next((one for one in files if one in app.project.roles), None)
