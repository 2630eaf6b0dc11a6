"""Looks up the entity that a name in a pattern match refers to, using the file's resolutions."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property
from typing import NamedTuple, Protocol, TypeVar

from librarian.digest import digest
from librarian.engine.context import Context
from librarian.languages.facts import FUNCTION_KINDS, TYPE_KINDS
from librarian.languages.patterns.values import Call, Name
from librarian.model.entity import entity_id
from librarian.shipped import engine_version, sql
from librarian.text import shared_start

T = TypeVar("T")

HOLE = re.compile(r"\$\{([^{}]*)\}")
_NAME = re.compile(r"[A-Za-z_$][\w$]*(?:(?:\.|::)[A-Za-z_$][\w$]*)*")
_QUOTED = re.compile(r"""(["'`])(.*?)\1""")
_MOST_ANCESTORS = 50


class Site(NamedTuple):
    path: str
    line: int
    end_line: int
    owner: str
    kind: str
    category: str
    operation: str
    name: str
    code: str
    in_loop: bool
    parts: Mapping[str, list[str]]

    def part(self, name: str) -> str:
        return next(iter(self.parts.get(name, ())), "")


class Entity(NamedTuple):
    id: str
    name: str
    kind: str
    path: str
    line: int
    end_line: int
    parent: str | None
    signature: str

    @property
    def key(self) -> str:
        return self.id[len(self.path) + 2 :]


class Placed(Protocol):
    @property
    def path(self) -> str: ...
    @property
    def line(self) -> int: ...
    @property
    def end_line(self) -> int: ...


class Use(NamedTuple):
    source: str
    target: str
    name: str
    kind: str
    lines: list[int]


class Lookup:
    """A file costs three queries the first time that it is needed, so `load` many at once where they are known."""

    def __init__(self, context: Context) -> None:
        self._context, self._db = context, context.db
        self._loaded: set[str] = set()
        self._entities: dict[str, Entity] = {}
        self._members: dict[str | None, list[Entity]] = defaultdict(list)
        self._uses: dict[str, list[Use]] = defaultdict(list)
        self._uses_at: dict[tuple[str, int], list[Use]] = defaultdict(list)
        self._bases: dict[str, list[tuple[str, str | None]]] = defaultdict(list)
        self._imports: dict[tuple[str, str], tuple[str, str | None]] = {}
        self.file_ending = cache(self._file_ending)
        self.calls_of = cache(self._calls_of)

    def read_each(self, read: Callable[[str, str], T], paths: Iterable[str]) -> dict[str, T]:
        """What a pure, top-level function makes of each file's language and text. Results are cached by content."""
        files = {path: self._files[path] for path in sorted(paths) if path in self._files}
        work = f"{read.__module__}.{read.__name__}"
        keys = {path: digest(engine_version(), *file) for path, file in files.items()}

        def arguments(missing: list[str]) -> list[tuple[str, str]]:
            texts = self._context.texts(missing)
            return [(files[path][0], texts[path]) for path in missing]

        found = dict(self._context.cached(work, keys, read, arguments)) if keys else {}
        self._context.work.pop(work, None)
        return found

    @cached_property
    def _files(self) -> dict[str, tuple[str, str]]:
        rows = self._db.tuples("SELECT path, language, text_hash FROM files WHERE skipped IS NULL")
        return {path: (language, text_hash) for path, language, text_hash in rows}

    def _calls_of(self, id: str) -> list[tuple[str, int, str]]:
        return self._db.tuples(sql("queries/maps/calls_of"), target=id)

    def at(self, path: str, named: Name | Call) -> list[Entity]:
        """What the resolver found for a name."""
        self.load({path})
        word = named.name.lstrip("$@")
        if not named.holder and (imported := self._imports.get((path, f"={word}"))):
            word = imported[1] if imported[1] not in (None, "default", "=") else word
        targets = (use.target for use in self._uses_at.get((path, named.line), ()) if use.name.lstrip("$@") == word)
        return [entity for target in dict.fromkeys(targets) if (entity := self.entity(target))]

    def load(self, paths: set[str]) -> None:
        wanted = sorted(paths - self._loaded)
        if not wanted:
            return
        self._loaded |= paths
        for row in self._db.tuples(sql("queries/maps/entities_in"), paths=wanted):
            entity = self._entities[row[0]] = Entity(*row)
            self._members[entity.parent].append(entity)
        for path, source, kind, name, target, lines in self._db.tuples(
            sql("queries/maps/resolutions_in"), paths=wanted
        ):
            if kind in ("extends", "implements"):
                self._bases[source].append((name or "", target))
            elif kind == "module":
                self._imports.setdefault((path, name), (target, None))
            else:
                use = Use(source, target, re.split(r"::|\.", target)[-1].partition("#")[0], kind, lines)
                self._uses[source].append(use)
                for line in lines:
                    self._uses_at[path, line].append(use)
        for path, module, name, alias in self._db.tuples(sql("queries/maps/imports_in"), paths=wanted):
            if found := self._imports.get((path, module)):
                self._imports[path, f"={alias}"] = (found[0], name)

    def entity(self, id: str) -> Entity | None:
        self.load({id.partition("::")[0]})
        return self._entities.get(id)

    def members(self, id: str) -> list[Entity]:
        return self._members[id] if self.entity(id) else []

    def uses_by(self, id: str) -> list[Use]:
        return self._uses[id] if self.entity(id) else []

    def uses_in(self, site: Placed) -> list[Use]:
        self.load({site.path})
        return [use for line in range(site.line, site.end_line + 1) for use in self._uses_at.get((site.path, line), ())]

    def lineage(self, id: str) -> list[str]:
        """A type, then its ancestors in the repository."""
        found = [id]
        for each in found:
            if self.entity(each) and len(found) < _MOST_ANCESTORS:
                found += [base for _, base in self._bases[each] if base and base not in found]
        return found

    def base_names(self, id: str) -> list[str]:
        return [name for each in self.lineage(id) for name, _ in self._bases[each]]

    def named(self, site: Site, dotted: str) -> Entity | None:
        *qualifiers, last = re.split(r"\.|::", dotted)
        targets = [use.target for use in self.uses_in(site) if use.name == last]
        if targets:
            hint = qualifiers[-1] if qualifiers else ""
            return self.entity(next((target for target in targets if hint in target), targets[0]))
        head, *rest = [*qualifiers, last]
        if imported := self._imports.get((site.path, f"={head}")):
            path, name = imported
            key = ".".join(filter(None, [name, *rest]))
            is_whole = not rest and name in (None, "default", "=")
            return self.entity(entity_id(path, key)) or (self.entity(path) if is_whole else None)
        return self.entity(entity_id(site.path, dotted))

    def callables(self, site: Site, template: str) -> list[Entity]:
        """The functions and classes named in `wrap(handler)` or `View.as_view()`, outermost first."""
        found: list[Entity] = []
        for dotted in _NAME.findall(_QUOTED.sub("", inside(template))):
            entity = self.named(site, re.sub(r"\.(?:as_view|bind|s|delay)$", "", dotted))
            if entity and (entity.kind in FUNCTION_KINDS | TYPE_KINDS or not found):
                found.append(entity)
        return found

    def _file_ending(self, ending: str, near: str) -> str | None:
        query = "SELECT path FROM files WHERE ends_with('/' || path, $ending) ORDER BY path"
        return max(self._db.column(query, ending=f"/{ending}"), key=lambda path: nearness(path, near), default=None)


def inside(template: str) -> str:
    """The code of a template that is one hole, and any other template as it is."""
    hole = HOLE.fullmatch(template)
    return hole[1] if hole else template


def nearness(path: str, other: str) -> int:
    """How many leading folders two files share."""
    return shared_start(path.split("/")[:-1], other.split("/")[:-1])
