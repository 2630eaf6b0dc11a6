"""Finds changes to the public API: importable names and HTTP routes."""

import re
from collections.abc import Iterator
from functools import cached_property
from posixpath import dirname

from librarian.features.code.public_names import is_public_path
from librarian.features.review.changes.entities import EntityChange, Place
from librarian.features.review.changes.parsed import Pair, Parsed
from librarian.features.review.comparison import Comparison
from librarian.features.review.findings import Finding
from librarian.frameworks.wiring.tables import MIGRATION
from librarian.languages import catalog
from librarian.languages.facts import NAMESPACE_KINDS, WILDCARD
from librarian.model.entity import Role, entity_id
from librarian.shipped import sql


class PublicApi:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison

    def has(self, change: EntityChange) -> bool:
        """Whether the entity was public before the change. An added one, whether it is now."""
        place = change.old or change.latest
        file, lineage = place.file, place.file.lineage(place.key)
        top = next((one for one in reversed(lineage) if one.kind not in NAMESPACE_KINDS), lineage[0])
        if self._comparison.role(file.source) != Role.SOURCE or MIGRATION.search(file.path):
            return False
        if any(one.visibility not in ("public", "protected") for one in lineage[: lineage.index(top)]):
            return False
        now = change.latest
        if entity_id(now.file.path, now.file.lineage(now.key)[-1].key) in self._exported:
            return True
        if not is_public_path(file.path) or file.facts.declarations.package == "main":
            return False
        if listed := [
            name for one in file.facts.pattern_matches if one.kind == "exports" for name in one.parts.get("names", ())
        ]:
            return top.name in listed
        if top.kind == "variable" and catalog.family(file.source.language) == "python":
            return top.name.isupper() and top.visibility == "public" and "TypeVar" not in top.signature
        return top.visibility == "public" or top.name in file.passed_on

    @cached_property
    def findings(self) -> list[Finding]:
        found = [self._finding(one) for one in self._comparison.entities if self._is_changed(one)]
        return [*found, *self._exports(), *self._routes()]

    @cached_property
    def routes(self) -> tuple[dict[tuple[str, str], Parsed], dict[tuple[str, str], Parsed]]:
        """Those that are gone, and those that are new, each by its method and its own path."""
        pairs = self._comparison.pairs
        old, new = (
            {
                (one.operation.upper(), one.name): file
                for file in files
                if file and self._is_shipped(file)
                for one in file.facts.pattern_matches
                if one.kind == "route" and one.name.startswith("/")
            }
            for files in ([pair.old for pair in pairs if _is_whole(pair)], [pair.new for pair in pairs])
        )
        return {key: old[key] for key in old if key not in new}, {key: new[key] for key in new if key not in old}

    def _is_changed(self, change: EntityChange) -> bool:
        old, new = change.old, change.new
        if not old or change.how in ("body", "annotation") or change.is_still_bound or not self.has(change):
            return False
        if change.how == "moved" and new and not old.parent:
            semantics = new.file.semantics
            by_namespace = semantics and semantics.shared_namespaces
            return not (_namespace(old) == _namespace(new) if by_namespace else self._keeps_import(old, new))
        return not self._comparison.is_inherited(change)

    def _keeps_import(self, old: Place, new: Place) -> bool:
        """Users import it from the package, or a module has become a package of the same name."""
        modules = {re.sub(r"(?:/__init__|/index|/mod)?\.\w+$", "", place.file.path) for place in (old, new)}
        return new.id in self._exported or len(modules) == 1

    def _finding(self, change: EntityChange) -> Finding:
        assert change.old
        name, place = change.old.key, change.latest
        said = {
            "removed": "is removed.",
            "renamed": f"is renamed to {place.key}.",
            "moved": f"moved from {change.old.file.path}.",
            "signature": f"has another signature: {change.detail}",
            "default": f"has another default: {change.detail}",
        }[change.how]
        if change.new:
            return Finding("review", "public-api", place.file.path, place.definition.line, f"{name} {said}")
        now = self._comparison.pair_of(place.file).new
        return Finding("review", "public-api", (now or place.file).path, None, f"{name} {said}")

    def _exports(self) -> Iterator[Finding]:
        told = {one.old.key for one in self._comparison.entities if one.old and one.how in ("removed", "renamed")}
        for pair in self._comparison.pairs:
            old, new = pair.old, pair.new
            if old and _is_whole(pair) and self._is_shipped(old):
                for name in [one for one in _lost_exports(old, new) if one not in told]:
                    yield Finding("review", "public-api", (new or old).path, None, f"{name} is no longer exported.")

    def _is_shipped(self, file: Parsed) -> bool:
        return self._comparison.role(file.source) == Role.SOURCE and is_public_path(file.path)

    def _routes(self) -> Iterator[Finding]:
        for (method, url), file in self.routes[0].items():
            now = self._comparison.pair_of(file).new or file
            yield Finding("review", "public-api", now.path, None, f"The route {method} {url} is gone.")

    @cached_property
    def _exported(self) -> set[str]:
        rows = self._comparison.reading.db.tuples(
            sql("queries/review/exported"), paths=sorted(self._comparison.touched)
        )
        return {target for path, target in rows if is_public_path(path)}


def _is_whole(pair: Pair) -> bool:
    return not (pair.is_unreadable or pair.is_newly_broken)


def _lost_exports(old: Parsed, new: Parsed | None) -> list[str]:
    """Where a wildcard is new, it is taken to stand for the names that are gone."""
    if new is None:
        return list(old.passed_on)
    if WILDCARD in new.passed_on and WILDCARD not in old.passed_on:
        return []
    if new.semantics and new.semantics.explicit_exports:
        kept = {*new.passed_on, *(one.name for one in new.facts.declarations.entries if "export" in one.modifiers)}
        # A definition that stays, and loses the word `export`.
        hidden = [
            one.name for one in old.facts.declarations.entries if "export" in one.modifiers and one.key in new.groups
        ]
    else:
        kept, hidden = {*new.groups, *(one.name for one in new.aliases)}, []
    return [name for name in dict.fromkeys([*old.passed_on, *hidden]) if name not in kept]


def _namespace(place: Place) -> tuple[str, str, str]:
    file = place.file
    return file.facts.declarations.package, place.key, dirname(file.path) if file.source.language == "go" else ""
