"""Finds the Go functions that set up routes, and the syntax and meaning of the names in them."""

from collections import defaultdict
from functools import cache, cached_property

from tree_sitter import Node

from librarian.frameworks.wiring.lookup import Entity, Site
from librarian.frameworks.wiring.project import Project
from librarian.languages.parsing import syntax_tree
from librarian.languages.syntax import line, parts, text
from librarian.shipped import sql

_MAX_CALLS = 10  # From `main` to the code that adds a route.
_MAX_FUNCTIONS = 5000
_GROUPS = ("const_declaration", "var_declaration", "var_spec_list")


class Program:
    def __init__(self, project: Project) -> None:
        self._project, self.lookup = project, project.lookup
        self._definitions = cache(self._read)
        self._users: dict[str, list[str]] = defaultdict(list)
        self._lines: dict[str, list[int]] = defaultdict(list)
        for site in project.sites("routing"):
            self._lines[site.path].append(site.line)
        self.frameworks = {
            site.path: site.category for site in project.sites("routing") if site.category not in ("", "net/http")
        }
        self._seeds = list(dict.fromkeys(site.owner for site in project.sites("routing")))
        self.setup = set(self._seeds)  # Those that touch a router, and those that lead to them.
        new = self._seeds
        for _ in range(_MAX_CALLS):
            rows = project.db.tuples(sql("queries/maps/users_of_any"), targets=new) if new else []
            for user, used in rows:
                self._users[used].append(user)
            new = sorted({user for user, _ in rows} - self.setup)[: max(0, _MAX_FUNCTIONS - len(self.setup))]
            self.setup.update(new)
        self.lookup.load({id.partition("::")[0] for id in self.setup})

    def sets_up(self, closure: Site) -> bool:
        if closure.owner not in self.setup:
            return False
        has_site = any(closure.line <= number <= closure.end_line for number in self._lines[closure.path])
        return has_site or any(use.target in self.setup for use in self.lookup.uses_in(closure))

    def callers_first(self) -> list[Entity]:
        found: dict[str, None] = {}
        seen: set[str] = set()
        pending = [(id, False) for id in self._seeds[::-1]]
        while pending:
            id, is_ready = pending.pop()
            if is_ready:
                found[id] = None
            elif id not in seen:
                seen.add(id)
                pending += [(id, True), *((user, False) for user in self._users[id][::-1])]
        return [entity for id in found if (entity := self.lookup.entity(id))]

    def definition(self, entity: Entity) -> Node | None:
        """A function's declaration, or the `const` or `var` entry with a name."""
        return self._definitions(entity.path).get((entity.line, entity.name))

    def _read(self, path: str) -> dict[tuple[int, str], Node]:
        pending = parts(syntax_tree("go", self._project.texts([path]).get(path, "")))
        found: dict[tuple[int, str], Node] = {}
        for node in pending:
            pending += parts(node) if node.type in _GROUPS else ()
            found |= {(line(name), text(name)): node for name in node.children_by_field_name("name")}
        return found

    def named(self, path: str, name: Node, hint: str = "") -> Entity | None:
        """Namesakes on one line are told apart by being called, then by their type or package standing in `hint`."""
        place = Site(path, line(name), line(name), "", "", "", "", "", "", False, {})
        uses = [use for use in self.lookup.uses_in(place) if use.name == text(name)]
        if not uses:
            return None
        whole = name.parent if name.type == "field_identifier" and name.parent else name
        is_called = bool(whole.parent and whole.parent.child_by_field_name("function") == whole)
        fitting = [use for use in uses if (use.kind in ("call", "called")) == is_called]
        found = [entity for use in fitting if (entity := self.lookup.entity(use.target))]
        return max(found, key=lambda one: _likeness(one, hint.lower()), default=None)

    @cached_property
    def overrides(self) -> dict[str, list[str]]:
        return dict(self._project.db.tuples(sql("queries/maps/overrides_in"), languages=["go"]))

    def server_of(self, type: Entity | None) -> Entity | None:
        """A type's `ServeHTTP`, which can be in any file of its package."""
        id = self._servers.get((type.path.rpartition("/")[0], f"{type.name}.ServeHTTP")) if type else None
        return self.lookup.entity(id) if id else None

    @cached_property
    def _servers(self) -> dict[tuple[str, str], str]:
        rows = self._project.db.tuples("SELECT path, id FROM entities WHERE name = 'ServeHTTP' ORDER BY id")
        return {(path.rpartition("/")[0], id[len(path) + 2 :]): id for path, id in rows}


def _likeness(entity: Entity, hint: str) -> tuple[int, bool]:
    type, package = entity.key.rpartition(".")[0].lower(), entity.path.rpartition("/")[0].rpartition("/")[2].lower()
    return len(type) if type in hint else -1, package in hint
