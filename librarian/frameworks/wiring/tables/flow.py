"""Follows rows from the queries that give them, through variables, fields and results, to where they are used."""

import re
from collections.abc import Callable, Iterable

from librarian.frameworks.wiring.tables.arguments import Arguments
from librarian.frameworks.wiring.tables.catalog import Catalog
from librarian.frameworks.wiring.tables.code import WORD, Code
from librarian.frameworks.wiring.tables.queries import Queries, Rows, Shape
from librarian.frameworks.wiring.tables.table import Table
from librarian.frameworks.wiring.tables.term import Definition, Kind, Term
from librarian.languages.facts import FUNCTION_KINDS, TYPE_KINDS
from librarian.languages.semantics import words

_MOST_DEPTH = 80
_SAME_TYPE = words("Optional Promise Mapped Annotated Awaited Readonly Partial Union Required Relation null None")
_LIST_TYPES = words("list List Set set Array Collection Iterable Iterator Sequence Stream Page Slice WriteOnlyMapped")
_QUERY_TYPES = words("QuerySet Query Select Repository SelectQueryBuilder DynamicMapped")
_EACH = words(
    """each map forEach flatMap flat_map filter find findLast some every select reject collect sort sort_by sortBy
    find_each each_with_index each_with_object group_by groupBy index_by keyBy sum any? all? none? detect filter_map
    partition min_by max_by mapWithKeys first count anyMatch"""
)
_SAME_LIST = words(
    "filter slice sort toSorted reverse to_a reject select sort_by sortBy compact uniq values stream toList"
)
_ONE_OF_LIST = words("find findLast at pop shift first last detect sample min_by max_by get")
_SAME_ROW = words("orElseThrow orElse get presence reload fresh refresh dup clone")
_PASS_ON = words("list sorted reversed set tuple new make")


