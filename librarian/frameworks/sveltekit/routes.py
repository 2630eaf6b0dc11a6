"""Finds the handlers in `+server` files and the form actions of pages, behind the server's `handle` hook."""

import posixpath
from collections.abc import Iterator

from librarian.frameworks.javascript.file_routes import METHODS, FileRoutes, url_of
from librarian.frameworks.javascript.values import Thing, forced, things
from librarian.frameworks.wiring.guards import Guards
from librarian.frameworks.wiring.layer import Layer
from librarian.frameworks.wiring.methods import ANY
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.routes import Route


def routes(project: Project, guards: Guards) -> Iterator[Route]:
    if not project.folders_using("@sveltejs/kit"):
        return
    files = FileRoutes(project, guards, "sveltekit")
    for root in files.roots("@sveltejs/kit", "svelte.config"):
        config = f"{root}svelte.config"
        folder = files.setting(config, "kit", "files", "routes").strip("./") or "src/routes"
        base, layers = files.setting(config, "kit", "paths", "base"), list(_hooks(files, root))
        for stem, path in files.under(root + folder, ("+server", "+page.server")).items():
            url = url_of(base, posixpath.dirname(stem))
            for name, value in files.exported(
                path, (*METHODS, "fallback") if stem.endswith("+server") else ("actions",)
            ):
                if name != "actions":
                    yield files.route(name if name in METHODS else ANY, url, path, name, value, layers)
                    continue
                for action, held in list(value.fields.items()) if isinstance(value, Thing) else ():
                    whole = url if action == "default" else f"{url}?/{action}"
                    yield files.route("POST", whole, path, f"actions.{action}", forced(held), layers)


def _hooks(files: FileRoutes, root: str) -> Iterator[Layer]:
    path = files.file(f"{root}src/hooks.server")
    for name, value in files.exported(path, ("handle",)) if path else ():
        for one in things(value):
            is_sequence = one.origin.endswith(".sequence()")
            for each in things(one.made.arguments) if is_sequence and one.made else [one]:
                yield files.layer(path or "", each, "" if is_sequence else name)
