"""Limits the work spent on one file. It counts operations, not seconds, so all machines give up on the same files."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, TypeVar

from tree_sitter import Node

# A step is what tree-sitter counts in a query: one node against one partial match.
BASE_STEPS = 20_000_000
STEPS_PER_CHARACTER = 100

_Result = TypeVar("_Result")


class TooComplexError(Exception):
    """A file used up the work that it is allowed."""


@dataclass(slots=True)
class Allowance:
    left: int
    results: dict[tuple[object, Node], Any] = field(default_factory=dict)


_current: ContextVar[Allowance | None] = ContextVar("allowance", default=None)


@contextmanager
def allowance_for(text: str) -> Iterator[Allowance]:
    allowance = Allowance(BASE_STEPS + STEPS_PER_CHARACTER * len(text))
    token = _current.set(allowance)
    try:
        yield allowance
    finally:
        _current.reset(token)


def spend(steps: int) -> None:
    """Outside `allowance_for`, nothing is counted."""
    if allowance := _current.get():
        allowance.left -= steps
        if allowance.left < 0:
            raise TooComplexError


def once_per_node(function: Callable[[Node], _Result]) -> Callable[[Node], _Result]:
    """Keeps each result until the file is done. For what each of a node's many children asks about that node."""

    @wraps(function)
    def kept(node: Node) -> _Result:
        allowance = _current.get()
        if allowance is None:
            return function(node)
        if (key := (function, node)) not in allowance.results:
            allowance.results[key] = function(node)
        result: _Result = allowance.results[key]
        return result

    return kept
