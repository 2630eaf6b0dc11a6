"""Each query declares the tables that it reads, and only those are brought up to date before it answers.

A table that is read without being declared may be missing, or built from older sources than the rest. The tests fail
any query that does that: see `tests/declared_reads.py`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from librarian.engine.gap_queries import tables_behind

Query = Callable[..., Any]
Q = TypeVar("Q", bound=Query)
# A step's name, or a function with a declaration of its own.
Part = str | Query

EVERYTHING = "*"
OF_EVERY_REPLY = ("files", "contents", "parse_problems", "resolved_imports", "outcomes")  # For `Reading.reply`.


class _Declaration(NamedTuple):
    parts: Sequence[Part]
    gaps: Sequence[str]
    also: Callable[..., Iterable[Part]] | None
    early: bool


_declarations: dict[Query, _Declaration] = {}


def reads(
    *parts: Part, gaps: Sequence[str] = (), also: Callable[..., Iterable[Part]] | None = None, early: bool = False
) -> Callable[[Q], Q]:
    """Name the `step` of the reply too. `gaps` are the categories that it asks `Reading.gaps` for.

    `also` gives the parts that depend on the query's arguments. It is not called for a part of another query.
    `early` lets a first build's first snapshot answer, which has no history. See `engine/tiers.py`.
    """

    def declare(query: Q) -> Q:
        _declarations[query] = _Declaration(parts, gaps, also, early)
        return query

    return declare


def tables_of(query: Query, *arguments: object) -> frozenset[str] | None:
    """For `Reader.reading`. `arguments` are those that follow the reading."""
    also = _declarations[query].also
    tables = frozenset(_expanded([*OF_EVERY_REPLY, query, *(also(*arguments) if also else ())]))
    return None if EVERYTHING in tables else tables


def answers_early(query: Query) -> bool:
    return _declarations[query].early


def _expanded(parts: Iterable[Part]) -> Iterator[str]:
    for part in parts:
        if isinstance(part, str):
            yield part
        else:
            yield from _expanded(_declarations[part].parts)
            yield from tables_behind(_declarations[part].gaps)
