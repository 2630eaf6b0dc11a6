"""Code as the ORMs' rules see it, alike in every language.

Unlike the values of `patterns/values.py`, terms keep declared types, the line of each key, and the call that a block is
given to, as rows are known by those.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

Kind = Enum("Kind", "TEXT NAME CALL PAIR RECORD LIST VARIABLE TYPE GIVEN ITEM SELF CLASS FUNCTION OTHER")


@dataclass(slots=True, eq=False)
class Term:
    """
    TEXT      `name` is the text, with `${}` for each of `items`
    NAME      a name that is not a local variable, or a member of `holder`. If it is assigned to, `items` has the value
    CALL      `items` are the arguments: a keyword is a PAIR, and a block a FUNCTION whose `items` are its results
    PAIR      `name` is the key, and `holder` the value
    VARIABLE  `holder` is its value, and `items` its TYPE. A function's parameter has a `position`
    GIVEN     a block's parameter, from the call `name` on `holder`. `items` has that call's first argument
    ITEM      of `holder`: the one that a loop gives, or that at `position` or at the key in `items`
    SELF      an object of the type whose key is `name`. CLASS is that type itself
    OTHER     `name` is its code, if it has no `items`
    """

    kind: Kind
    name: str
    line: int
    holder: "Term | None" = None
    items: tuple["Term", ...] = ()
    owner: str | None = None  # The key of the definition that it is in.
    position: int | None = None
    block: int | None = None  # Where a FUNCTION starts, in bytes, or the one that a GIVEN belongs to.
    is_assigned: bool = False
    undoes: bool = False  # It is in the "down" half of a migration.
    depth: int = 0

    @property
    def plain(self) -> "Term":
        """What a variable holds."""
        return self.holder.plain if self.kind is Kind.VARIABLE and self.holder and self.position is None else self

    @property
    def text(self) -> str:
        """Empty unless it is literal text."""
        return self.plain.name if self.plain.kind is Kind.TEXT and not self.plain.items else ""

    @property
    def arguments(self) -> list["Term"]:
        return [one for one in self.items if one.kind is not Kind.PAIR]

    @property
    def pairs(self) -> list["Term"]:
        """Of a record; or a call's keywords, with those in its records."""
        records = [self.plain, *(one.plain for one in self.items if self.kind is Kind.CALL)]
        wanted = (one for one in records if one is self or one.kind is Kind.RECORD)
        return [item for one in wanted for item in one.items if item.kind is Kind.PAIR]

    def get(self, *keys: str | int) -> "Term":
        """The first argument that is given, of some positions and keywords. `NOTHING` if there is none."""
        for key in keys:
            if isinstance(key, int):
                found = self.arguments[key : key + 1]
            else:
                found = [pair.holder for pair in self.pairs if pair.name == key and pair.holder]
            if found:
                return found[0]
        return NOTHING

    def says(self, key: str) -> bool:
        return self.get(key).name.lower() == "true"

    def listed(self) -> list["Term"]:
        """A list's items, or else itself."""
        return [*self.plain.items] if self.plain.kind is Kind.LIST else [] if self is NOTHING else [self]

    def texts(self) -> list[str]:
        return [one.text for one in self.listed() if one.text]

    def chain(self) -> Iterator["Term"]:
        """`a.b().c()`, then `a.b()`, then `a`, and on through variables."""
        term: Term | None = self
        while term:
            yield term
            term = term.holder

    def link(self, *names: str) -> "Term":
        """The last call in the chain with one of some names."""
        return next((one for one in self.chain() if one.kind is Kind.CALL and one.name in names), NOTHING)


NOTHING = Term(Kind.OTHER, "", 0)


class Definition(NamedTuple):
    path: str
    key: str
    name: str
    kind: str
    line: int
    end_line: int
    parent: str | None
    modifiers: frozenset[str]
    head: str  # Its code, without a body.
    bases: tuple[Term, ...]  # Each a TYPE.
    marks: tuple[Term, ...]  # Decorators and annotations, as calls.
    type: Term  # Of a function, its result's.
    values: tuple[Term, ...]  # What it holds, or returns.

    @property
    def id(self) -> str:
        return f"{self.path}::{self.key}"

    @property
    def value(self) -> Term:
        return self.values[0] if self.values else NOTHING

    def mark(self, *names: str) -> Term:
        return next((one for one in self.marks if one.name in names), NOTHING)


class Terms(NamedTuple):
    """Of one file."""

    used: tuple[Term, ...] = ()  # Each call and member, in the order in which their names end.
    definitions: tuple[Definition, ...] = ()
    sql: tuple[Term, ...] = ()  # The strings that may be SQL, or pieces of it.
