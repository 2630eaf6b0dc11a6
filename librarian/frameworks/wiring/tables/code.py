"""Finds files, definitions and the classes that extend others, for the ORMs' rules."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.tables.reading import terms_of
from librarian.frameworks.wiring.tables.term import Definition, Kind, Term, Terms
from librarian.languages.catalog import is_code_path
from librarian.languages.facts import TYPE_KINDS
from librarian.languages.patterns.values import Name
from librarian.shipped import sql

SCRIPTS = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".vue", ".svelte", ".astro")
WORD = re.compile(r"[A-Za-z_]\w*")
_TABLE_NAMES = ("table_name", "quoted_table_name", "__tablename__")
_MOST_STEPS = 4  # From a name to the text that it holds.


class Code:
    def __init__(self, project: Project) -> None:
        self.project, self.lookup = project, project.lookup
        self._imported: dict[str, set[tuple[str, str]]] = {}
        self.template = cache(self._template)
        self._terms: dict[str, Terms] = {}
        self._definitions: dict[str, Definition] = {}
        self._members: dict[str, list[Definition]] = defaultdict(list)

    def imports(self, pattern: str) -> bool:
        """Whether any file imports a module whose name starts so."""
        return bool(re.search(f"(?m)^(?:{pattern})", self._modules))

    @cached_property
    def _modules(self) -> str:
        return "\n".join(self.project.db.column("SELECT DISTINCT module FROM imports"))

    def is_imported(self, path: str, name: str, module: str) -> bool:
        """Whether a file has a name from a module that matches a pattern."""
        if module not in self._imported:
            query = "SELECT path, alias FROM imports WHERE regexp_matches(module, $module)"
            self._imported[module] = set(self.project.db.tuples(query, module=module))
        return (path, name) in self._imported[module]

    def files(self, endings: tuple[str, ...], pattern: str, with_tests: bool = False) -> list[str]:
        """Those whose text has a match of an RE2 pattern."""
        roles = self.project.roles
        paths = [path for path, role in roles.items() if path.endswith(endings) and (with_tests or role != "test")]
        return self._matching(paths, pattern)

    def sources(self, pattern: str, with_tests: bool = False) -> list[str]:
        """Likewise, of the files in any programming language."""
        paths = [path for path, role in self.project.roles.items() if with_tests or role != "test"]
        return self._matching([path for path in paths if is_code_path(path) and not path.endswith(".sql")], pattern)

    def _matching(self, paths: list[str], pattern: str) -> list[str]:
        query = sql("queries/maps/files_matching")
        return self.project.db.column(query, paths=json.dumps(paths), pattern=pattern) if paths else []

    def load(self, paths: Iterable[str]) -> None:
        """Reads many files at once, which is quicker than one by one."""
        if not (wanted := set(paths) - self._terms.keys()):
            return
        self.lookup.load(wanted)
        read = self.lookup.read_each(terms_of, wanted)
        for path in sorted(wanted):
            terms = read.get(path, Terms())
            self._terms[path] = terms._replace(definitions=tuple(one._replace(path=path) for one in terms.definitions))
            for one in self._terms[path].definitions:
                self._definitions[one.id] = one
                self._members[f"{path}::{one.parent}"].append(one)

    def terms(self, path: str) -> Terms:
        if path not in self._terms:
            self.load([path])
        return self._terms[path]

    def definitions(self, paths: list[str]) -> list[Definition]:
        self.load(paths)
        return [one for path in paths for one in self._terms[path].definitions]

    def calls(self, paths: list[str]) -> Iterator[tuple[str, Term]]:
        """But for those that undo a migration."""
        self.load(paths)
        for path in paths:
            yield from ((path, one) for one in self._terms[path].used if one.kind is Kind.CALL and not one.undoes)

    def definition(self, id: str) -> Definition | None:
        self.terms(id.partition("::")[0])
        return self._definitions.get(id)

    def members(self, type: Definition) -> list[Definition]:
        return self._members[type.id]

    def member(self, type: Definition, name: str) -> Definition | None:
        """Its own, or an ancestor's."""
        return next(filter(None, (self._definitions.get(f"{one.id}.{name}") for one in self.lineage(type))), None)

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
        query = "SELECT target, list(source) FROM resolutions WHERE kind = 'extends' GROUP BY target"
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
