"""Finds a repository's Jinja and Django templates, and the file that a template's name stands for."""

import posixpath
import re
from collections import defaultdict
from fnmatch import fnmatchcase

from librarian.frameworks.jinja.reader import Use, uses
from librarian.frameworks.wiring.lookup import HOLE, nearness
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.python.names import uses_framework

_FOLDER = re.compile(r"(?:^|/)(?:[\w-]*templates|jinja2)/")
_OWN_ENDINGS = (".j2", ".jinja", ".jinja2")
_OTHERS = (".py", ".yaml", ".yml", ".tpl", ".erb", ".php", ".hbs", ".ejs", ".tmpl", ".vue", ".twig", ".go", ".ts")
_MOST_FILES = 8  # For one name: themes override each other, and a computed name has several values.


class Templates:
    def __init__(self, project: Project) -> None:
        found = [
            path for path in project.paths(r"templates/|j2|jinja") if path.endswith(_OWN_ENDINGS) or _is_in_folder(path)
        ]
        self.paths = found if found and uses_framework(project) else []
        self._project = project
        self._exact: dict[str, list[str]] = defaultdict(list)
        self._ending: dict[str, list[str]] = defaultdict(list)
        for path in self.paths:
            self._exact[_FOLDER.split(path)[-1]].append(path)
            # A loader may add a folder to the name, or take one away.
            names = _FOLDER.sub("/", path).lstrip("/").split("/")
            for start in range(len(names)):
                self._ending["/".join(names[start:])].append(path)

    def uses(self) -> dict[str, list[Use]]:
        return self._project.lookup.read_each(uses, self.paths)

    def named(self, name: str, near: str) -> list[str]:
        if name.startswith(("./", "../")):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(near), name))
            return [path] if path in self._project.roles else []
        if "${" in name:
            return self._fitting(name)
        found = self._exact.get(name) or self._ending.get(name, [])
        found = [path for path in found if path != near]
        best = max((nearness(path, near) for path in found), default=0)
        found = [path for path in found if nearness(path, near) == best]
        return found if len(found) <= _MOST_FILES else []

    def _fitting(self, name: str) -> list[str]:
        """For a name such as `errors/${code}.html`."""
        glob = HOLE.sub("*", name)
        if glob.count("*") != 1 or not re.search(r"\w", posixpath.splitext(glob)[0]):
            return []
        names = (one for one in self._exact if one.count("/") == glob.count("/") and fnmatchcase(one, glob))
        found = [path for one in names for path in self._exact[one]]
        return found if len(found) <= _MOST_FILES else []


def _is_in_folder(path: str) -> bool:
    return ("templates/" in path or "jinja2/" in path) and not path.endswith(_OTHERS) and bool(_FOLDER.search(path))
