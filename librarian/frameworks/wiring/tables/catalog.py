"""Looks up tables and columns by the names that code has for them, and records their uses."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, cached_property

from librarian.digest import digest
from librarian.frameworks.wiring.lookup import nearness
from librarian.frameworks.wiring.tables.replay import MOST_NAMESAKES
from librarian.frameworks.wiring.tables.table import Column, Table, Use
from librarian.frameworks.wiring.tables.term import Term
from librarian.model.entity import entity_id

Used = tuple[int, str, int, str, str, str, str]  # The number of a table, then the fields of a `Use`.

_MOST_SHARING = (
    8  # Of tables with one base class. A base of more, as of every model, says nothing about which is meant.
)


class Catalog:
    def __init__(self, tables: list[Table], ancestors: Mapping[str, list[str]]) -> None:
        """`ancestors` are those of each model's class."""
        self.tables = tables
        self.by_holder = {holder: table for table in tables for holder in table.holders}
        self._by_name: dict[str, list[Table]] = defaultdict(list)
        self._by_model: dict[str, list[Table]] = defaultdict(list)
        heirs: dict[str, list[Table]] = defaultdict(list)
        for table in tables:
            self._by_name[table.name.lower()].append(table)
            for name in {
                table.model_name,
                *(holder.rpartition("::")[2].rpartition(".")[2] for holder in table.holders),
            }:
                self._by_model[name.lower()] += [table] if name else []
            for base in ancestors[table.model] if table.model else ():
                heirs[base].append(table)
        for base, own in heirs.items():
            if len(own) <= _MOST_SHARING:
                self.by_holder.setdefault(base, _shared(own))
        self.fields = cache(_fields)
        self._numbers = {table: number for number, table in enumerate(tables)}
        self._shared = {table: holder for holder, table in self.by_holder.items()}
        self._used: set[Used] = set()

    @cached_property
    def version(self) -> str:
        """Covers all that decides how code uses the tables. Their lines do not."""
        described = [
            (one.name, one.framework, one.path, one.model, one.model_name, one.relations, sorted(one.scopes))
            for one in self.tables
        ]
        columns = [[(key, one._replace(line=0)) for key, one in table.columns.items()] for table in self.tables]
        holders = {holder: self._numbered(table) for holder, table in self.by_holder.items()}
        return digest(described, columns, [one.holders for one in self.tables], holders)

    def _numbered(self, table: Table) -> list[int]:
        return [self._numbers[one] for one in table.stands_for or [table]]

    def key(self, table: Table) -> int | str:
        """For `keyed`, in any catalog of this version."""
        return self._numbers[table] if table in self._numbers else self._shared[table]

    def keyed(self, key: int | str) -> Table:
        return self.tables[key] if isinstance(key, int) else self.by_holder[key]

    def table(self, name: str, near: str) -> Table | None:
        """By its own name, or else by its model's."""
        return _nearest(self._by_name.get(name.lower()), near) or self.model(name, near)

    def model(self, name: str, near: str) -> Table | None:
        return _nearest(self._by_model.get(name.lower()), near)

    def related(self, name: str, table: Table) -> Table | None:
        return table if name == "self" else self.model(name, table.path) or self.table(name, table.path)

    def column(self, table: Table, name: str) -> Column | None:
        return self.fields(table).get(name)

    def use(self, table: Table, column: str, path: str, at: Term, operation: str, rule: str, line: int = 0) -> None:
        for number in self._numbered(table):
            self._used.add((number, path, line or at.line, entity_id(path, at.owner), column, operation, rule))

    def taken(self) -> set[Used]:
        """The uses that were recorded since the last call."""
        used, self._used = self._used, set()
        return used

    def add(self, used: Iterable[Used]) -> None:
        for one in used:
            self.tables[one[0]].uses.add(Use._make(one[1:]))


def _fields(table: Table) -> dict[str, Column]:
    return table.columns | {one.field: one for one in table.columns.values()}


def _nearest(tables: list[Table] | None, path: str) -> Table | None:
    return max(tables[:MOST_NAMESAKES], key=lambda one: nearness(one.path, path)) if tables else None


def _shared(tables: list[Table]) -> Table:
    """What the tables of one base class have in common."""
    first, *others = tables
    if not others:
        return first
    common = Table("", first.framework, first.path, 0, 0, stands_for=tables, scopes=first.scopes)
    common.columns = {key: one for key, one in first.columns.items() if all(key in each.columns for each in others)}
    for key, relation in first.relations.items():
        common.relations |= {key: relation} if all(each.relations.get(key) == relation for each in others) else {}
    return common
