"""Finds references in the head that still point at definitions that the change removed."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from librarian.digest import digest
from librarian.features.code.resolution.memory import Resolving, Source, StoredMemory
from librarian.features.code.resolution.rows import Row
from librarian.features.review.changes.deleted_definitions import DeletedDefinitions, find_deleted, module_word
from librarian.features.review.changes.files import Text
from librarian.features.review.changes.parsed import Pair, Parsed, plain_key
from librarian.languages import catalog
from librarian.languages.engine import parse_key
from librarian.languages.facts import WILDCARD, Declaration, FileFacts
from librarian.languages.semantics import words
from librarian.model.entity import ID_SEPARATOR, entity_id
from librarian.shipped import sql
from librarian.store.cache import Cache
from librarian.store.database import Database

INHERITED = "inherited"
_MOST_WORDS = 500  # Beyond this, one pattern of them all is slower than reading every file.
_USES = {"called": "call", "module": "import"}
_CATCH_ALLS = ("__getattr__", "__getattribute__", "method_missing", "__call", "__get")
# What projects define for old versions of their language, and remove once it has its own. The resolver has Python's.
_SUPPLIED = {
    "go": words("any clear comparable max min"),
    "typescript": words(
        "AbortController Awaited Blob File FormData Headers NoInfer Omit Promise ReadableStream Request Response"
        " TextDecoder TextEncoder URL URLSearchParams WebSocket atob btoa crypto fetch performance structuredClone"
    ),
}
# Outside types that give those who extend them no members that a project would have defined itself.
_PLAIN_BASES = words(
    "ABC BaseModel BaseSettings Enum Generic IntEnum NamedTuple Protocol SQLModel StrEnum TypedDict object"
)


@dataclass(frozen=True)
class Break:
    path: str
    line: int
    source: str  # The id of the entity that makes the reference.
    kind: str
    name: str
    target: str  # An id in the base.
    holder: str  # The file that has lost the name.
    doubt: str | None  # Why it may work all the same.


def broken_references(pairs: Sequence[Pair], renamed: set[str], db: Database, cache: Cache, slot: str) -> list[Break]:
    """`renamed` has the base's ids of what was renamed, and `slot` names the checkout in the cache."""
    deleted = find_deleted(pairs)
    found = _Search(deleted, renamed, db, cache, slot).breaks() if deleted.declarations else ()
    return sorted(
        found, key=lambda one: (one.doubt is not None, one.kind not in ("import", "export"), one.path, one.line)
    )


def supplying(db: Database, pair: Pair, key: str) -> str | None:
    """For a member that is gone from a type that stays: INHERITED, or what else may supply it, or None."""
    if not pair.old or not pair.new or plain_key(key) not in pair.old.groups:
        return None
    own = pair.old.groups[plain_key(key)][0]
    if own.parent is None:
        return None
    name = re.escape(own.name)
    if re.search(
        rf"(?:super(?:\([^()]*\))?\.|base\.|parent::){name}\b|(?i:\boverride\b).*\s+.*\b{name}\b", pair.old.text_of(own)
    ):
        return INHERITED
    holder = entity_id(pair.new.path, own.parent)
    [(inherited, below, outside)] = db.tuples(sql("queries/review/kin"), id=holder, names=[own.name, *_CATCH_ALLS])
    if own.name in (inherited or ()):
        return INHERITED
    if bases := [one for one in outside or () if one.rpartition(".")[2] not in _PLAIN_BASES]:
        return f"{bases[0]} may supply it"
    if pair.old.semantics and pair.old.semantics.dynamic:
        if inherited or own.name in (below or ()):
            return f"{inherited[0]} may supply it" if inherited else "a subclass defines it"
        if "assigned" in pair.old.modifiers_of(key):
            return "it may be set elsewhere"
    return None


