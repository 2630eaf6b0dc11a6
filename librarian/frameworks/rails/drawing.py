"""Runs a Rails routes file: its loops, variables, methods and other files, with `mapper.py` for the router's words."""

import posixpath
import re
from collections.abc import Callable
from typing import Any

from librarian.frameworks.rails.mapper import Drawn, Mapper
from librarian.frameworks.rails.reading import ruby_program
from librarian.frameworks.rails.scopes import Scope
from librarian.frameworks.wiring import scripts as s
from librarian.frameworks.wiring.inflection import plural, singular, underscored
from librarian.frameworks.wiring.project import Project
from librarian.languages.semantics import words

_ROUTE_FILES = re.compile(r"(?:^|/)config/routes(?:/.*)?\.rb$")
_ROUTE_SET = re.compile(r"(?:::)?([\w:]+)(?:\.application)?\.routes\.(?:draw|append|prepend)\b")
_LOOPS = words("each each_pair each_key each_with_index map flat_map")
_SAME = words("freeze dup to_a sort uniq compact")
_OF_TEXT: dict[str, Callable[[str], str]] = {
    "to_s": str,
    "to_sym": s.Symbol,
    "pluralize": plural,
    "singularize": singular,
    "underscore": underscored,
    "downcase": str.lower,
    "dasherize": lambda name: name.replace("_", "-"),
}


def drawn_routes(project: Project) -> list[Drawn]:
    sets = {site.path for site in project.sites("rails_routes")}
    if not sets:
        return []
    programs = project.lookup.read_each(ruby_program, sets | set(project.paths(_ROUTE_FILES)))
    drawing = Drawing(programs)
    for path in sorted(sets & programs.keys()):
        if path not in drawing.included:
            drawing.run(programs[path], path)
    project.unfinished |= drawing.unfinished
    return drawing.mapper.mounted()


class Drawing(s.Interpreter):
    def __init__(self, programs: dict[str, s.Term]) -> None:
        super().__init__()
        self.programs, self.mapper = programs, Mapper(self.within, self.spend)
        self.included: set[str] = set()
        self._scope: Scope | None = None  # None outside of `routes.draw`.
        self._config = ""

    def within(self, scope: Scope | None, block: Any, *given: Any) -> None:
        outer, self._scope = self._scope, scope
        self.invoke(block, given)
        self._scope = outer

    def missing(self, name: str, variables: s.Variables) -> Any:
        return self.invoke(variables[f"{name}()"]) if f"{name}()" in variables else s.Unknown(name)

    def call(self, called: s.Called) -> Any:
        name, holder, site = called.name, called.holder, called.site
        if name in ("draw", "append", "prepend") and (owner := _ROUTE_SET.match(site.code)):
            self._config = posixpath.dirname(site.path)
            is_engine = owner[1].endswith("Engine")
            self.within(self._scope or Scope(engine=owner[1] if is_engine else ""), called.block)
        elif isinstance(holder, s.Closure) and name == "call":
            return self.invoke(holder, called.given, called.named)
        elif isinstance(holder, list | dict | str):
            return self._of_value(called)
        elif name in ("lambda", "proc"):
            return called.block
        elif name == "draw" and holder is None and self._scope:
            self._draw(self._scope, called)
        elif holder is None and f"{name}()" in called.variables:
            given = [*called.given, *([called.named] if called.named and called.given else [])]
            method = called.variables[f"{name}()"]
            keywords = {one for one, _ in method.function.parameters} & called.named.keys()
            return self.invoke(method, called.given if keywords else given or [called.named], called.named)
        elif self._scope and (holder is None or isinstance(holder, Scope)):
            if called.given and isinstance(called.given[-1], dict):
                called = called._replace(given=called.given[:-1], named=called.given[-1] | called.named)
            self.mapper.apply(self._scope, called)
        elif not self._scope and name not in _LOOPS:  # Such as an engine's initializer, round its routes.
            self.invoke(called.block)
        return s.Unknown(site.code)

    def _draw(self, scope: Scope, called: s.Called) -> None:
        path = posixpath.join(self._config, "routes", f"{s.as_text(called.argument(0))}.rb")
        if path in self.programs and path not in (called.site.path, *dict(scope.places)):
            self.included.add(path)
            self._scope = scope._replace(places=(*scope.places, (called.site.path, called.site.line)))
            self.run(self.programs[path], path, called.variables)
            self._scope = scope

    def _of_value(self, called: s.Called) -> Any:
        name, holder = called.name, called.holder
        if name in _LOOPS and not isinstance(holder, str):
            items = [list(one) for one in holder.items()] if isinstance(holder, dict) else holder
            is_spread = isinstance(called.block, s.Closure) and len(called.block.function.parameters) > 1
            is_spread = (is_spread and name != "each_with_index") or name == "each_key"
            return [self.invoke(called.block, s.as_list(one) if is_spread else [one]) for one in items if self.spend()]
        if isinstance(holder, str) and name in _OF_TEXT:
            return _OF_TEXT[name](holder)
        if isinstance(holder, dict) and name == "merge":
            return holder | s.as_table(called.argument(0)) | called.named
        if isinstance(holder, dict) and name in ("[]", "keys"):
            return list(holder) if name == "keys" else holder.get(s.as_text(called.argument(0)))
        return holder if name in _SAME else s.Unknown(called.site.code)
