"""Fails any test in which a query reads a table or a text index that it did not declare.

Most tests query a complete index, where such a read would go unnoticed. A declared table's inputs count as declared.
"""

import functools
import inspect
import json
import threading
from contextlib import contextmanager

import duckdb
import pytest

from librarian.engine import graph
from librarian.engine.gap_queries import tables_behind
from librarian.features.review import opening as review
from librarian.repositories.opening import Reader
from librarian.repositories.reading import Reading
from librarian.store.database import Database
from librarian.store.text_index import Corpus


class _Open(threading.local):
    snapshot = None
    allowed = frozenset()


_open = _Open()


def closure(tables):
    return set(graph.with_inputs(tables))


@functools.cache
def _parser():
    return duckdb.connect(config={"threads": 1})


@functools.cache
def tables_in(query):
    with _parser().cursor() as cursor:
        [(tree,)] = cursor.execute("SELECT json_serialize_sql(?::VARCHAR)", [query]).fetchall()
    return set(_base_tables(json.loads(tree), set())) & graph.steps().keys()


def _base_tables(node, hidden):
    """A CTE hides the table of its name from all that follows it."""
    if isinstance(node, list):
        for each in node:
            yield from _base_tables(each, hidden)
    elif isinstance(node, dict):
        if node.get("type") == "BASE_TABLE" and node["table_name"] not in hidden:
            yield node["table_name"]
        for cte in node.pop("cte_map", {"map": []})["map"]:
            yield from _base_tables(cte["value"], hidden)
            hidden = hidden | {cte["key"]}
        yield from _base_tables(list(node.values()), hidden)


@contextmanager
def held_to(reading, tables):
    before = _open.snapshot, _open.allowed
    _open.snapshot, _open.allowed = (None, None) if tables is None else (reading.snapshot, closure(tables))
    try:
        yield
    finally:
        _open.snapshot, _open.allowed = before


def _check(tables):
    if undeclared := sorted(set(tables) - _open.allowed):
        pytest.fail(f"The query reads {', '.join(undeclared)} without declaring it. Add that to its @reads")


def _check_query(db, query, **_):
    if vars(_open.snapshot).get("db") is db:
        _check(tables_in(query) - {"gaps"})  # `_check_gaps` answers for that one.


def _check_gaps(reading, categories, *_, **__):
    if reading.snapshot is _open.snapshot:
        _check(tables_behind(categories))


def _check_reply(reading, *_, step, **__):
    if reading.snapshot is _open.snapshot:
        _check([step])


def _check_corpus(_, folder):
    _check(["message_index" if folder.name == "messages" else "text_index"])


def _checked(method, check):
    @functools.wraps(method)
    def call(*arguments, **options):
        if _open.snapshot:
            check(*arguments, **options)
        return method(*arguments, **options)

    return call


def _holding(opening):
    """`opening` takes `tables`, and is a context manager that gives a reading."""
    signature = inspect.signature(opening)

    @contextmanager
    def call(*arguments, **options):
        tables = signature.bind(*arguments, **options).arguments.get("tables")
        with opening(*arguments, **options) as reading, held_to(reading, tables):
            yield reading

    return call


def watch(patch):
    patch.setattr(Reader, "reading", _holding(Reader.reading))
    patch.setattr(review, "open_side", _holding(review.open_side))
    for owner, name, check in (
        (Database, "tuples", _check_query),
        (Database, "stream", _check_query),
        (Reading, "gaps", _check_gaps),
        (Reading, "reply", _check_reply),
        (Corpus, "__init__", _check_corpus),
    ):
        patch.setattr(owner, name, _checked(getattr(owner, name), check))
