"""Finds a Rails application's classes, actions and views by the names that convention gives them."""

import re
from collections import defaultdict
from functools import cache, cached_property
from typing import NamedTuple

from librarian.frameworks.wiring.inflection import underscored
from librarian.frameworks.wiring.lookup import HOLE, Entity, nearness
from librarian.frameworks.wiring.project import Project

_VIEW = re.compile(r"(.*\bapp/views/)([^.]+)\.")


class Action(NamedTuple):
    controller: Entity
    method: Entity | None
    views: list[str]


class Application:
    def __init__(self, project: Project) -> None:
        self._project, self._lookup = project, project.lookup
        self.method, self._methods = cache(self._method), cache(self._methods_by_name)

    @cached_property
    def _classes(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for id in self._project.db.column(
            "SELECT id FROM entities WHERE kind = 'class' AND language = 'ruby' ORDER BY id"
        ):
            found[_plain(id.partition("::")[2])].append(id)
        return found

    @cached_property
    def _hidden(self) -> set[str]:
        query = "SELECT id FROM entities WHERE visibility <> 'public' AND kind = 'method' AND language = 'ruby'"
        return set(self._project.db.column(query))

    @cached_property
    def _views(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._project.paths("app/views/"):
            if view := _VIEW.match(path):
                found[_folded(view[2])].append(path)
        return found

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for view in self._views:
            found[view.rpartition("/")[0]].append(view)
        return found

    @cached_property
    def controller_folders(self) -> set[str]:
        paths = self._project.paths("app/controllers/")
        return {"", *(path.partition("app/controllers/")[2].partition("/")[0] for path in paths)}

    def named(self, name: str, near: str) -> Entity | None:
        """The class `Admin::APIKeysController`, by that name or as `admin/api_keys_controller`."""

        def rank(id: str) -> tuple[bool, bool, int]:
            path = id.partition("::")[0]
            is_own_file = _plain(name).endswith(_plain(path.rpartition("/")[2].removesuffix(".rb")))
            return self._project.roles.get(path) != "test", is_own_file, nearness(path, near)

        id = max(self._classes.get(_plain(name), ()), key=rank, default=None)
        return self._lookup.entity(id) if id else None

    def mailers(self) -> list[Entity]:
        ids = (
            id for name, found in self._classes.items() for id in found if name.endswith("mailer") or "mailers/" in id
        )
        return [one for one in map(self._lookup.entity, ids) if one]

    def _methods_by_name(self, holder: str) -> dict[str, list[Entity]]:
        found = defaultdict(list)
        for one in (one for each in self._lookup.lineage(holder) for one in self._lookup.members(each)):
            if one.kind == "method":
                found[one.name].append(one)
        return found

    def _method(self, holder: str, name: str) -> Entity | None:
        found = self._methods(holder).get(name, ())
        return min(found, key=lambda one: one.signature.startswith("def self."), default=None)

    def action(self, controller: Entity, name: str) -> Action:
        method = self.method(controller.id, name)
        views = self.views(name, self.folders(controller), controller.path)
        return Action(controller, method if method and method.id not in self._hidden else None, views)

    def inherits_actions(self, controller: Entity) -> bool:
        """Whether its base is a gem's controller, such as Devise's, whose actions cannot be seen."""
        classes = self.classes_above(controller)
        base = classes[-1].signature.partition("<")[2].strip()
        return bool(base) and not re.fullmatch(r"(?:::)?(?:ActionController::\w+|ApplicationController)", base)

    def classes_above(self, entity: Entity) -> list[Entity]:
        """Itself, and then its superclasses."""
        lineage = map(self._lookup.entity, self._lookup.lineage(entity.id))
        return [one for one in lineage if one and (one.kind == "class" or one is entity)]

    def folders(self, holder: Entity) -> list[str]:
        """Where the views of a controller or a mailer are sought."""
        names = (one.key.partition("#")[0].removesuffix("Controller") for one in self.classes_above(holder))
        return [underscored(name).replace(".", "/") for name in names]

    def views(self, name: str, folders: list[str], near: str) -> list[str]:
        """A view's file for each format, from the first folder that has any."""
        found = next(filter(None, (self._views.get(_folded(f"{folder}/{name}")) for folder in folders)), [])
        roots = {path: path.partition("app/views/")[0] for path in found}
        best = max(roots.values(), key=lambda root: (near.startswith(root), nearness(root, near)), default="")
        return [path for path, root in roots.items() if root == best]

    def views_like(self, template: str) -> list[str]:
        """Those that a name such as `events/_${kind}` can stand for."""
        folder, _, name = _folded(HOLE.sub("*", template)).rpartition("/")
        start, _, end = name.partition("*")
        if "*" in folder + end:
            return []
        names = ((one.rpartition("/")[2], one) for one in self._folders.get(folder, ()))
        return [
            path for last, one in names if last.startswith(start) and last.endswith(end) for path in self._views[one]
        ]


def _plain(name: str) -> str:
    """Without case and underscores, which an application's acronyms change."""
    return re.sub(r"::|\.", "/", name.partition("#")[0]).replace("_", "").lower().strip("/")


def _folded(view: str) -> str:
    folder, _, name = view.rpartition("/")
    return f"{_plain(folder)}/{name}"
