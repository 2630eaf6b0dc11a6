"""What Next.js, Nuxt and SvelteKit share: each file under a folder serves the path that its name spells."""

import posixpath
import re
from collections.abc import Iterator

from librarian.frameworks.javascript.program import Program
from librarian.frameworks.javascript.sources import wrapped
from librarian.frameworks.javascript.values import Closure, Place, Thing, Value, options, settled
from librarian.frameworks.wiring.guards import Guards
from librarian.frameworks.wiring.layer import Layer
from librarian.frameworks.wiring.lookup import Entity
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.routes import Route
from librarian.model.entity import entity_id

METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
_EXTENSION = re.compile(r"\.[cm]?[jt]sx?$")
_NOT_SERVED = re.compile(r"\.(?:d|test|spec)$|/__tests__/")
_PARAMETER = re.compile(r"\[{1,2}(?:\.\.\.)?([\w-]*)(?:=\w+)?\]{1,2}")
_MAX_WRAPPERS = 8  # Around a configuration.
_COMPARED = re.compile(
    r"""(?i:method)[\w()?.]{0,20}\s{0,9}[!=]==?\s{0,9}(?:["'`]|\w{1,30}\.)(\w+)|\bcase\s{1,9}(?:["'`]|\w{1,30}\.)([A-Z]+)\b"""
    r"""|\[([A-Z"', ]{5,80})\]\.includes\("""
    r"""|^\s{0,9}(GET|POST|PUT|PATCH|DELETE):|^(?:\s{0,9}|router|handler)\.(get|post|put|patch|delete)\((?!\s{0,9}["'`])""",
    re.M,
)


class FileRoutes:
    def __init__(self, project: Project, guards: Guards, framework: str) -> None:
        self._project, self._guards, self._framework = project, guards, framework
        self.program = Program(project)

    def roots(self, package: str, config: str) -> Iterator[str]:
        """Each application's folder, as the start of a path. In a monorepo, one manifest can serve several."""
        found = {"" if one == "." else f"{one}/" for one in self._project.folders_using(package)}
        for path in self._project.paths(re.escape(config)) if found else ():
            folder, name = posixpath.split(path)
            if folder and _EXTENSION.sub("", name) == config and self.program.sources.is_in(path, package):
                found.add(f"{folder}/")
        yield from sorted(found)

    def under(self, folder: str, names: tuple[str, ...] = ()) -> dict[str, str]:
        """The scripts in a folder, or those with some names. Keyed by the rest of the path, with no extension."""
        paths = (one for one in self._project.paths("^" + re.escape(f"{folder}/")) if _EXTENSION.search(one))
        stems = {_EXTENSION.sub("", one[len(folder) :]): one for one in paths}
        found = {stem: one for stem, one in stems.items() if not _NOT_SERVED.search(stem)}
        found = {stem: one for stem, one in found.items() if not names or posixpath.basename(stem) in names}
        self.program.sources.load(found.values())
        self._project.lookup.load(set(found.values()))
        return found

    def file(self, *stems: str) -> str | None:
        paths = (f"{stem}.{extension}" for stem in stems for extension in ("ts", "js", "mjs", "mts", "cjs"))
        return next((one for one in paths if one in self._project.roles), None)

    def setting(self, stem: str, *keys: str) -> str:
        """From a configuration file, through the plugins around it. A base path that is set at run time is left out."""
        value = self.program.export(path, "default") if (path := self.file(stem)) else None
        for _ in range(_MAX_WRAPPERS):
            value = next((one for one in options(value) if isinstance(one, Thing)), None)
            if isinstance(value, Closure):
                value = self.program.explore(value)
            elif isinstance(value, Thing) and not value.is_known and value.made:
                value = value.made.argument(0)
        for key in keys:
            value = self.program.field(value, key)
        return min((one for one in settled(value) if "${" not in one), key=len, default="")

    def layer(self, path: str, value: Value, name: str) -> Layer:
        """Middleware that a file exports, under the name of that file."""
        function = wrapped(value)[0]
        if entity := self.program.sources.entity_of(function) or self._entity(path, name):
            place = Place(entity.path, entity.line, entity.end_line)
        else:
            place = function.place if isinstance(function, Closure) else Place(path, 1, 1)
        if not isinstance(function, Closure) and isinstance(value, Thing):
            return self.program.sources.layer(value, "", place)
        layer = self.program.sources.layer(None, entity.name if entity and entity.name != "default" else path, place)
        return layer._replace(id=entity.id) if entity else layer._replace(written="")

    def _entity(self, path: str, name: str) -> Entity | None:
        return self._project.lookup.entity(entity_id(path, name))

    def exported(self, path: str, names: tuple[str, ...]) -> Iterator[tuple[str, Value]]:
        whole = self.program.exports(path)
        for name in names:
            is_own = isinstance(whole, Thing) and name in whole.fields
            value = self.program.export(path, name)
            if is_own or isinstance(value, Closure):
                yield name, value

    def methods_tested(self, path: str) -> list[str]:
        """Those that a handler of every method looks for. A check for a preflight request says nothing of the rest."""
        function = wrapped(self.program.export(path, "default"))[0]
        paths = [path, *([function.scope.path] if isinstance(function, Closure) else [])]
        written = (
            each for text in self._project.texts(paths).values() for one in _COMPARED.findall(text) for each in one
        )
        found = set(re.findall(r"[A-Z]+", " ".join(written).upper()))
        return [one for one in METHODS if one in found] if found & set(METHODS) - {"OPTIONS", "HEAD"} else []

    def route(self, method: str, url: str, path: str, name: str, value: Value, layers: list[Layer]) -> Route:
        function, wrappers = wrapped(value)
        own, sources = self._entity(path, name), self.program.sources
        entity = sources.entity_of(function)
        handler = entity if entity and (entity.path == path or not own) else own
        is_here = isinstance(function, Closure) and function.scope.path == path
        if handler and handler.path == path:
            place = Place(path, handler.line, handler.end_line)
        else:
            place = function.place if is_here and isinstance(function, Closure) else Place(path, 1, 1)
        layers = [*layers, *sources.around(function, wrappers)]
        id = handler.id if handler else sources.owner(function.place) if isinstance(function, Closure) else path
        body = function.place if isinstance(function, Closure) else place
        middleware, checks, runs = self._guards.of(id if handler else None, layers, url, body)
        return Route(
            method, url, id, *place, self._framework, not handler and id == path, middleware, checks, [], "", runs
        )


def url_of(base: str, stem: str) -> str:
    """`/shop/{id}` for `/(group)/shop/[id]`."""
    segments = (one for one in f"{base}/{stem}".split("/") if one and not (one[0] == "(" and one[-1] == ")"))
    return _PARAMETER.sub(lambda found: "{" + (found[1] or "path") + "}", "/" + "/".join(segments))
