"""The steps that must be up to date before a table is given whole, or a user's SELECT is run."""

from collections.abc import Collection
from contextlib import closing

import duckdb

from librarian.engine import graph
from librarian.engine.gap_queries import tables_behind
from librarian.features.tables.tables_read import needs_of
from librarian.repositories.declarations import OF_EVERY_REPLY
from librarian.store.database import CONFIG
from librarian.store.home import Repository
from librarian.store.places import LOG
from librarian.store.snapshots import Tables


def steps_for_table(repository: Repository, table: str) -> Tables:
    """For an unknown table, all: the error names the nearest."""
    graph.recall(repository)
    return _with_gaps([table]) if table in graph.steps() else None


def steps_for_query(repository: Repository, query: str) -> Tables:
    graph.recall(repository)
    with closing(duckdb.connect(config=CONFIG | {"threads": 1})) as parser:
        needs = needs_of(parser, query.encode(errors="replace").decode())
    named = needs.tables.keys() & graph.steps().keys()
    if not needs.reads_catalog and LOG not in needs.tables:
        return _with_gaps(named)
    return graph.steps().keys() if "librarian_dialogue" in named else None  # That catches up only if it is named.


def _with_gaps(tables: Collection[str]) -> set[str]:
    categories = {category for table in tables for category in graph.steps()[table].gaps}
    return {*OF_EVERY_REPLY, *tables, *tables_behind(categories)}
