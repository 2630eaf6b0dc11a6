"""The terms in which an ORM describes its queries."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from librarian.frameworks.wiring.tables.table import Table

# The model itself; a query that has not run; rows that are loaded; one row.
Shape = Enum("Shape", "MODEL QUERY LIST ROW")


class Rows(NamedTuple):
    table: Table
    shape: Shape
    queries: "Queries"


@dataclass(frozen=True, eq=False)
class Queries:
    """How an ORM's code reads and writes. The sets hold names of methods, unless they say otherwise."""

    endings: tuple[str, ...]  # Of the files that can use it.
    frameworks: frozenset[str]  # Of its tables.
    same: frozenset[str] = frozenset()  # Members of a model or a query that are a query, and read nothing.
    many: frozenset[str] = frozenset()  # They read, and give a query.
    one: frozenset[str] = frozenset()  # They give a row. Those that are not in `writes` read.
    other: frozenset[str] = frozenset()  # They read, and give no rows.
    writes: frozenset[str] = frozenset()  # Of a query or a row.
    makes: frozenset[str] = frozenset()  # They give a row that is not saved yet.
    sets: frozenset[str] = frozenset()  # They give columns to a write that has begun.
    naming: frozenset[str] = frozenset()  # Each of their strings names columns or relations.
    naming_first: frozenset[str] = frozenset()
    nests: frozenset[str] = frozenset()  # Keys and functions, in arguments, whose own arguments name columns.
    conditions: frozenset[str] = frozenset()  # Keys, in the arguments of a write, under which columns are read.
    separator: str = ""  # Between a relation and what follows it, in a key.
    saves_changes: bool = False  # A row is written because its field is set.
    # `start(flow, path, term)`: what a term gives, where no model starts the chain. It may record uses too.
    start: Callable[..., Rows | None] | None = None
    lists: frozenset[str] = frozenset()  # Fields that list columns: of their own model, or of the `model` beside them.
    # The field that a member's name stands for, as `title` for `title_changed?`.
    field_of: Callable[[str], str] | None = None
