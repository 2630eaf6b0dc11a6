"""Finds the handlers in `server/api` and `server/routes`. All of `server/middleware` runs before each."""

from collections.abc import Iterator

from librarian.frameworks.javascript.file_routes import METHODS, FileRoutes, url_of
from librarian.frameworks.javascript.values import is_record
from librarian.frameworks.wiring.guards import Guards
from librarian.frameworks.wiring.methods import ANY
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.routes import Route


def routes(project: Project, guards: Guards) -> Iterator[Route]:
    if not project.folders_using("nuxt"):
        return
    files = FileRoutes(project, guards, "nuxt")
    for root in files.roots("nuxt", "nuxt.config"):
        config = f"{root}nuxt.config"
        source = files.setting(config, "srcDir").strip("./")
        own = files.setting(config, "serverDir").strip("./")
        folders = [f"{root}{one}" for one in (own, "server", source and f"{source}/server") if one]
        server = next((one for one in folders if files.under(f"{one}/api") or files.under(f"{one}/routes")), None)
        if not server:
            continue
        base, middleware = files.setting(config, "app", "baseURL"), files.under(f"{server}/middleware").values()
        layers = [files.layer(path, files.program.export(path, "default"), "default") for path in middleware]
        for folder, prefix in (("api", "api"), ("routes", "")):
            for stem, path in files.under(f"{server}/{folder}").items():
                if is_record(handler := files.program.export(path, "default")):
                    continue
                start, _, suffix = stem.removesuffix(".dev").removesuffix(".prod").rpartition(".")
                stem, method = (start, suffix.upper()) if suffix.upper() in METHODS else (stem, ANY)
                url = url_of(base, prefix + stem.removesuffix("/index"))
                yield files.route(method, url, path, "default", handler, layers)