class Flow:
    def __init__(self, code: Code, catalog: Catalog, queries: list[Queries], elsewhere: Callable[[str], bool]) -> None:
        """`elsewhere` tells the files that another flow goes through, and whose queries are left to that one."""
        self.code, self.catalog, self._queries, self._elsewhere = code, catalog, queries, elsewhere
        self.arguments = Arguments(code, catalog)
        self._known: dict[tuple[str, Term], Rows | None] = {}
        self._reads: dict[tuple[str, Term], Table] = {}
        self._passed: set[tuple[str, Term]] = set()
        self._aliases: dict[str, Term] = {}
        self._depth = 0

    def finish(self) -> None:
        """A query reads its table, unless it only picks the rows that the same chain of calls writes."""
        for (path, term), table in self._reads.items():
            if (path, term) not in self._passed:
                self.catalog.use(table, "", path, term, "read", "query")

    def touch(self, path: str, call: Term, rows: Rows, is_write: bool) -> None:
        """Records a query's use of its table, and of the columns in its arguments."""
        if self._elsewhere(path):
            return
        if is_write:
            self.catalog.use(rows.table, "", path, call, "write", "query")
            for link in call.chain():
                if link.kind is not Kind.CALL or (link is not call and link.name in rows.queries.one):
                    break
                self._passed.add((path, link))
        else:
            if call.holder and self._reads.get((path, call.holder)) is rows.table:
                self._passed.add((path, call))  # One use for a chain, at its start.
            self._reads[path, call] = rows.table
        self.arguments.of_call(path, call, rows.table, rows.queries, "write" if is_write else "read")

    def rows(self, path: str, term: Term | None) -> Rows | None:
        if term is None or (self._depth > _MOST_DEPTH and (path, term) not in self._known):
            return None
        if (path, term) not in self._known:
            self._known[path, term] = None
            self._depth += 1
            self._known[path, term] = self._rows(path, term)
            self._depth -= 1
        return self._known[path, term]

    def held(self, table: Table | None, shape: Shape) -> Rows | None:
        own = (one for one in self._queries if table and table.framework in one.frameworks)
        return next((Rows(table, shape, one) for one in own if table), None)

    def _rows(self, path: str, term: Term) -> Rows | None:
        is_parameter = term.kind is Kind.VARIABLE and term.position is not None
        for queries in self._queries if is_parameter or term.kind in (Kind.CALL, Kind.NAME, Kind.TYPE) else ():
            if queries.start and path.endswith(queries.endings) and (found := queries.start(self, path, term)):
                return found
        match term.kind:
            case Kind.VARIABLE:
                return self._first(path, term.items) or self.rows(path, term.holder)
            case Kind.TYPE:
                return self._of_type(path, term)
            case Kind.SELF | Kind.CLASS:
                table = self.catalog.by_holder.get(f"{path}::{term.name}")
                return self.held(table, Shape.ROW if term.kind is Kind.SELF else Shape.MODEL)
            case Kind.ITEM:
                return self._item(path, term)
            case Kind.GIVEN:
                return self._given(path, term)
            case Kind.NAME | Kind.CALL:
                holder = self.rows(path, term.holder)
                return self._member(path, term, holder) if holder else self._resolved(path, term)
            case Kind.OTHER if re.search(r"\?|\|\||\b(?:or|if)\b", term.name):
                return self._first(path, term.items[-2:] if " if " not in term.name else term.items[::2])
        return None

    def _first(self, path: str, terms: Iterable[Term]) -> Rows | None:
        return next(filter(None, (self.rows(path, one) for one in terms)), None)

    def _of_type(self, path: str, term: Term) -> Rows | None:
        shape = Shape.LIST if "[]" in term.name else Shape.ROW
        for word in WORD.findall(re.sub(r"\b\w+[.\\]", "", term.name)):
            ids = self.code.targets(path, word, term.line)
            is_quoted = not ids and re.search(f"[\"']{word}", term.name)
            table = next(filter(None, map(self.catalog.by_holder.get, ids)), None)
            if table := table or (self.catalog.model(word, path) if is_quoted else None):
                return self.held(table, shape)
            if word in _LIST_TYPES or word in _QUERY_TYPES:
                shape = Shape.LIST if word in _LIST_TYPES else Shape.QUERY
            elif word not in _SAME_TYPE:
                aliases = (one for one in map(self.code.definition, ids) if one and one.kind in ("variable", "type"))
                return next((self._of_alias(one, shape) for one in aliases), None)
        return None

    def _of_alias(self, alias: Definition, shape: Shape) -> Rows | None:
        """As in `CurrentUser = Annotated[User, ...]`."""
        written = alias.head.partition("=")[2].strip()
        term = self._aliases.setdefault(alias.id, Term(Kind.TYPE, written, alias.line))
        found = self.rows(alias.path, term)
        return found._replace(shape=shape) if found and shape is not Shape.ROW else found

    def _item(self, path: str, term: Term) -> Rows | None:
        holder = term.holder.plain if term.holder else None
        if holder and holder.kind is Kind.CALL and holder.name in ("all", "$transaction") and holder.items:
            holder = holder.items[0].plain
        if holder and holder.kind is Kind.LIST and term.position is not None:
            return self._first(path, holder.items[term.position :][:1])
        found = self.rows(path, term.holder)
        if not found or term.position or found.shape is Shape.MODEL:
            return None
        if term.items and found.shape is Shape.ROW:
            if column := self.catalog.column(found.table, term.items[0].text):
                self.catalog.use(found.table, column.name, path, term.items[0], "read", "field")
            return None
        is_same = (term.position == 0 and path.endswith(".go")) or any(":" in one.name for one in term.items)
        return found if is_same else found._replace(shape=Shape.ROW)

    def _given(self, path: str, term: Term) -> Rows | None:
        found = self.rows(path, term.holder) if term.position == 0 else None
        if not found or term.name in ("then", "tap"):
            return found
        if term.name in found.queries.many and path.endswith(".php") and term.name not in _EACH:
            relation = found.table.relations.get(term.items[0].text) if term.items else None
            table = self.catalog.related(relation.target, found.table) if relation else found.table
            is_other = not relation and re.search("Has|In$|Exists|[jJ]oin|with|Sub", term.name)
            return found._replace(table=table, shape=Shape.QUERY) if table and not is_other else None
        is_each = term.name in _EACH or term.name in found.queries.makes or term.name in found.queries.one
        return found._replace(shape=Shape.ROW) if is_each and found.shape is not Shape.ROW else None

    def _member(self, path: str, term: Term, holder: Rows) -> Rows | None:
        table, shape, queries = holder
        name, is_call = term.name, term.kind is Kind.CALL or path.endswith(".rb")
        if shape is Shape.ROW or (shape is Shape.MODEL and not is_call):
            is_attribute = not is_call or (path.endswith((".rb", ".erb")) and (term.is_assigned or not term.items))
            column = self.catalog.column(table, name)
            column = column or (self.catalog.column(table, queries.field_of(name)) if queries.field_of else None)
            if column and is_attribute:
                operation = "write" if term.is_assigned else "read"
                self.catalog.use(table, column.name, path, term, operation, "field")
                if term.is_assigned and queries.saves_changes:
                    self.catalog.use(table, "", path, term, "write", "query")
            if relation := table.relations.get(name):
                return self._related(path, term, holder, relation.target, relation.is_many, relation.column)
            if column and is_attribute:
                return None
        if shape is not Shape.ROW and (
            name in queries.same or name == "class" or (name in table.scopes and not is_call)
        ):
            return holder if name == "class" else holder._replace(shape=Shape.QUERY)
        if is_call and (found := self._called(path, term, holder)):
            return found
        return self._resolved(path, term)

    def _related(self, path: str, term: Term, holder: Rows, target: str, is_many: bool, key: str) -> Rows | None:
        if key:
            self.catalog.use(holder.table, key, path, term, "write" if term.is_assigned else "read", "field")
        table = self.catalog.related(target, holder.table)
        if table and not term.is_assigned:
            self.catalog.use(table, "", path, term, "use", "field")
        is_query = is_many or (term.kind is Kind.CALL and path.endswith(".php"))
        shape = Shape.ROW if not is_query else Shape.QUERY if holder.queries.many else Shape.LIST
        return Rows(table, shape, holder.queries) if table else None

    def _called(self, path: str, call: Term, holder: Rows) -> Rows | None:
        table, shape, queries = holder
        name = call.name
        is_query = shape in (Shape.MODEL, Shape.QUERY)
        if name in queries.writes and shape is not Shape.LIST:
            self.touch(path, call, holder, is_write=True)
            return holder._replace(shape=Shape.ROW) if name in queries.one else None
        if name in queries.makes or name in queries.sets:
            self.arguments.of_call(path, call, table, queries, "write")
            return holder._replace(shape=Shape.ROW) if name in queries.makes else holder
        if shape is Shape.MODEL and name.startswith("validates"):
            self.arguments.of_call(path, call, table, queries, "use")
        if is_query and (name in queries.many or name in queries.one or name in queries.other or name in table.scopes):
            self.touch(path, call, holder, is_write=False)
            if name in queries.other:
                return None
            is_one = name in queries.one and not (name in ("first", "last", "take") and call.arguments)
            return holder._replace(shape=Shape.ROW if is_one else Shape.QUERY)
        if shape is Shape.ROW:
            return holder._replace(shape=Shape.QUERY) if name in queries.same else holder if name in _SAME_ROW else None
        return holder if name in _SAME_LIST else holder._replace(shape=Shape.ROW) if name in _ONE_OF_LIST else None

    def _resolved(self, path: str, term: Term) -> Rows | None:
        for id in self.code.targets(path, term.name, term.line, bool(term.holder))[:4]:
            if found := self.held(self.catalog.by_holder.get(id), Shape.MODEL):
                if term.kind is not Kind.CALL:
                    return found
                self.arguments.of_call(path, term, found.table, found.queries, "write")
                return found._replace(shape=Shape.ROW)
            entity = self.code.lookup.entity(id)
            is_fit = (
                entity and entity.kind not in TYPE_KINDS and (entity.kind in FUNCTION_KINDS or term.kind is Kind.NAME)
            )
            if (one := self.code.definition(id) if is_fit else None) and (
                found := self._first(one.path, (one.type, *one.values))
            ):
                return found
        if term.kind is Kind.CALL and term.name in _PASS_ON and not term.holder and term.items:
            found = self.rows(path, term.items[0])
            return found._replace(shape=Shape.ROW) if found and found.shape is Shape.MODEL else found
        return None
