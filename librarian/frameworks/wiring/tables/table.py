"""Tables, their columns, and the changes that schemas and migrations make."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from librarian.frameworks.wiring.tables.term import Definition


class Column(NamedTuple):
    name: str
    field: str  # Its name in code.
    path: str
    line: int
    is_primary: bool = False
    references: str = ""  # The name of a table or a model.
    entity: str | None = None  # The id of the field that declares it.


class Relation(NamedTuple):
    target: str  # The name of a table or a model.
    is_many: bool
    column: str = ""  # The one that holds the key, if it is in this table.


class Use(NamedTuple):
    path: str
    line: int
    source: str
    column: str  # Empty for the table itself.
    operation: str  # read, write, use or migrate
    rule: str  # query, sql, field or column_name


@dataclass(eq=False)
class Table:
    name: str
    framework: str
    path: str
    line: int
    end_line: int
    model: str | None = None  # The id of its class.
    model_name: str = ""
    # By name. A model that has none takes those of its schema.
    columns: dict[str, Column] = field(default_factory=dict)
    relations: dict[str, Relation] = field(default_factory=dict)  # By their names in code.
    holders: list[str] = field(default_factory=list)  # Ids of all that stands for it: subclasses, proxies, variables.
    scopes: set[str] = field(default_factory=set)  # Named queries.
    schemas: dict[str, int] = field(default_factory=dict)  # Files, with a line in each.
    migrations: dict[str, int] = field(default_factory=dict)
    uses: set[Use] = field(default_factory=set)
    stands_for: list["Table"] = field(default_factory=list)  # For a class that several models extend.

    @classmethod
    def of(cls, name: str, framework: str, model: Definition) -> "Table":
        return cls(name, framework, model.path, model.line, model.end_line, model.id, model.name, holders=[model.id])

    def add(self, name: str, declared: Definition, is_primary: bool = False, references: str = "") -> None:
        """A column that a field declares."""
        place = (declared.path, declared.line)
        self.columns[name] = Column(name, declared.name, *place, is_primary, references, declared.id)


class Change(NamedTuple):
    verb: str  # create, alter or drop
    table: str
    framework: str
    path: str
    line: int
    owner: str | None = None  # The key of the definition that it is in.
    columns: Sequence[Column] = ()  # Added or changed.
    dropped: Sequence[str] = ()
    renamed: Mapping[str, str] = {}
    primary_key: Sequence[str] = ()
    foreign_keys: Mapping[str, str] = {}
    new_name: str = ""
    turn: int = 0  # From 1, for migrations whose names do not give their order.
    is_final: bool = False  # It is in a dump of the whole schema, so no migration comes after it.


def column(name: str, path: str, line: int, is_primary: bool = False, references: str = "") -> Column:
    return Column(name, name, path, line, is_primary, references)


def last_name(written: str) -> str:
    """`User` for `auth.User`, `Admin::User` and `App\\User`."""
    return re.split(r"[.:\\]", written)[-1]
