"""Finds files, definitions and the classes that extend others, for the ORMs' rules."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache, cached_property
from typing import TypeVar

from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.tables.reading import terms_of
from librarian.frameworks.wiring.tables.term import Definition, Kind, Term, Terms
from librarian.languages.catalog import is_code_path
from librarian.languages.facts import TYPE_KINDS
from librarian.languages.patterns.values import Name

T = TypeVar("T")

SCRIPTS = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".vue", ".svelte", ".astro")
WORD = re.compile(r"[A-Za-z_]\w*")
_TABLE_NAMES = ("table_name", "quoted_table_name", "__tablename__")
_MOST_STEPS = 4  # From a name to the text that it holds.


class _File:
    def __init__(self, path: str, terms: Terms) -> None:
        self.terms = terms._replace(definitions=tuple(one._replace(path=path) for one in terms.definitions))
        self.definitions = {one.id: one for one in self.terms.definitions}
        self.members: dict[str, list[Definition]] = defaultdict(list)
        for one in self.terms.definitions:
            self.members[f"{path}::{one.parent}"].append(one)

    @cached_property
    def calls(self) -> dict[tuple[int, str], Term]:
        return {(one.line, one.name): one for one in self.terms.used if one.kind is Kind.CALL}


class Code:
    def __init__(self, project: Project, files: dict[str, _File] | None = None) -> None:
        self.project, self.lookup = project, project.lookup
        self.template = cache(self._template)
        self._files = {} if files is None else files

    def part(self, name: Hashable, find: Callable[["Code"], T], given: str = "") -> T:
        """As `Project.part`. The terms of each file are shared with it."""
        return self.project.part(name, lambda own: find(Code(own, self._files)), given)

    def imports(self, pattern: str) -> bool:
        """Whether any file imports a module whose name starts so."""
        return bool(re.search(f"(?m)^(?:{pattern})", self._modules))

    @cached_property
    def _modules(self) -> str:
        return "\n".join(self.project.db.column("SELECT DISTINCT module FROM imports"))

    def is_imported(self, path: str, name: str, module: str) -> bool:
        """Whether a file has a name from a module that matches a pattern."""
        return any(alias == name and re.search(module, own) for own, alias in self.lookup.imports_in(path))

    def files(self, endings: tuple[str, ...], pattern: str, with_tests: bool = False) -> list[str]:
        """Those whose text has a match of an RE2 pattern. With no endings, any file is looked at."""
        wanted = "|".join(f"{re.escape(ending)}$" for ending in endings)
        found = self.project.scan("files_matching", endings=wanted, pattern=pattern)
        return [path for path, is_test in found if with_tests or not is_test]

    def sources(self, pattern: str, with_tests: bool = False) -> list[str]:
        """Likewise, of the files in any programming language."""
        found = self.files((), pattern, with_tests)
        return [path for path in found if is_code_path(path) and not path.endswith(".sql")]

    def load(self, paths: Iterable[str]) -> None:
        """Reads many files at once, which is quicker than one by one."""
        self.lookup.load(wanted := set(paths) - self._files.keys())
        read = self.lookup.read_each(terms_of, wanted)
        self._files |= {path: _File(path, read.get(path, Terms())) for path in wanted}

    def _file(self, path: str) -> _File:
        self.lookup.note(path)
        if path not in self._files:
            self.load([path])
        return self._files[path]

    def terms(self, path: str) -> Terms:
        return self._file(path).terms

    def call_at(self, path: str, line: int, name: str) -> Term | None:
        return self._file(path).calls.get((line, name))

    def definitions(self, paths: list[str]) -> list[Definition]:
        self.load(paths)
        return [one for path in paths for one in self.terms(path).definitions]

    def calls(self, paths: list[str]) -> Iterator[tuple[str, Term]]:
        """But for those that undo a migration."""
        self.load(paths)
        for path in paths:
            yield from ((path, one) for one in self.terms(path).used if one.kind is Kind.CALL and not one.undoes)

    def definition(self, id: str) -> Definition | None:
        return self._file(id.partition("::")[0]).definitions.get(id)

    def members(self, type: Definition) -> list[Definition]:
        return self._file(type.path).members[type.id]

    def member(self, type: Definition, name: str) -> Definition | None:
        """Its own, or an ancestor's."""
        return next(filter(None, (self.definition(f"{one.id}.{name}") for one in self.lineage(type))), None)

    def lineage(self, type: Definition) -> list[Definition]:
        """A type, then its ancestors in the repository."""
        return [one for one in map(self.definition, self.lookup.lineage(type.id)) if one and one.kind in TYPE_KINDS]

    def fields(self, types: list[Definition]) -> list[Definition]:
        """Of a lineage, with inherited ones first. An override takes the place of what it overrides."""
        members = (one for type in types[::-1] for one in self.members(type))
        return [*{one.name: one for one in members if one.kind == "field" and "assigned" not in one.modifiers}.values()]

    def with_descendants(self, types: Iterable[Definition]) -> list[Definition]:
        found = dict.fromkeys(one.id for one in types)
        pending = [*found]
        for id in pending:
            pending += (new := [one for one in self._children.get(id, ()) if one not in found])
            found |= dict.fromkeys(new)
        ids = sorted(id for id in found if self.project.roles.get(id.partition("::")[0], "test") != "test")
        self.load(id.partition("::")[0] for id in ids)
        return [one for one in map(self.definition, ids) if one]

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        query = "SELECT target, list(source ORDER BY source) FROM resolutions WHERE kind = 'extends' GROUP BY target"
        return dict(self.project.db.tuples(query))

    def classes(self, paths: list[str], base: str) -> list[Definition]:
        """Those in some files with a base that is written so, and their descendants."""
        types = (one for one in self.definitions(paths) if one.kind == "class")
        return self.with_descendants(one for one in types if any(re.fullmatch(base, own.name) for own in one.bases))

    def targets(self, path: str, name: str, line: int, is_member: bool = False) -> list[str]:
        """The ids that the resolver found for a name."""
        return [one.id for one in self.lookup.at(path, Name(name, "." if is_member else None, line, name))]

    def named(self, path: str, term: Term) -> list[Definition]:
        """What a name, a call or `User.class` refers to, or the words of a type."""
        term = term.plain
        if term.kind is Kind.FUNCTION and term.items:
            return self.named(path, term.items[0])
        if term.name == "class" and term.holder:
            return self.named(path, term.holder)
        names = WORD.findall(term.name) if term.kind is Kind.TYPE else [term.name]
        ids = (id for name in names for id in self.targets(path, name, term.line, bool(term.holder)))
        return [one for one in map(self.definition, ids) if one] if term.kind is not Kind.TEXT else []

    def text(self, path: str, term: Term, steps: int = _MOST_STEPS) -> str:
        """Literal text, also through constants. Empty if some of it is not known."""
        return "" if "${}" in (written := self.template(path, term, steps)) else written

    def texts(self, path: str, term: Term) -> list[str]:
        """Its text, or each that a loop over a list gives it."""
        term = term.plain
        if term.kind not in (Kind.ITEM, Kind.GIVEN) or term.items or not term.holder:
            return [*filter(None, [self.text(path, term)])]
        lists = [term.holder, *(one.value for one in self.named(path, term.holder))]
        return [one.text for own in lists if own.plain.kind is Kind.LIST for one in own.plain.items[:50] if one.text]

    def _template(self, path: str, term: Term, steps: int = _MOST_STEPS) -> str:
        """Text with `${}` for what is not known. What fills a hole takes no lines, so the rest keeps its own."""
        term = term.plain
        if term.kind is Kind.TEXT:
            holes = (self.template(path, one, steps - 1).replace("\n", " ")[:2000] for one in term.items[:50])
            return re.sub(r"\$\{\}", lambda _: next(holes, "${}"), term.name) if steps > 0 else term.name
        if term.kind is Kind.CALL and term.name in ("freeze", "to_s") and term.holder:
            return self.template(path, term.holder, steps)
        if steps < _MOST_STEPS and term.name in _TABLE_NAMES and term.holder and term.holder.kind is Kind.NAME:
            return term.holder.name  # Within SQL, a model's name finds its table too.
        found = self.named(path, term) if steps > 0 and term.kind in (Kind.NAME, Kind.CALL) else []
        is_fixed = len(found) == 1 and len(found[0].values) == 1
        return self.template(found[0].path, found[0].value, steps - 1) if is_fixed else "${}"
