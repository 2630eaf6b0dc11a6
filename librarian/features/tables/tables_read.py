"""Finds the tables and columns that a SELECT may read, from its syntax tree. It errs towards too many."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import duckdb

_MAKING_ROWS = frozenset({"unnest", "range", "generate_series"})  # Any other table function may take a table's name.
_WORD = re.compile(r"\w+")


@dataclass
class Needs:
    # The tables whose rows it may read, each with its columns or None for all. Some of these names may not exist.
    tables: dict[str, frozenset[str] | None]
    reads_catalog: bool  # It may list or describe tables that it does not name.

    def add(self, table: str, columns: Iterable[str]) -> None:
        known = self.tables.get(table, frozenset())
        self.tables[table] = None if known is None else known.union(columns)

    def has(self, table: str, column: str) -> bool:
        columns = self.tables[table]
        return columns is None or column in columns


def needs_of(connection: duckdb.DuckDBPyConnection, query: str) -> Needs:
    [(tree,)] = connection.execute("SELECT json_serialize_sql($query::VARCHAR)", {"query": query}).fetchall()
    words = frozenset(_WORD.findall(query.lower()))
    try:
        parsed = json.loads(tree)
    except RecursionError:  # As for a UNION of hundreds of parts, which DuckDB can run.
        return Needs(dict.fromkeys(words), True)
    nodes = list(_nodes(parsed))
    tables = [node for node in nodes if node.get("type") == "BASE_TABLE"]
    functions = {node["function"].get("function_name") for node in nodes if node.get("type") == "TABLE_FUNCTION"}
    if parsed["error"] or functions - _MAKING_ROWS:
        return Needs(dict.fromkeys(words), True)
    names = {node["table_name"].lower() for node in tables}
    last_parts = {node["column_names"][-1].lower() for node in nodes if node.get("column_names")}
    takes_whole_rows = last_parts & (names | {node.get("alias", "").lower() for node in tables})
    is_open = takes_whole_rows or any(map(_takes_unnamed_columns, nodes))
    reads_catalog = any(node.get("type") == "SHOW_REF" for node in nodes) or any(map(_is_system_table, tables))
    return Needs(dict.fromkeys(names, None if is_open else words), reads_catalog)


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    """What is only described is not read."""
    pending = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, dict):
            yield node
            pending += node.values() if node.get("show_type") != "DESCRIBE" else ()
        elif isinstance(node, list):
            pending += node


def _takes_unnamed_columns(node: dict[str, Any]) -> bool:
    return (
        node.get("class") in ("STAR", "POSITIONAL_REFERENCE")
        or node.get("ref_type") == "NATURAL"
        or node.get("type") == "PIVOT"
        or (node.get("type") == "BASE_TABLE" and bool(node.get("column_name_alias")))
        or (node.get("type") == "JOIN" and bool(node.get("alias")))
    )


def _is_system_table(node: dict[str, Any]) -> bool:
    return bool(node.get("schema_name")) or node["table_name"].lower().startswith(("duckdb_", "sqlite_", "pg_"))
