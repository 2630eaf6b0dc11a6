"""Finds the app router's route handlers and the pages router's API routes, with the middleware that matches each."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from librarian.frameworks.javascript.file_routes import METHODS, FileRoutes, url_of
from librarian.frameworks.javascript.values import Value, is_record, items
from librarian.frameworks.wiring.guards import Guards
from librarian.frameworks.wiring.methods import ANY
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.routes import Route

_LONGEST_MATCHER = 1000


def routes(project: Project, guards: Guards) -> Iterator[Route]:
    if not project.folders_using("next"):
        return
    files = FileRoutes(project, guards, "next")
    for root in files.roots("next", "next.config"):
        served = list(_served(files, root))
        if not served:
            continue
        base, layers, matchers = files.setting(f"{root}next.config", "basePath"), [], []
        if file := files.file(
            *(f"{root}{folder}{name}" for folder in ("", "src/") for name in ("middleware", "proxy"))
        ):
            layers = [
                files.layer(file, one, name) for name, one in files.exported(file, ("middleware", "proxy", "default"))
            ]
            given = items(files.program.field(files.program.export(file, "config"), "matcher"))
            matchers = [str(files.program.field(one, "source") or one)[:_LONGEST_MATCHER] for one in given]
        for method, stem, path, name, value in served:
            is_matched = not matchers or any(matches(one, url_of("", stem)) for one in matchers)
            yield files.route(method, url_of(base, stem), path, name, value, layers[:1] if is_matched else [])


def _served(files: FileRoutes, root: str) -> Iterator[tuple[str, str, str, str, Value]]:
    for stem, path in (files.under(f"{root}app", ("route",)) or files.under(f"{root}src/app", ("route",))).items():
        if "/_" not in stem:  # A private folder.
            folder = re.sub(r"/@[^/]*", "", posixpath.dirname(stem)).replace("%5F", "_")
            yield from ((name, folder, path, name, value) for name, value in files.exported(path, METHODS))
    for stem, path in (files.under(f"{root}pages/api") or files.under(f"{root}src/pages/api")).items():
        handler = files.program.export(path, "default")
        if not is_record(handler):  # A file of helpers has no default export.
            for method in files.methods_tested(path) or [ANY]:
                yield method, "api" + stem.removesuffix("/index"), path, "default", handler


def matches(matcher: str, url: str) -> bool:
    """Reads the usual forms of a matcher. It is not compiled, as a repository's regular expression could hang."""
    start, lookahead, rest = matcher.partition("(?!")
    if lookahead:
        start = start.rstrip("(")
        spared = (re.match(r"[\w/.-]*", one.replace("\\", "").lstrip("(?:")) for one in rest.split("|"))
        words = [one[0].rstrip(".") for one in spared if one and one[0].rstrip(".")]
        return url.startswith(start) and not url[len(start) :].startswith(tuple(words))
    choice = re.search(r"\(([\w/|-]+)\)", matcher)
    for one in choice[1].split("|") if choice else [""]:
        pattern = matcher.replace(choice[0], one) if choice else matcher
        pattern = re.sub(r"/:\w+[*?]", "/:*", pattern)
        globs = (pattern.replace("/:*", ending) for ending in ("", "/*"))
        if any(fnmatchcase(url, re.sub(r":\w+\+?|\(\.\*\)", "*", glob)) for glob in globs):
            return True
    return False
