"""Looks up the entity that a name in a pattern match refers to, using the file's resolutions."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import NamedTuple, Protocol, TypeVar

from librarian.digest import digest
from librarian.frameworks.wiring.index import FileRows, Index, Rows
from librarian.frameworks.wiring.memory import Reads, RecordedQueries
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


class _Defined:
    """By one file."""

    def __init__(self, path: str, rows: Rows) -> None:
        self.entities = {row[1]: Entity(*row[1:]) for row in rows}
        self.members: dict[str | None, list[Entity]] = defaultdict(list)
        for entity in self.entities.values():
            self.members[entity.parent].append(entity)


class _Resolved:
    """In one file."""

    def __init__(self, path: str, rows: Rows) -> None:
        self.uses: dict[str, list[Use]] = defaultdict(list)
        self.uses_at: dict[int, list[Use]] = defaultdict(list)
        self.bases: dict[str, list[tuple[str, str | None]]] = defaultdict(list)
        self.modules: dict[str, str] = {}
        for _, source, kind, name, target, lines in rows:
            if kind in ("extends", "implements"):
                self.bases[source].append((name or "", target))
            elif kind == "module":
                self.modules.setdefault(name, target)
            else:
                use = Use(source, target, target.rpartition("::")[2].rpartition(".")[2].partition("#")[0], kind, lines)
                self.uses[source].append(use)
                for line in lines:
                    self.uses_at[line].append(use)


class _Files:
    def __init__(self, index: Index) -> None:
        self.defined = FileRows(index, sql("queries/maps/entities_in"), _Defined)
        self.resolved = FileRows(index, sql("queries/maps/resolutions_in"), _Resolved)
        self.imported = FileRows(index, sql("queries/maps/imports_in"), lambda _, rows: rows)
        self.aliases = cache(self._aliases)

    def _aliases(self, path: str) -> dict[str, tuple[str, str | None]]:
        modules = self.resolved[path].modules
        return {alias: (modules[module], name) for _, module, name, alias in self.imported[path] if module in modules}


class Lookup:
    """A file costs a query the first time that it is needed, so `load` many at once where they are known."""

    def __init__(self, index: Index, reads: Reads) -> None:
        self._index, self._reads, self.note = index, reads, reads.paths.add
        self._files: _Files = index.once(_Files)
        self._lineages: dict[str, list[str]] = {}

    def read_each(self, read: Callable[[str, str], T], paths: Iterable[str]) -> dict[str, T]:
        """What a pure, top-level function makes of each file's language and text. Results are cached by content."""
        context, known, wanted = self._index.context, self._index.files, sorted(paths)
        self._reads.paths.update(wanted)
        files = {path: known[path] for path in wanted if path in known and known[path][3]}
        work = f"{read.__module__}.{read.__name__}"
        keys = {path: digest(engine_version(), file[0], file[2]) for path, file in files.items()}

        def arguments(missing: list[str]) -> list[tuple[str, str]]:
            texts = self._index.texts(missing)
            return [(files[path][0], texts[path]) for path in missing]

        found = dict(context.cached(work, keys, read, arguments)) if keys else {}
        context.work.pop(work, None)
        return found

    def language(self, path: str) -> str | None:
        self.note(path)
        return self._index.files[path][0] if path in self._index.files else None

    def calls_of(self, id: str) -> list[tuple[str, int, str]]:
        calls = self._index.rows(sql("queries/maps/calls_of"), json.dumps({"target": id}))
        self._reads.targets.add(id)
        self._reads.paths.update(path for path, _, _ in calls)
        return calls

    def at(self, path: str, named: Name | Call) -> list[Entity]:
        """What the resolver found for a name."""
        if not (uses := self._resolved(path).uses_at.get(named.line)):
            return []
        word = named.name.lstrip("$@")
        if not named.holder and (imported := self._files.aliases(path).get(word)):
            word = imported[1] if imported[1] not in (None, "default", "=") else word
        targets = [use.target for use in uses if use.name.lstrip("$@") == word]
        return [entity for target in dict.fromkeys(targets) if (entity := self.entity(target))] if targets else []

    def load(self, paths: set[str]) -> None:
        for rows in (self._files.defined, self._files.resolved, self._files.imported):
            rows.expect(paths)

    def _defined(self, path: str) -> _Defined:
        self.note(path)
        return self._files.defined[path]

    def _resolved(self, path: str) -> _Resolved:
        self.note(path)
        return self._files.resolved[path]

    def _bases(self, id: str) -> list[tuple[str, str | None]]:
        return self._resolved(id.partition("::")[0]).bases[id]

    def imports_in(self, path: str) -> list[tuple[str, str]]:
        """The module and the local name of each import that binds one."""
        self.note(path)
        return [(module, alias) for _, module, _, alias in self._files.imported[path]]

    def entities_in(self, path: str) -> Iterable[Entity]:
        return self._defined(path).entities.values()

    def entity(self, id: str) -> Entity | None:
        return self._defined(id.partition("::")[0]).entities.get(id)

    def members(self, id: str) -> list[Entity]:
        return self._defined(entity.path).members[id] if (entity := self.entity(id)) else []

    def uses_by(self, id: str) -> list[Use]:
        return self._resolved(entity.path).uses[id] if (entity := self.entity(id)) else []

    def uses_in(self, site: Placed) -> list[Use]:
        uses_at = self._resolved(site.path).uses_at
        return [use for line in range(site.line, site.end_line + 1) for use in uses_at.get(line, ())]

    def lineage(self, id: str) -> list[str]:
        """A type, then its ancestors in the repository."""
        if id not in self._lineages:
            found = [id]
            for each in found:
                if self.entity(each) and len(found) < _MOST_ANCESTORS:
                    found += [base for _, base in self._bases(each) if base and base not in found]
            self._lineages[id] = found
        return self._lineages[id][:]

    def base_names(self, id: str) -> list[str]:
        return [name for each in self.lineage(id) for name, _ in self._bases(each)]

    def named(self, site: Site, dotted: str) -> Entity | None:
        *qualifiers, last = re.split(r"\.|::", dotted)
        targets = [use.target for use in self.uses_in(site) if use.name == last]
        if targets:
            hint = qualifiers[-1] if qualifiers else ""
            return self.entity(next((target for target in targets if hint in target), targets[0]))
        head, *rest = [*qualifiers, last]
        if imported := self._files.aliases(site.path).get(head):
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

    def file_ending(self, ending: str, near: str) -> str | None:
        query = "SELECT path FROM files WHERE ends_with('/' || path, $ending) ORDER BY path"
        paths = RecordedQueries(self._index, self._reads).column(query, ending=f"/{ending}")
        return max(paths, key=lambda path: nearness(path, near), default=None)


def inside(template: str) -> str:
    """The code of a template that is one hole, and any other template as it is."""
    hole = HOLE.fullmatch(template)
    return hole[1] if hole else template


def nearness(path: str, other: str) -> int:
    """How many leading folders two files share."""
    return shared_start(path.split("/")[:-1], other.split("/")[:-1])
