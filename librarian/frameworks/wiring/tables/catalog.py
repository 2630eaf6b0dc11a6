"""Looks up tables and columns by the names that code has for them, and records their uses."""

from collections import defaultdict
from functools import cache

from librarian.frameworks.wiring.lookup import nearness
from librarian.frameworks.wiring.tables.code import Code
from librarian.frameworks.wiring.tables.replay import MOST_NAMESAKES
from librarian.frameworks.wiring.tables.table import Column, Table, Use
from librarian.frameworks.wiring.tables.term import Term
from librarian.model.entity import entity_id

_MOST_SHARING = (
    8  # Of tables with one base class. A base of more, as of every model, says nothing about which is meant.
)


class Catalog:
    def __init__(self, tables: list[Table], code: Code) -> None:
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
            for base in code.lookup.lineage(table.model)[1:] if table.model else ():
                heirs[base].append(table)
        for base, own in heirs.items():
            if len(own) <= _MOST_SHARING:
                self.by_holder.setdefault(base, _shared(own))
        self.fields = cache(_fields)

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
        for one in table.stands_for or [table]:
            one.uses.add(Use(path, line or at.line, entity_id(path, at.owner), column, operation, rule))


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
