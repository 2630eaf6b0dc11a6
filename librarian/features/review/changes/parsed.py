"""One version of one file, parsed."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from posixpath import basename

from librarian.digest import digest_bytes
from librarian.features.code.resolution.names import WHOLE_MODULE
from librarian.features.review.changes.files import Text
from librarian.features.review.changes.signatures import Shape, shape_of
from librarian.features.review.changes.tokens import Tokens, tokens
from librarian.languages import catalog
from librarian.languages import expressions as ex
from librarian.languages.engine import extract, parse_key
from librarian.languages.facts import FUNCTION_KINDS, NAMESPACE_KINDS, TOO_COMPLEX, Declaration, Definition, FileFacts
from librarian.languages.semantics import Semantics, semantics_of
from librarian.store.cache import Cache

_REPEAT = re.compile(r"#\d+")


def plain_key(key: str) -> str:
    """The same for overloads and other repeats of a name."""
    return _REPEAT.sub("", key)


@dataclass(frozen=True, eq=False)
class Parsed:
    source: Text
    facts: FileFacts

    @classmethod
    def of(cls, source: Text, cache: Cache) -> "Parsed":
        if not catalog.family(source.language):
            return cls(source, FileFacts())
        known = cache.get("parsed", parse_key(source.language, digest_bytes(source.text.encode())))
        return cls(source, known or extract(source.language, source.text))

    @property
    def path(self) -> str:
        return self.source.path

    @cached_property
    def semantics(self) -> Semantics | None:
        family = catalog.family(self.source.language)
        return semantics_of(family) if family and catalog.depth(self.source.language) == "resolved" else None

    @cached_property
    def groups(self) -> dict[str, list[Definition]]:
        """Definitions by their plain key, each after the one that holds it. One with a body leads its group."""
        groups: dict[str, list[Definition]] = defaultdict(list)
        for one in sorted(self.facts.definitions, key=lambda one: (one.key.count("."), self._is_stub(one))):
            groups[plain_key(one.key)].append(one)
        return dict(groups)

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(re.findall(r"[\w$]+", self.source.text))

    @cached_property
    def aliases(self) -> list[Declaration]:
        return [one for one in self.facts.declarations.entries if one.kind in ("import", "export")]

    @cached_property
    def listed_exports(self) -> list[Declaration]:
        """CommonJS's `module.exports = {a, b}`, as one export for each name."""
        wholes = [one.value for one in self.aliases if one.name == WHOLE_MODULE and one.value[0] == ex.RECORD]
        return [Declaration("", name, "export", None, value=value) for whole in wholes for name, value in whole[1]]

    @cached_property
    def passed_on(self) -> dict[str, Declaration]:
        """The imports that the file means others to use. In `__init__.py`, the project's that it has no use for."""
        if self.semantics and basename(self.path) in self.semantics.re_exporting_files:
            own, used = ("", *self.path.split("/")), {site.name for site in self.facts.sites}
            aliases = [one for one in self.aliases if str(one.value[1]).partition(".")[0] in own and one.value[2]]
            aliases = [one for one in aliases if one.name not in used]
        else:
            aliases = [one for one in self.aliases if one.kind == "export" and one.name != WHOLE_MODULE]
            aliases += self.listed_exports
        return {one.name: one for one in aliases if one.parent is None and not one.name.startswith("_")}

    def text_of(self, definition: Definition) -> str:
        """To compare, and never to show."""
        return "\n".join(self.source.compared_lines[definition.start_line - 1 : definition.end_line])

    def tokens_of(self, key: str, with_members: bool = False) -> Tokens:
        """A function's take in what it defines. A type's leave out its members, which are compared one by one."""
        found: list[str] = []
        for one in self.groups[key]:
            members = [] if with_members or one.kind in FUNCTION_KINDS else self._members[one.key]
            inner = {n for each in members if each.line > one.line for n in range(each.start_line, each.end_line + 1)}
            numbers = (n for n in range(one.start_line, one.end_line + 1) if n not in inner)
            lines = (self.source.compared_lines[n - 1] for n in numbers)
            found += tokens("\n".join(lines), self.source.language, layout=True)
        return tuple(found)

    @property
    def all_tokens(self) -> Tokens:
        return tokens("\n".join(self.source.compared_lines), self.source.language)

    @property
    def top_level(self) -> Tokens:
        """What lies outside all definitions and imports."""
        found = [one for one in self.facts.definitions if one.kind not in NAMESPACE_KINDS]
        inner = {number for one in found for number in range(one.start_line, one.end_line + 1)}
        inner |= {one.line for one in self.facts.imports}
        lines = (line for number, line in enumerate(self.source.compared_lines, 1) if number not in inner)
        return tokens("\n".join(["", *lines]), self.source.language, layout=True)

    def shapes_of(self, key: str) -> dict[Shape, Definition]:
        lines, language = self.source.lines, self.source.language
        # Python's overloads only annotate the one definition that runs.
        real = [one for one in self.groups[key] if "overload" not in self.modifiers_of(one.key)]
        return {shape_of(one, lines, language, bool(self._members[one.key])): one for one in real or self.groups[key]}

    def modifiers_of(self, key: str) -> tuple[str, ...]:
        return self._modifiers.get(key, ())

    def lineage(self, key: str) -> list[Definition]:
        """The definition and those around it, from the inside out."""
        own = self.groups[key][0]
        parent = plain_key(own.parent or "")
        return [own, *(self.lineage(parent) if parent in self.groups and parent != key else [])]

    def _is_stub(self, definition: Definition) -> bool:
        return not {"overload", "bodiless", "prototype"}.isdisjoint(self.modifiers_of(definition.key))

    @cached_property
    def _modifiers(self) -> dict[str, tuple[str, ...]]:
        return {one.key: one.modifiers for one in self.facts.declarations.entries}

    @cached_property
    def _members(self) -> dict[str | None, list[Definition]]:
        members: dict[str | None, list[Definition]] = defaultdict(list)
        for one in self.facts.definitions:
            members[one.parent].append(one)
        return members


@dataclass(frozen=True)
class Pair:
    """A changed file. A side is None where the file is not there."""

    old: Parsed | None
    new: Parsed | None

    @property
    def is_unreadable(self) -> bool:
        """Its definitions may still be there, and cannot be seen."""
        return bool(self.new and self.new.source.skipped) or self.is_too_complex

    @property
    def is_too_complex(self) -> bool:
        """One of its versions is past the parser's bound."""
        return any(side and TOO_COMPLEX in side.facts.problems for side in (self.old, self.new))

    @property
    def is_newly_broken(self) -> bool:
        return bool(self.new and len(self.new.facts.problems) > (len(self.old.facts.problems) if self.old else 0))

    @property
    def is_top_level_changed(self) -> bool:
        """An import that comes or goes with the code that uses it changes only that code."""
        if not self.old or not self.new or self.old.top_level != self.new.top_level:
            return True
        before, after = ({one._replace(line=0) for one in side.facts.imports} for side in (self.old, self.new))
        is_bare = any(
            one.alias in (None, "_") or one.exported or one.alias in self.old.passed_on for one in before ^ after
        )
        return is_bare or any(one.alias in self.new.words for one in before - after)

    def may_hide(self, name: str) -> bool:
        return self.is_unreadable or bool(self.new and self.is_newly_broken and name in self.new.words)
