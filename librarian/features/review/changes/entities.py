"""Matches the definitions of the base with those of the head, and classifies each change."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from librarian.features.review.changes.parsed import Pair, Parsed, plain_key
from librarian.features.review.changes.signatures import difference, what_differs
from librarian.languages.facts import FUNCTION_KINDS, NAMESPACE_KINDS, VARIABLE_KINDS, Definition
from librarian.model.entity import entity_id

How = Literal["removed", "renamed", "moved", "signature", "default", "annotation", "body", "added"]

# Of pairs of tokens that two definitions share. Git takes half for files; definitions are shorter and more alike.
_RENAMED_SHARE = 0.7
_LONGEST_HEADER = 100  # Lines.
_END_OF_PARAMETERS = re.compile(r"\) ?(?:->|=>|[:{])")
_MOST_CANDIDATES = 200  # Compared with one definition that is gone. A rewrite of more has no renames worth naming.


@dataclass(frozen=True)
class Place:
    file: Parsed
    key: str  # Plain.

    @property
    def definition(self) -> Definition:
        return self.file.groups[self.key][0]

    @property
    def id(self) -> str:
        return entity_id(self.file.path, self.definition.key)

    @property
    def ids(self) -> list[str]:
        """With its overloads."""
        return [entity_id(self.file.path, one.key) for one in self.file.groups[self.key]]

    @property
    def parent(self) -> "Place | None":
        """The type that holds it. A namespace is only part of its name."""
        around = self.file.lineage(self.key)[1:2]
        return Place(self.file, plain_key(around[0].key)) if around and around[0].kind not in NAMESPACE_KINDS else None

    @cached_property
    def fingerprint(self) -> Counter[tuple[str, str]]:
        found = ["" if token == self.definition.name else token for token in self.file.tokens_of(self.key, True)]
        return Counter(zip(found, [*found[1:], ""], strict=False))


@dataclass(frozen=True)
class EntityChange:
    how: How
    old: Place | None
    new: Place | None
    before: str = ""  # Signatures, where they differ.
    after: str = ""
    is_still_bound: bool = False  # Its old file now imports it.

    @property
    def detail(self) -> str:
        return what_differs(self.before, self.after) if self.after else ""

    @property
    def latest(self) -> Place:
        found = self.new or self.old
        assert found
        return found


def changed_entities(pairs: Sequence[Pair]) -> list[EntityChange]:
    """What is inside a function, or went with its type, is not listed apart."""
    return list(_Matching([pair for pair in pairs if not pair.is_unreadable]).changes())


class _Matching:
    def __init__(self, pairs: Sequence[Pair]) -> None:
        self._olds = [(place, pair) for pair in pairs for place in _places(pair.old)]
        self._free = {place: place for pair in pairs for place in _places(pair.new)}
        self._became: dict[Place, Place] = {}
        for place, pair in self._olds:
            if pair.new and Place(pair.new, place.key) in self._free:
                self._became[place] = self._free.pop(Place(pair.new, place.key))
        self._by_name: dict[str, list[Place]] = defaultdict(list)
        self._by_scope: dict[Place | Parsed, list[Place]] = defaultdict(list)
        for place in self._free:
            self._by_name[place.definition.name].append(place)
            self._by_scope[place.parent or place.file].append(place)

    def changes(self) -> Iterator[EntityChange]:
        # Same names first, so that a rename never takes what another definition plainly became.
        for find in (self._namesake, self._renamed, self._namesake):
            for old, pair in self._olds:
                if old not in self._became and (new := find(old, pair)):
                    self._became[old] = self._free.pop(new)
        for old, pair in self._olds:
            name = old.definition.name
            is_bound = bool(pair.new and not old.parent and any(one.name == name for one in pair.new.aliases))
            if new := self._became.get(old):
                yield from self._differences(old, new, is_bound)
            elif (old.parent is None or old.parent in self._became) and not pair.may_hide(name):
                yield EntityChange("moved" if is_bound else "removed", old, None, is_still_bound=is_bound)
        yield from (EntityChange("added", None, new) for new in self._free if new.parent not in self._free)

    def _namesake(self, old: Place, pair: Pair) -> Place | None:
        if old.parent and old.parent not in self._became:
            return None
        found = [one for one in self._by_name[old.definition.name][:_MOST_CANDIDATES] if one in self._free]
        holder = self._became[old.parent] if old.parent else None
        if same := [one for one in found if one.key == old.key or (holder and one.parent == holder)]:
            return max(same, key=lambda one: _likeness(old, one))
        return None if old.definition.kind in VARIABLE_KINDS else _likest(old, found)

    def _renamed(self, old: Place, pair: Pair) -> Place | None:
        scope = self._became.get(old.parent) if old.parent else pair.new
        found = [one for one in self._by_scope[scope][:_MOST_CANDIDATES] if one in self._free] if scope else []
        if any(one.definition.name == old.definition.name for one in found):
            return None
        return _likest(old, [one for one in found if one.definition.kind == old.definition.kind])

    def _differences(self, old: Place, new: Place, is_bound: bool) -> Iterator[EntityChange]:
        holder = self._became.get(old.parent) if old.parent else None
        if old.definition.name != new.definition.name:
            yield EntityChange("renamed", old, new, is_still_bound=is_bound)
        elif holder != new.parent or (not holder and (old.file.path, old.key) != (new.file.path, new.key)):
            yield EntityChange("moved", old, new, is_still_bound=is_bound)
        texts = [[place.file.text_of(one) for one in place.file.groups[place.key]] for place in (old, new)]
        if texts[0] == texts[1]:
            return
        if changed := _interface_change(old, new):
            yield changed
        elif _is_rewritten(old, new):
            yield EntityChange("body", old, new)


def _is_rewritten(old: Place, new: Place) -> bool:
    if old.definition.name != new.definition.name:
        return old.fingerprint != new.fingerprint
    return old.file.tokens_of(old.key) != new.file.tokens_of(new.key)


def _places(file: Parsed | None) -> Iterator[Place]:
    for key in file.groups if file else ():
        assert file
        own, *around = file.lineage(key)
        if own.kind not in NAMESPACE_KINDS and not any(one.kind in FUNCTION_KINDS for one in around):
            yield Place(file, key)


def _likeness(old: Place, new: Place) -> float:
    total = old.fingerprint.total() + new.fingerprint.total()
    return 2 * (old.fingerprint & new.fingerprint).total() / total if total else 0.0


def _likest(old: Place, candidates: list[Place]) -> Place | None:
    best = max(candidates, key=lambda one: _likeness(old, one), default=None)
    return best if best and _likeness(old, best) >= _RENAMED_SHARE else None


def _interface_change(old: Place, new: Place) -> EntityChange | None:
    kind, language = new.definition.kind, new.file.source.language
    if any("assigned" in place.file.modifiers_of(place.key) for place in (old, new)):
        return None  # `self.size = size` declares nothing but the name.
    before, after = old.file.shapes_of(old.key), new.file.shapes_of(new.key)
    lost, gained = [one for one in before if one not in after], [one for one in after if one not in before]
    if not lost:
        return None
    other = (gained or list(after))[0]
    how = difference(lost[0], other, kind, language) if gained else "signature"
    if how is None or (how == "default" and kind in VARIABLE_KINDS and kind != "field"):
        return None
    return EntityChange(how, old, new, _header(old, before[lost[0]]), _header(new, after[other]))


def _header(place: Place, definition: Definition) -> str:
    """The stored signature is cut short, perhaps before what differs."""
    if not definition.signature.endswith("…"):
        return definition.signature
    last = min(definition.end_line, definition.line + _LONGEST_HEADER)
    text = " ".join(" ".join(place.file.source.lines[definition.line - 1 : last]).split())
    end = _END_OF_PARAMETERS.search(text) if definition.kind in FUNCTION_KINDS else None
    return text[: end.start() + 1 if end else None][: 80 * _LONGEST_HEADER]
