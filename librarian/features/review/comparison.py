"""A diff together with the index of its head, and the analysis that all review commands share."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property

from librarian.features.review.changes.breaks import INHERITED, Break, broken_references, supplying
from librarian.features.review.changes.change import Change
from librarian.features.review.changes.entities import EntityChange, changed_entities
from librarian.features.review.changes.files import Text
from librarian.features.review.changes.parsed import Pair, Parsed
from librarian.languages import catalog
from librarian.model.entity import Role
from librarian.model.gap import Gap
from librarian.model.reply import Row
from librarian.repositories.declarations import reads
from librarian.repositories.reading import GAP_SUBJECTS, Reading
from librarian.settings import PROJECT_FILE
from librarian.shipped import sql
from librarian.sources import roles
from librarian.store.cache import Cache
from librarian.store.snapshots import Tables

BREACHES = ("compliance", "policies")


@reads(
    *("entities", "imports", "resolutions", "inheritance", "call_rules", "declared_dependencies"),
    gaps=("history", "language", "parsing"),
)
@dataclass
class Comparison:
    reading: Reading
    change: Change
    cache: Cache
    # It indexes these tables of the base, so call it only where that can matter.
    open_base: Callable[[Tables], AbstractContextManager[Reading]]

    def old_breaches(self) -> list[Row]:
        with self.open_base(BREACHES) as base:
            return base.db.rows(sql("queries/review/breaches"))

    @cached_property
    def touched(self) -> set[str]:
        return {text.path for one in self.change.files for text in (one.old, one.new) if text}

    @cached_property
    def pairs(self) -> list[Pair]:
        """The changed files that are code, and the project's own."""
        return [
            Pair(*(Parsed.of(text, self.cache) if text else None for text in (one.old, one.new)))
            for one in self.change.files
            if any(text and catalog.is_code(text.language) for text in (one.old, one.new))
            and self.role(one.latest) != Role.VENDORED
        ]

    @cached_property
    def code_paths(self) -> set[str]:
        return {side.path for side in self._pairs_by_side}

    @cached_property
    def entities(self) -> list[EntityChange]:
        found = changed_entities(self.pairs)
        return sorted(found, key=lambda one: (one.latest.file.path, one.latest.definition.line))

    @cached_property
    def own_entities(self) -> list[EntityChange]:
        """Those in source files: not in tests, docs or generated code."""
        return [one for one in self.entities if self.role(one.latest.file.source) == Role.SOURCE]

    @cached_property
    def breaks(self) -> list[Break]:
        renamed = {one.old.id for one in self.entities if one.old and one.how == "renamed"}
        return broken_references(self.pairs, renamed, self.reading.db, self.cache, self.reading.repository.name)

    @cached_property
    def untraced(self) -> list[str]:
        """Files that have lost a name, in a language whose references are not resolved."""
        lost = (one.old.file for one in self.entities if one.old and one.how in ("removed", "renamed", "moved"))
        return sorted({file.path for file in lost if not file.semantics})

    def is_inherited(self, change: EntityChange) -> bool:
        """A member that has left its type, which still has it from an ancestor."""
        old = change.old
        if not old or not old.parent or change.how not in ("removed", "moved"):
            return False
        return supplying(self.reading.db, self.pair_of(old.file), old.definition.key) == INHERITED

    def only_follows_renames(self, change: EntityChange) -> bool:
        """Its text differs only in names that the change renames, so it behaves as before."""
        if not (change.old and change.new):
            return False
        before, after = (place.file.tokens_of(place.key) for place in (change.old, change.new))
        differing = {pair for pair in zip(before, after, strict=False) if pair[0] != pair[1]}
        return len(before) == len(after) and differing <= self._renames

    @cached_property
    def _renames(self) -> set[tuple[str, str]]:
        return {(one.old.definition.name, one.new.definition.name) for one in self.entities if one.old and one.new}

    def pair_of(self, file: Parsed) -> Pair:
        return self._pairs_by_side[file]

    def role(self, text: Text) -> Role:
        if text.path not in self._roles:
            usual = roles.usual_role(text.path, text.text, catalog.is_code(text.language))
            self._roles[text.path] = self._declared_role(text.path) or usual
        return self._roles[text.path]

    def described(self) -> Row:
        """What every reply to `--diff` has."""
        span = self.change.span
        return {
            "base": {"name": span.base_name, "commit": span.base},
            "head": {"name": span.head_name, "commit": span.tip if span.is_committed else None},
            "empty": not self.change.files,
            "files": [
                {"path": one.path, "status": one.status, "old_path": one.old and one.old.path}
                for one in self.change.files
            ],
        }

    def gaps(self) -> list[Gap]:
        """Missing history is one notice, however many things it bears on."""
        if not self.change.files:
            return []
        paths = sorted(self.touched)
        gaps = [*self.reading.gaps(["history"])[:1], *self.reading.gaps(["language", "parsing"], about=paths)]
        unread = [pair.new.path for pair in self.pairs if pair.new and pair.new.source.skipped]
        if unread:
            missing = "Changed code is skipped, so its definitions were not compared."
            gaps.append(Gap("skipped", "medium", tuple(unread[:GAP_SUBJECTS]), missing, self.reading.command("status")))
        unparsed = [side.path for pair in self.pairs if pair.is_too_complex and (side := pair.new or pair.old)]
        if unparsed:
            missing = "Changed code is or was too complex to parse, so its definitions were not compared."
            gaps.append(Gap("parsing", "high", tuple(unparsed[:GAP_SUBJECTS]), missing, "Review its diff by hand"))
        if self.untraced:
            missing = "Removed names were not checked for broken references, as their language is not resolved."
            gaps.append(Gap("language", "high", tuple(self.untraced[:GAP_SUBJECTS]), missing, "git grep -w NAME"))
        if problem := self.change.rules_problem:
            missing = f"The base's settings are invalid, so the change's own were used: {problem}"
            gaps.append(Gap("policy", "high", (PROJECT_FILE,), missing, "Merge the change that fixes them"))
        return gaps

    @cached_property
    def _pairs_by_side(self) -> dict[Parsed, Pair]:
        return {side: pair for pair in self.pairs for side in (pair.old, pair.new) if side}

    @cached_property
    def _declared_role(self) -> Callable[[str], Role | None]:
        return roles.declared_roles(self.change.settings.roles)

    @cached_property
    def _roles(self) -> dict[str, Role]:
        query = "SELECT path, role FROM files WHERE path IN (SELECT unnest($paths::VARCHAR[]))"
        return {path: Role(role) for path, role in self.reading.db.tuples(query, paths=sorted(self.touched))}