class _Search:
    def __init__(self, deleted: DeletedDefinitions, renamed: set[str], db: Database, cache: Cache, slot: str) -> None:
        self._deleted, self._renamed, self._db, self._cache, self._slot = deleted, renamed, db, cache, slot
        self._files = {row[0]: row[1:] for row in db.tuples("SELECT path, language, text_hash, skipped FROM files")}
        self._parsed: dict[str, Parsed] = dict(deleted.files)
        self._words = deleted.words()
        if modules := deleted.wildcard_modules():
            self._words |= set(db.column(sql("queries/review/names_of_modules"), modules=modules))
        self._doubts: dict[str, str | None] = {}

    def breaks(self) -> Iterator[Break]:
        pattern = "|".join(map(re.escape, sorted(self._words))) if len(self._words) <= _MOST_WORDS else ""
        paths = self._db.column(sql("queries/review/files_naming"), pattern=pattern)
        real: dict[tuple[str, int], set[str]] = defaultdict(set)
        for path, line, target, name in self._db.tuples(sql("queries/review/resolved_lines"), paths=paths):
            real[path, line] |= {target, _name(target), name}
        for rows in self._resolving().rows(paths):
            found: dict[int, Break] = {}
            # Of several on one line, what is imported says more than its module does.
            for row in sorted(map(Row._make, rows), key=lambda row: row.kind == "module"):
                for line in row.lines if row.target else ():
                    if line not in found and (one := self._judged(row, line, real[row.path, line])):
                        found[line] = one
            yield from found.values()

    def _judged(self, row: Row, line: int, known: set[str]) -> Break | None:
        target = row.target or ""
        if target in known or (row.kind != "module" and (_name(target) in known or (row.name and row.name in known))):
            return None
        file = self._file(row.path)
        text = file.source.lines[line - 1].strip()
        if row.kind == "module":
            if target not in self._deleted.files or (row.name or "") in known or self._is_package(row.name or ""):
                return None
            return Break(row.path, line, row.source, "import", row.name or "", target, target, None)
        if not (cause := self._cause(row, text)):
            return None
        pair, removed = cause
        name = (_name(target) or module_word(target)) if removed.name in (WILDCARD, "default") else removed.name
        is_qualified = re.search(rf"(?<!\.)\.{re.escape(name)}\b", text)  # Go's `...any` is not.
        if row.kind not in ("import", "export") and not is_qualified and _is_supplied(name, file):
            return None
        doubt = self._doubt(pair, removed, target)
        if doubt == INHERITED:
            return None
        if row.kind == "call" and (file.source.language, row.rule) not in self._confident:
            if self._db.value("SELECT 1 FROM entities WHERE name = $name LIMIT 1", name=name):
                return None
            doubt = "only the name matches"
        # The resolver takes `Pick<A, "b"> & { c?: C }` for an `A`.
        if removed.parent and re.search(rf"&\s*\{{[^{{}}]*\b{re.escape(name)}\??:", file.source.text):
            doubt = doubt or "an intersection type in this file declares it"
        kind = _USES.get(row.kind, row.kind)
        return Break(row.path, line, row.source, kind, name, target, pair.old.path if pair.old else "", doubt)

    def _cause(self, row: Row, text: str) -> tuple[Pair, Declaration] | None:
        """The deleted definition that the row leads to or through. None if it only follows from another break."""
        target = row.target or ""
        if target in self._deleted.definitions:
            return self._deleted.definitions[target]
        written, is_member = set(re.findall(r"[\w$]+", text)), "." in target.partition(ID_SEPARATOR)[2]
        for pair, alias in self._deleted.aliases:
            is_named = alias.name in written and (not is_member or _name(target) == alias.name)
            if is_named or (alias.name in (WILDCARD, "default") and not is_member):
                return pair, alias
        return None

    def _doubt(self, pair: Pair, removed: Declaration, target: str) -> str | None:
        new = pair.new
        if removed.parent is None and removed.receiver is None:
            if new and any(name in new.groups for name in _CATCH_ALLS):
                return f"{new.path} has a __getattr__"
            is_open = new and target not in self._renamed and new.path in self._open_files
            return f"a wildcard import in {new.path} may supply it" if new and is_open else None
        if target not in self._doubts:
            self._doubts[target] = supplying(self._db, pair, removed.key)
        return None if target in self._renamed else self._doubts[target]

    def _is_package(self, module: str) -> bool:
        """A file that shadowed a package is gone, and the import now finds the package."""
        top = module.partition(".")[0]
        query = (
            "SELECT 1 FROM declared_dependencies WHERE replace(lower(name), '-', '_') = $top AND local_package IS NULL"
        )
        return top in sys.stdlib_module_names or bool(self._db.value(query, top=top.lower()))

    @cached_property
    def _open_files(self) -> set[str]:
        return set(self._db.column(sql("queries/review/open_files")))

    @cached_property
    def _confident(self) -> set[tuple[str, str]]:
        return set(self._db.tuples("SELECT language, rule FROM call_rules WHERE confident"))

    def _resolving(self) -> Resolving:
        hashes = {path: text_hash for path, (_, text_hash, _) in self._files.items()}
        sources = {
            path: Source(catalog.family(language) or "", parse_key(language, text_hash))
            for path, (language, text_hash, skipped) in self._files.items()
            if not skipped and catalog.depth(language) == "resolved"
        }
        for path, declarations in self._deleted.declarations.items():
            hashes.setdefault(path, None)
            sources[path] = Source(catalog.family(self._file(path).source.language) or "", digest(declarations.digest))
        # The last build's memory spares loading every file. This copy of it is never stored.
        memory = StoredMemory(self._cache, self._slot).memory
        return Resolving(memory, sources, hashes, self._text, self._facts)

    def _facts(self, paths: list[str]) -> Iterator[tuple[str, FileFacts]]:
        for path in paths:
            facts = self._file(path).facts
            facts = replace(facts, declarations=self._deleted.declarations.get(path, facts.declarations))
            aliases = {one.alias for one in facts.imports if self._imports_deleted(one.name, one.module)}
            yield (
                path,
                facts.with_sites(site for site in facts.sites if site.name in self._words or site.name in aliases),
            )

    def _imports_deleted(self, name: str | None, module: str) -> bool:
        return name in self._words or module_word(module) in self._words

    def _file(self, path: str) -> Parsed:
        if path not in self._parsed:
            self._parsed[path] = Parsed.of(Text(path, self._text(path)), self._cache)
        return self._parsed[path]

    def _text(self, path: str) -> str:
        return self._db.value("SELECT text FROM contents WHERE path = $path", path=path) or ""


def _name(entity: str) -> str:
    return plain_key(entity.partition(ID_SEPARATOR)[2]).rpartition(".")[2]


def _is_supplied(name: str, file: Parsed) -> bool:
    semantics, family = file.semantics, catalog.family(file.source.language) or ""
    own = (semantics.builtins or (), semantics.system_functions) if semantics else ()
    return any(name in names for names in (*own, _SUPPLIED.get(family, ())))
