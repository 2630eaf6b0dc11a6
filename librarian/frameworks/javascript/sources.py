"""What the index knows of JavaScript files: their lowered code, their imports, their entities and who uses those."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import islice

from librarian.digest import digest
from librarian.frameworks.javascript.forms import NOTHING, Form
from librarian.frameworks.javascript.lowering import lower
from librarian.frameworks.javascript.values import Class, Closure, Place, Thing, Value, is_record
from librarian.frameworks.javascript.versions import Versions, versions_of
from librarian.frameworks.wiring.layer import Layer
from librarian.frameworks.wiring.lookup import Entity, Site, nearness
from librarian.frameworks.wiring.project import Project
from librarian.languages.facts import FUNCTION_KINDS
from librarian.languages.patterns.anatomy import hole_for
from librarian.model.entity import entity_id
from librarian.shipped import sql

SCRIPT = re.compile(r"\.(?:[cm]?[jt]sx?|vue|svelte)$")
_MAX_WRAPPERS = 5
_MAX_SHOWN = 8  # Items of a list or an object in a name, which should fit on a line.
_AUTO_IMPORTED = re.compile(r"(?:^|/)(?:composables|utils|stores)/.*\.[cm]?[jt]s$")


class Sources:
    def __init__(self, project: Project) -> None:
        self._project, self._lookup = project, project.lookup
        self._lowered: dict[str, Form] = {}
        self._versions: dict[str, Versions] = {}
        self.passed_on = cache(self._passed_on)
        self._roots: dict[str, tuple[str, ...]] = {}
        self._innermost: dict[str, dict[int, Entity]] = {}

    def load(self, paths: Iterable[str]) -> None:
        """Reads many files at once, which is quicker than one by one."""
        self._lowered |= self._lookup.read_each(lower, {one for one in paths if one not in self._lowered})

    def lowered(self, path: str) -> Form:
        if path not in self._lowered:
            self.load([path])
        return self._lowered.get(path, NOTHING)

    def versions(self, paths: Iterable[str]) -> dict[str, Versions]:
        """Of these files, among others. That of a top level also covers the files that its imports name."""
        if new := {one for one in paths if one not in self._versions}:
            found = self._lookup.read_each(versions_of, new)
            for path in new:
                own = found.get(path, Versions())
                self._versions[path] = own._replace(top=digest(own.top, self._modules.get(path)))
        return self._versions

    def _passed_on(self, imports: tuple[tuple[str, str] | None, ...]) -> tuple[list[str], dict[str | None, list[int]]]:
        """The files that some imports name, and the positions of those that export each name. Under None, any name."""
        paths = [self.resolved(*one) if one else None for one in imports]
        versions, positions = self.versions(filter(None, paths)), defaultdict(list)
        for position, path in enumerate(paths):
            names = versions[path].exports if path else None
            for name in [None] if names is None else names:
                positions[name].append(position)
        return [*filter(None, paths)], positions

    @cached_property
    def auto_imports_version(self) -> str:
        return digest(sorted(self._auto_imports.items()))

    @cached_property
    def _modules(self) -> dict[str, dict[str, str]]:
        rows = self._project.db.tuples(sql("queries/maps/script_imports"), script=SCRIPT.pattern)
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for path, module, target in rows:
            if target in self._project.roles:
                found[path][module] = target
        return found

    def resolved(self, path: str, module: str) -> str | None:
        return self._modules.get(path, {}).get(module)

    def importers(self, paths: set[str]) -> set[str]:
        return {path for path, targets in self._modules.items() if not paths.isdisjoint(targets.values())}

    def uses(self, ids: set[str]) -> set[tuple[str, int]]:
        """The lines that use any of some entities."""
        names = [name for name, found in self._auto_imports.items() if any(entity_id(*one) in ids for one in found)]
        rows = self._project.db.tuples(sql("queries/maps/script_uses"), ids=sorted(ids), names=names) if ids else []
        return {(path, line) for path, line in rows if SCRIPT.search(path) and path in self._project.roles}

    def auto_imported(self, name: str, path: str) -> tuple[str, str] | None:
        """The file and export of a name that Nuxt imports for every file."""
        return max(self._auto_imports.get(name, ()), key=lambda one: nearness(one[0], path), default=None)

    @cached_property
    def _auto_imports(self) -> dict[str, list[tuple[str, str]]]:
        found = defaultdict(list)
        candidates = self._project.paths(_AUTO_IMPORTED) if self._project.folders_using("nuxt") else {}
        paths = [one for one in candidates if self.is_in(one, "nuxt")]
        self._lookup.load(set(paths))
        for path in paths:
            for one in self._lookup.members(path):
                stem = path.rpartition("/")[2].partition(".")[0]
                found[stem if one.name == "default" else one.name].append((path, one.name))
        return found

    def at(self, path: str, line: int) -> Entity | None:
        """The innermost entity around a line."""
        if path not in self._innermost:
            found, pending = self._innermost.setdefault(path, {}), list(self._lookup.members(path))
            for one in pending:
                pending += self._lookup.members(one.id)
                if one.kind != "field" or one.end_line > one.line:
                    found |= dict.fromkeys(range(one.line, one.end_line + 1), one)
        return self._innermost[path].get(line)

    def owner(self, place: Place) -> str:
        return entity.id if (entity := self.at(place.path, place.line)) else place.path

    def entity_of(self, value: Value) -> Entity | None:
        """That of a class or a function. None for a function with no name."""
        if isinstance(value, Class):
            found = self.at(value.scope.path, value.line)
            while found and found.kind != "class":
                found = self._lookup.entity(found.parent) if found.parent else None
            return found
        if not isinstance(value, Closure):
            return self.entity_of(value.of) if isinstance(value, Thing) and value.of else None
        found = self.at(*value.place[:2])
        return found if found and found.kind in FUNCTION_KINDS and found.end_line == value.place.end_line else None

    def named(self, written: str, place: Place) -> Entity | None:
        """What the resolver makes of code whose value is not known."""
        found = self._lookup.callables(self._site(place, written), hole_for(written))
        return next((one for one in reversed(found) if one.kind in FUNCTION_KINDS or "(" not in written), None)

    def is_in(self, path: str, package: str) -> bool:
        """Whether a file is under a manifest that depends on a package."""
        if package not in self._roots:
            self._roots[package] = tuple(
                "" if one == "." else f"{one}/" for one in self._project.folders_using(package)
            )
        return path.startswith(self._roots[package])

    def _site(self, place: Place, code: str) -> Site:
        return Site(*place, self.owner(place), "mount", "", "", "", code, False, {})

    def layer(self, value: Value, written: str, place: Place) -> Layer:
        """Middleware, by its code at a place, or else by the call that made it or by its definition."""
        if not written and isinstance(value, Thing):
            if value.made:
                written, place = value.made.code, value.made.place
            elif entity := self.entity_of(value):
                written, place = entity.key, Place(entity.path, entity.line, entity.line)
            elif not isinstance(value, Closure):
                written = value.code
        if isinstance(value, Closure) and not written:
            place = value.place
        entity = self.entity_of(value)
        return Layer(self._site(place, written), hole_for(written), entity.id if entity else "")

    def around(self, function: Value, wrappers: list[Thing]) -> list[Layer]:
        """The calls around a handler, each named without it: `allow('staff')` for `allow('staff', handler)`."""
        layers = []
        for wrapper in wrappers:
            if call := wrapper.made:
                given = zip(call.arguments, call.written, strict=False)
                others = ", ".join(code or _shown(one) for one, code in given if not _holds(one, function))
                layers.append(self.layer(wrapper, f"{call.callee}({others})" if others else call.callee, call.place))
        return layers


def _holds(value: Value, function: Value) -> bool:
    return value is function or wrapped(value)[0] is function


def _shown(value: object, is_nested: bool = False) -> str:
    """A literal as code. Options are kept, as they can turn a guard off."""
    if isinstance(value, str | bool):
        return repr(value) if isinstance(value, str) else str(value).lower()
    if isinstance(value, list) and not is_nested:
        return f"[{', '.join(_shown(one, True) for one in value[:_MAX_SHOWN])}]"
    if isinstance(value, Thing) and is_record(value) and not is_nested:
        fields = islice(value.fields.items(), _MAX_SHOWN)
        return f"{{ {', '.join(f'{name}: {_shown(one, True)}' for name, one in fields)} }}"
    return "…"


def wrapped(value: Value, depth: int = 0) -> tuple[Value, list[Thing]]:
    """The function inside `catchErrors(handler)`, and the results of the calls around it."""
    given = value.made.arguments if isinstance(value, Thing) and value.made and depth < _MAX_WRAPPERS else []
    for argument in given[:-4:-1]:
        inner, wrappers = wrapped(argument, depth + 1) if isinstance(argument, Thing) else (None, [])
        if isinstance(inner, Closure) and isinstance(value, Thing):
            return inner, [value, *wrappers]
    if isinstance(value, Closure) and value.returned and depth < _MAX_WRAPPERS:
        # A factory, as in `const remove = model => catchErrors(async () => ..)`.
        inner, wrappers = wrapped(value.returned, depth + 1)
        if wrappers:
            return inner, wrappers
    return value, []
