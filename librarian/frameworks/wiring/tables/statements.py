"""Finds the tables and columns that SQL names, in a whole statement or a piece of one."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from librarian.frameworks.wiring.tables.catalog import Catalog
from librarian.frameworks.wiring.tables.code import Code
from librarian.frameworks.wiring.tables.table import Table
from librarian.frameworks.wiring.tables.term import NOTHING
from librarian.languages.semantics import words
from librarian.sources.declared.schemas import Token, split

_BEFORE_TABLE = words("from join into update using truncate")
_CLAUSES = words("where select from join on values returning group order having limit using union")
_NOT_ALIASES = _CLAUSES | words("set as left right inner outer cross full natural for offset default window fetch")
_KEYWORDS = _NOT_ALIASES | words("and or not null is in by asc desc case when then else end like distinct with")
_VERBS = words("select insert update delete with replace merge truncate")
# Prose can have these words too, but it has no sign or capital of SQL, and does not end at the table's name.
_SIGNS = re.compile(r"[=*?(]|\$\d|\b(?:SELECT|FROM|INTO|SET|JOIN|WHERE)\b|^\s*[a-z]+ [\w., ]*from \w+[\s;]*$|\bwhere\b")


class Named(NamedTuple):
    table: Table
    column: str
    line: int  # From 0.
    operation: str


def in_statement(
    tokens: list[Token], catalog: Catalog, path: str, given: Table | None = None, known: dict[str, Table] | None = None
) -> Iterator[Named]:
    """`given` is the table of the query that it is a piece of. `known` has other aliases, and gains its own."""
    spelled = ["", "", *(one.word for one in tokens), "", "", ""]
    own = {one.text.lower() for index, one in enumerate(tokens) if spelled[index + 3 : index + 5] == ["as", "("]}
    aliases: dict[str, Table | None] = {}
    places: dict[int, tuple[Table, str]] = {}
    for index, token in enumerate(tokens):
        start = index - 2 if spelled[index + 1] == "." and index > 1 else index  # Past a schema.
        earlier, before = spelled[start : start + 2]
        is_listed = before == "," and not places.keys().isdisjoint((start - 2, start - 3))
        is_table = before in _BEFORE_TABLE or is_listed or (earlier, before) == ("truncate", "table")
        if not is_table or not token.is_name or spelled[index + 3] == "." or token.word in _KEYWORDS:
            continue
        table = None if token.text.lower() in own or earlier == "distinct" else catalog.table(token.text, path)
        alias = tokens[index + 1 + (spelled[index + 3] == "as") :][:1]
        names = [token, *(one for one in alias if one.is_name and one.word not in _NOT_ALIASES)]
        aliases |= {one.text.lower(): table for one in names}
        if table:
            is_written = before in ("into", "update", "truncate", "table") or earlier == "delete"
            places[index] = (table, "write" if is_written else "read")
    if known is not None:
        known |= {name: table for name, table in aliases.items() if table}
    in_reach = [*dict.fromkeys([*filter(None, [given]), *(table for table, _ in places.values())])][:30]
    written = next((table for table, operation in places.values() if operation == "write"), None)
    clause = ""
    for index, token in enumerate(tokens):
        before, word, after = spelled[index + 1 : index + 4]
        clause = word if word in _CLAUSES or word in ("into", "set") else clause
        is_set = clause == "into" or (clause == "set" and after == "=")
        if index in places:
            yield Named(places[index][0], "", token.line, places[index][1])
        elif token.is_name and after not in (".", "(") and before not in ("as", ":", "@", "$"):
            if before == "." and index > 1:
                name = tokens[index - 2].text.lower()
                found = aliases.get(name, (known or {}).get(name) or catalog.table(name, path))
                is_given = given and name not in aliases and given.model_name.lower().startswith(name)
                tables = [found] if found else [given] if given and is_given else []
            else:
                tables = [written] if is_set and written else in_reach if word not in _KEYWORDS else []
            for table in tables:
                if column := catalog.column(table, token.text) or catalog.column(table, token.text.lower()):
                    yield Named(table, column.name, token.line, "write" if is_set else "read")
                    break


def add_uses_in_strings(code: Code, catalog: Catalog, path: str, operation: str = "") -> None:
    """A piece that is added to a statement later is read with the aliases that the file's statements agree on."""
    pieces, aliases = [], defaultdict(set)
    for string in code.terms(path).sql:
        text = code.template(path, string)
        for tokens in split(text) if not (string.undoes and operation) else ():
            first = next((one.word for one in tokens if one.text not in ("(", "${}")), "")
            if first not in _VERBS or not _SIGNS.search(text):
                pieces.append((string, tokens))
                continue
            known: dict[str, Table] = {}
            for one in in_statement(tokens, catalog, path, known=known):
                line = string.line + one.line
                catalog.use(one.table, one.column, path, string, operation or one.operation, "sql", line)
            for name, table in known.items():
                aliases[name].add(table)
    agreed = {name: next(iter(tables)) for name, tables in aliases.items() if len(tables) == 1}
    for string, tokens in pieces:
        is_sql = (
            any(one.text in ("FROM", "JOIN", "WHERE", "AND", "OR", "BY", "=") for one in tokens) or len(tokens) == 3
        )
        for one in in_statement(tokens, catalog, path, known=dict(agreed)) if is_sql and not operation else ():
            catalog.use(one.table, one.column, path, string, one.operation, "sql", string.line + one.line)


def add_uses_in_file(text: str, catalog: Catalog, path: str, operation: str = "") -> None:
    """For a file of queries, as sqlc has."""
    first: dict[object, Named] = {}
    for tokens in split(text, _VERBS):
        for one in in_statement(tokens, catalog, path):
            first.setdefault(one[:2] if operation else one, one)  # Data can be many thousands of statements.
    for one in first.values():
        catalog.use(one.table, one.column, path, NOTHING, operation or one.operation, "sql", 1 + one.line)
