"""Guesses which column is meant where only a name says so. These uses have the rule `column_name`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from librarian.frameworks.wiring.inflection import underscored
from librarian.frameworks.wiring.tables.catalog import Catalog, Used
from librarian.frameworks.wiring.tables.flow import Flow
from librarian.frameworks.wiring.tables.table import Table
from librarian.frameworks.wiring.tables.term import Kind, Term

_BROWSER = ("document", "location", "event", "history", "screen")  # Its globals, which tables are named like.
_SEVERAL_WORDS = re.compile(r"[a-z](?:_[a-z]|[A-Z])")  # A single word is too common to be a sign.
_MOST_OWNERS = 8  # A name that more tables have, such as `created_at`, is too.


class Guesses:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        owners: dict[str, list[Table]] = defaultdict(list)
        for table in catalog.tables:
            for column in table.columns.values():
                owners[column.field] += [table] if _SEVERAL_WORDS.search(column.field) else []
        # The tables that have each telling name.
        self.owners = {name: own for name, own in owners.items() if 0 < len(own) <= _MOST_OWNERS}

    def in_file(self, path: str, flow: Flow) -> tuple[set[Used], set[Used]]:
        """The uses by members, and those by strings, which count only on lines that have no surer use."""
        terms = flow.code.terms(path)
        members = (one for one in terms.used if one.holder and not flow.rows(path, one.holder))
        by_members = self._uses(path, [(one, *self._member(path, one, flow)) for one in members])
        given = [*(one for term in terms.used for one in term.items), *(one.value for one in terms.definitions)]
        return by_members, self._uses(path, [(one, *self._string(path, one.name)) for one in _strings(given)])

    def _uses(self, path: str, found: list[tuple[Term, Table | None, str]]) -> set[Used]:
        for term, table, name in found:
            if table and (column := self._catalog.column(table, name)):
                operation = "use" if term.kind is Kind.TEXT else "write" if term.is_assigned else "read"
                self._catalog.use(table, column.name, path, term, operation, "column_name")
        return self._catalog.taken()

    def _member(self, path: str, term: Term, flow: Flow) -> tuple[Table | None, str]:
        """Of what is not known: `story.title` by the variable's name, or else by the member's own."""
        holder, name = term.holder, term.name.rstrip("?")
        is_in_ruby = path.endswith((".rb", ".erb")) and (term.is_assigned or not term.items)
        if not holder or not (term.kind is Kind.NAME or is_in_ruby) or holder.kind in (Kind.SELF, Kind.CLASS):
            return None, name
        if holder.name[:1].isupper() or (holder.kind is Kind.NAME and not holder.holder and holder.name in _BROWSER):
            return None, name
        called = underscored(holder.name.lstrip("$@")).split("_")[-4:]
        named = (self._catalog.model("".join(called[start:]), path) for start in range(len(called)))
        table = next((one for one in named if one and self._catalog.column(one, name)), None)
        table = table or next((one for one in self._only(name) if one.model_name), None)
        return table if table and not flow.code.targets(path, term.name, term.line, True) else None, name

    def _string(self, path: str, text: str) -> tuple[Table | None, str]:
        """`users.last_seen`, or a name that only one table has, or that the model has which the file is named for."""
        qualifier, _, name = text.removeprefix("-").rpartition(".")
        if qualifier:
            return self._catalog.table(qualifier, path) if _SEVERAL_WORDS.search(name) else None, name
        file = underscored(path.rpartition("/")[2])
        own = (
            one
            for one in self.owners.get(name, ())
            if re.match(f"{re.escape(underscored(one.model_name))}s?[_.]", file)
        )
        return next(own, None) or next(iter(self._only(name)), None), name

    def _only(self, name: str) -> list[Table]:
        return own if len(own := self.owners.get(name, [])) == 1 else []


def _strings(terms: Iterable[Term]) -> Iterator[Term]:
    """The literal ones, also in lists and as the values of keys."""
    for term in terms:
        if term.kind is Kind.TEXT and not term.items:
            yield term
        elif term.kind in (Kind.LIST, Kind.RECORD, Kind.PAIR):
            yield from _strings([term.holder] if term.holder else term.items)
