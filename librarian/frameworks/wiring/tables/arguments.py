"""Finds the columns and relations that a query's arguments name, also where a wrapper's callers write them."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from librarian.frameworks.wiring.tables.catalog import Catalog
from librarian.frameworks.wiring.tables.code import Code
from librarian.frameworks.wiring.tables.queries import Queries
from librarian.frameworks.wiring.tables.statements import in_statement
from librarian.frameworks.wiring.tables.table import Table
from librarian.frameworks.wiring.tables.term import Kind, Term
from librarian.model.entity import entity_id
from librarian.sources.declared.schemas import split

_MOST_CALLERS, _MOST_STEPS = 100, 2000
_NESTED_WRITES = ("create", "createMany", "update", "updateMany", "upsert", "delete", "deleteMany")  # Prisma's.


class Parameter(NamedTuple):
    """One that a function passes on to a query."""

    function: str
    position: int
    table: Table
    operation: str
    is_name: bool


Left = list[tuple[Parameter, Queries]]


class Arguments:
    def __init__(self, code: Code, catalog: Catalog) -> None:
        self._code, self._catalog = code, catalog
        self.left: Left = []  # For `of_callers`, so that a file's own result does not rest on every caller.

    def of_call(self, path: str, call: Term, table: Table, queries: Queries, operation: str) -> None:
        is_named = call.name in queries.naming
        pending = [
            (path, one, table, operation, is_named or (index == 0 and call.name in queries.naming_first))
            for index, one in enumerate(call.items)
        ]
        self._follow(pending, queries, self.left)

    def of_callers(self, left: Parameter, queries: Queries) -> None:
        function, position, table, operation, is_name = left
        given = self._given(function, position)
        self._follow([(*one, table, operation, is_name) for one in given], queries, None)

    def _follow(self, pending: list[tuple[str, Term, Table, str, bool]], queries: Queries, left: Left | None) -> None:
        seen = set()
        for file, term, own, doing, is_name in islice(pending, _MOST_STEPS):
            if (file, term, own) in seen:
                continue
            seen.add((file, term, own))
            if term.kind is Kind.TEXT and is_name:
                self._text(file, term, own, queries, doing)
            elif term.kind is Kind.PAIR and term.holder:
                inner = self._key(file, term, own, queries, doing)
                if inner or term.name in queries.nests:
                    doing = "read" if term.name in queries.conditions else doing
                    is_name = term.name in queries.naming or (is_name and bool(inner))
                    pending.append((file, term.holder, inner or own, doing, is_name))
                elif term.holder.kind is Kind.CALL:
                    pending.append((file, term.holder, own, "read", False))
            elif term.kind is Kind.CALL and term.name in queries.nests:
                pending += [(file, one, own, doing, term.name in queries.naming) for one in term.items]
            elif term.kind in (Kind.RECORD, Kind.LIST, Kind.OTHER):
                pending += [(file, one, own, doing, is_name) for one in term.items]
            elif left is not None and term.kind is Kind.VARIABLE and term.position is not None:
                left.append((Parameter(entity_id(file, term.owner), term.position, own, doing, is_name), queries))
                pending += [(file, term.holder, own, doing, is_name)] if term.holder else []
            else:
                pending += [(*source, own, doing, is_name) for source in self.sources(file, term)]

    def sources(self, path: str, term: Term) -> Iterator[tuple[str, Term]]:
        """One step back: what a variable or a constant holds, or what each caller gives for a parameter."""
        if term.kind is Kind.VARIABLE and term.holder:
            yield path, term.holder
        if term.kind is Kind.VARIABLE and term.position is not None:
            yield from self._given(entity_id(path, term.owner), term.position)
        elif term.kind in (Kind.NAME, Kind.CALL):
            for found in self._code.named(path, term)[:1]:
                is_literal = (Kind.RECORD, Kind.LIST, Kind.TEXT)
                if "assigned" not in found.modifiers:
                    yield from ((found.path, one) for one in found.values if one.plain.kind in is_literal)

    def _given(self, function: str, position: int) -> Iterator[tuple[str, Term]]:
        calls = self._code.lookup.calls_of(function)[:_MOST_CALLERS]
        self._code.load({file for file, _, _ in calls})
        for file, line, name in calls:
            if call := self._code.call_at(file, line, name):
                yield file, call.get(position)

    def _key(
        self, path: str, term: Term, table: Table, queries: Queries, operation: str, key: str = ""
    ) -> Table | None:
        """Records what a key names, as `project__name__in` or `users.name`. Gives the table that it leads to."""
        names = (key or term.name).replace(queries.separator or ".", ".").split(".")
        found: Table | None = None
        for index, name in enumerate(names[:10]):
            relation, column = table.relations.get(name), self._catalog.column(table, name)
            if own := column.name if column else relation.column if relation else "":
                self._catalog.use(table, own, path, term, operation, "query")
            if relation:
                found = self._catalog.related(relation.target, table)
            else:
                leads_on = len(names) > 1 or (term.holder and term.holder.kind is Kind.RECORD)
                is_table = not column and not index and leads_on and name not in queries.nests
                found = self._catalog.table(name, path) if is_table else None
            if not found:
                break
            # A key that is given a row compares ids, and reads nothing of that row's table.
            if index + 1 < len(names) or not own or term.kind is Kind.TEXT or self._is_included(term):
                is_nested = term.holder and any(one.name in _NESTED_WRITES for one in term.holder.pairs)
                self._catalog.use(found, "", path, term, operation if is_nested else "read", "query")
            table = found
        return found

    def _is_included(self, pair: Term) -> bool:
        return bool(pair.holder and (pair.holder.name == "true" or pair.holder.kind is Kind.RECORD))

    def _text(self, path: str, term: Term, table: Table, queries: Queries, operation: str) -> None:
        name = term.name.lstrip("-")
        if name.replace(".", "_").isidentifier():
            self._key(path, term, table, queries, operation, name)
            return
        for tokens in split(self._code.template(path, term)):
            for one in in_statement(tokens, self._catalog, path, table):
                doing = operation if one.table is table else one.operation
                self._catalog.use(one.table, one.column, path, term, doing, "query", term.line + one.line)
