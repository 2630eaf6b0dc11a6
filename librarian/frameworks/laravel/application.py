"""Finds a Laravel application's classes by their full names, and runs its PHP as far as `wiring/scripts.py` can."""

import posixpath
import re
from collections import defaultdict
from fnmatch import filter as fitting
from functools import cache, cached_property
from typing import Any

from librarian.frameworks.laravel.reading import php_program
from librarian.frameworks.wiring import scripts as s
from librarian.frameworks.wiring.lookup import HOLE, Entity, nearness
from librarian.frameworks.wiring.project import Project

_NAMESPACE = re.compile(r"\bnamespace[ \t]+([\w\\]+)\s*[;{]")
_FOLDERS = {"base_path": "", "app_path": "app", "config_path": "config", "resource_path": "resources"}


def namespace_of(language: str, text: str) -> str:
    found = _NAMESPACE.search(text)
    return found[1] if found else ""


class Application:
    def __init__(self, project: Project) -> None:
        self.project, self.lookup = project, project.lookup
        self.paths = [path for path in project.paths(r"\.php$") if not path.endswith(".blade.php")]
        self._programs: dict[str, s.Term] = {}

    def holding(self, pattern: str) -> list[str]:
        """The files, other than tests and templates, whose text has a match."""
        found = [path for (path,) in self.project.scan("php_matching", pattern=pattern)] if self.paths else []
        return list(found)

    def load(self, paths: list[str]) -> None:
        self._programs |= self.lookup.read_each(php_program, set(paths) - self._programs.keys())

    def program(self, path: str) -> s.Term:
        self.load([path])
        return self._programs.get(path)

    @cached_property
    def classes(self) -> dict[str, list[str]]:
        """Ids by full name, in lower case, as PHP ignores it."""
        query = "SELECT id, name, path FROM entities WHERE kind = 'class' AND language = 'php' ORDER BY id"
        rows = [row for row in self.project.db.tuples(query) if row[2] in self.project.roles]
        spaces = self.lookup.read_each(namespace_of, {path for _, _, path in rows})
        found = defaultdict(list)
        for id, name, path in rows:
            found[f"{spaces.get(path, '')}\\{name}".lstrip("\\").lower()].append(id)
        return dict(found)

    @cached_property
    def _vendors(self) -> set[str]:
        return {name.partition("\\")[0] for name in self.classes}

    def is_own(self, name: str) -> bool:
        """Whether a class of that name would be in the repository."""
        return name.lstrip("\\").lower().partition("\\")[0] in self._vendors

    def named(self, name: str, near: str) -> Entity | None:
        ids = self.classes.get(name.lstrip("\\").lower(), ())
        return self.lookup.entity(max(ids, key=lambda id: nearness(id, near))) if ids else None

    def methods(self, holder: str) -> dict[str, Entity]:
        """By name in lower case, with those that it inherits."""
        members = (one for each in self.lookup.lineage(holder)[::-1] for one in self.lookup.members(each))
        return {one.name.lower(): one for one in members if one.kind in ("method", "constructor")}

    def file(self, template: str, near: str) -> str | None:
        """A path that starts with `/` is from the repository's root. Of any other, only the end is known."""
        path = posixpath.normpath("/" + HOLE.split(template)[-1].lstrip("/"))
        if path[1:] in self.project.roles and template.startswith("/") and "${" not in template:
            return path[1:]
        found = [one for one in self.paths if f"/{one}".endswith(path)]
        return max(found, key=lambda one: nearness(one, near), default=None)


class Php(s.Interpreter):
    """Knows PHP's own ways to make lists and paths, and to call a class's own methods."""

    def __init__(self, application: Application) -> None:
        super().__init__()
        self.application = application
        self._constants = cache(self.members)
        self._settings: dict[str, Any] = {}

    def members(self, path: str) -> s.Variables:
        """What a file sets, when it is run."""
        variables = s.Variables({s.FILE: path})
        self.value(self.application.program(path), variables)
        return variables

    def missing(self, name: str, variables: s.Variables) -> Any:
        path, (holder, _, constant) = variables[s.FILE], name.partition("::")
        if constant and (entity := self.application.named(holder, path)) and entity.path != path:
            return self._constants(entity.path).get(f"this.{constant}", s.Unknown(name))
        known = {"__DIR__": f"/{posixpath.dirname(path)}", "DIRECTORY_SEPARATOR": "/", "this.namespace": None}
        return known.get(name, s.Unknown(name.rpartition("\\")[2]))

    def call(self, called: s.Called) -> Any:
        name, holder, first = called.name, called.holder, called.argument(0)
        if holder in (None, s.Unknown("$this")) and f"{name}()" in called.variables:
            return self.invoke(called.variables[f"{name}()"], called.given, called.named)
        if name == "foreach" or (name == "each" and isinstance(holder, list | dict)):
            items, body = (first, called.block) if name == "foreach" else (holder, first)
            pairs = items.items() if isinstance(items, dict) else enumerate(items if isinstance(items, list) else ())
            return [self.invoke(body, [value, key]) for key, value in pairs if self.spend()]
        if name == "[]" and isinstance(holder, dict):
            return holder.get(s.as_text(first))
        found = self._function(called) if holder is None else None
        return s.Unknown(called.site.code) if found is None else found

    def _setting(self, key: str, near: str) -> Any:
        """What `config/` gives for it where the environment sets nothing."""
        name, *steps = key.split(".")
        if name not in self._settings:
            self._settings[name] = None  # For a file that reads its own settings.
            path = self.application.file(f"config/{name}.php", near)
            self._settings[name] = self.run(self.application.program(path), path) if path else None
        found = self._settings[name]
        for step in steps:
            found = s.as_table(found).get(step)
        return None if s.is_unknown(found) else found

    def _function(self, called: s.Called) -> Any:
        name, first, path = called.name, called.argument(0), called.site.path
        if name in _FOLDERS:
            root = re.split(r"(?:^|/)(?:app|bootstrap|routes|src|Modules|packages)/", path)[0]
            return f"/{root}/{_FOLDERS[name]}/{s.as_text(first)}"
        if name == "env":
            return called.argument(1)
        if name == "config" and isinstance(first, str):
            found = self._setting(first, path)
            return called.argument(1) if found is None else found
        if name == "dirname" and isinstance(first, str):
            levels = s.as_text(called.argument(1))
            return posixpath.normpath(first + "/.." * (int(levels) if levels in ("2", "3", "4") else 1))
        if name == "module_path":
            return f"${{}}/{s.as_text(first)}/{s.as_text(called.argument(1))}"
        if name == "glob" and isinstance(first, str) and first.count("*") < 4 and self.spend(1000):
            return [f"/{one}" for one in fitting(self.application.paths, posixpath.normpath(first).lstrip("/"))]
        if name == "array_merge" and all(isinstance(one, dict) for one in called.given):
            return {key: value for one in called.given for key, value in one.items()}
        if name == "array_merge":
            return s.texts(called.given)
        return first if name in ("collect", "realpath", "array_filter") else None
