"""Django's routes, by following `urlpatterns` down from the root."""

from collections.abc import Iterator
from typing import NamedTuple

from librarian.frameworks.django.expressions import as_path
from librarian.frameworks.django.views import Views
from librarian.frameworks.drf.viewsets import registered
from librarian.frameworks.wiring.guards import Guards
from librarian.frameworks.wiring.limits import MAX_DEPTH
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.python import routers
from librarian.frameworks.wiring.python.program import Program, program_of
from librarian.frameworks.wiring.python.routers import Way
from librarian.frameworks.wiring.python.values import Scope, Thing, Value, as_text, is_text, items
from librarian.frameworks.wiring.routes import Route

_PATTERNS = ("path", "re_path", "url")
_INCLUDES = ("include", "decorator_include")
_MAX_PATTERNS = 30_000  # Visited from one file. Includes multiply.


class _Leaf(NamedTuple):
    call: Thing
    view: Value
    way: Way
    name: str


def routes(project: Project, guards: Guards) -> Iterator[Route]:
    if not any(site.category == "django" for site in project.sites("wiring")):
        return
    program = program_of(project)
    views = Views(program)
    for root, leaf in _leaves(program):
        whole = leaf.way._replace(prefixes=("".join(leaf.way.prefixes),))
        for served in views.served(leaf.view, root):
            yield routers.route(program, guards, "django", leaf.call, whole, served, leaf.name)


def _leaves(program: Program) -> Iterator[tuple[str, _Leaf]]:
    """A file's patterns count as a root only where no larger tree has them."""
    named = {path: program.setting("ROOT_URLCONF", path) for path in program.wiring}
    roots = {found.path for path, name in named.items() if is_text(name) and (found := program.locate(name, path))}
    walks = {path: _Walk(program, path) for path in sorted({*program.wiring, *roots})}
    size = {path: (len(one.leaves), sum(len(each.way.things) for each in one.leaves)) for path, one in walks.items()}
    seen: set[Thing] = set()
    for path in sorted(walks, key=lambda path: (path in roots, size[path]), reverse=True):
        fresh = [one for one in walks[path].leaves if path in roots or one.call not in seen]
        seen.update(one.call for one in fresh)
        for leaf in fresh:
            # The root does not lead here by any include that could be followed.
            above = ("${prefix}/",) if roots and path not in roots else ()
            yield path, leaf._replace(way=leaf.way._replace(prefixes=(*above, *leaf.way.prefixes)))


class _Walk:
    def __init__(self, program: Program, path: str) -> None:
        self._program, self._left = program, _MAX_PATTERNS
        self.leaves: list[_Leaf] = []
        self._visit(program.name("urlpatterns", program.module(path)), Way(), "", 0)
        if self._left < 0:
            program.unfinished.add(path)

    def _visit(self, patterns: Value, way: Way, namespace: str, depth: int) -> None:
        for one in items(patterns) if depth < 2 * MAX_DEPTH else ():
            self._left -= 1
            if self._left < 0:
                return
            if isinstance(one, list):
                self._visit(one, way, namespace, depth + 1)
            elif isinstance(one, Thing) and one not in way.things:
                self._pattern(one, way, namespace, depth + 1)

    def _pattern(self, call: Thing, way: Way, namespace: str, depth: int) -> None:
        if call.name in _PATTERNS and call.is_call:
            written, view = call.text(0, "route", "regex"), call.argument(1, "view")
            way = way._replace(prefixes=(*way.prefixes, written if call.name == "path" else as_path(written)))
            if isinstance(view, list) or (isinstance(view, Thing) and view.name in (*_INCLUDES, "urls")):
                self._include(view, way._replace(things=(*way.things, call)), namespace, depth)
            else:
                name = call.text(3, "name")
                self.leaves.append(_Leaf(call, view, way, name and namespace + name))
        elif call.name in ("urls", "get_urls") and isinstance(call.holder, Thing):
            for made, path, view, name in registered(self._program, call.holder):
                whole = way._replace(prefixes=(*way.prefixes, as_path(path)), things=(*way.things, call.holder))
                self.leaves.append(_Leaf(made, view, whole, namespace + name))
        elif call.name == "i18n_patterns":
            prefix = "" if call.keywords.get("prefix_default_language") is False else "{language}/"
            self._visit(call.arguments, way._replace(prefixes=(*way.prefixes, prefix)), namespace, depth)
        elif call.name == "format_suffix_patterns":
            self._visit(call.arguments[:1], way, namespace, depth)

    def _include(self, view: Value, way: Way, namespace: str, depth: int) -> None:
        target, own = view, ""
        if isinstance(view, Thing) and view.name in _INCLUDES:
            is_decorated = view.name == "decorator_include"
            target, own = view.argument(int(is_decorated), "arg"), view.text(1 + is_decorated, "namespace")
            around = routers.layers(self._program, items(view.argument(0)) if is_decorated else ())
            way = way._replace(layers=(*way.layers, *around))
        if isinstance(target, list) and len(target) > 1 and isinstance(target[1], str):
            target, own = target[0], own or as_text(target[-1] or target[1])
        if is_text(target):
            target = self._module(target, way.things[-1].path)
        if isinstance(target, Scope):
            application = self._program.name("app_name", target)
            target, own = (
                self._program.name("urlpatterns", target),
                own or (application if is_text(application) else ""),
            )
        self._visit(target, way, f"{namespace}{own}:" if own else namespace, depth)

    def _module(self, name: str, near: str) -> Scope | None:
        if found := self._program.locate(name, near):
            return found
        # Some projects put a folder of applications on `sys.path`.
        path = self._program.lookup.file_ending(name.replace(".", "/") + ".py", near)
        return self._program.module(path) if path in self._program.wiring else None
