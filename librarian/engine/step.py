"""The `Step` and `Check` types, and the `@step` decorator. A step writes the table that it is named after."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from librarian.engine.context import Context
from librarian.engine.workers import Job
from librarian.model.source import Source
from librarian.model.staleness import Domain

# Sets the workers going on what a step will ask the cache for, and returns their jobs.
Ahead = Callable[[Context], list[Job]]


class Stage(StrEnum):
    OBSERVE = "observe"
    EXTRACT = "extract"
    INFER = "infer"
    VALIDATE = "validate"
    SYNTHESIZE = "synthesize"
    SERVE = "serve"


@dataclass(frozen=True, eq=False)
class Step:
    name: str
    stage: Stage
    domain: Domain
    description: str
    reads: tuple[str, ...]
    sources: tuple[Source, ...] = ()
    # A function that writes something other than a table returns how many items it wrote.
    function: Callable[[Context], int | None] | None = None
    sql: str = ""
    gaps: tuple[str, ...] = ()
    is_map: bool = False
    order: str = ""  # An ORDER BY clause that puts a map's most useful rows first.
    has_table: bool = True
    is_view: bool = False  # For a large join that only queries read: it costs a refresh nothing to write.
    per_file: str = ""  # `COLUMN from TABLE, ...`. See `per_file.py`.
    ahead: Ahead | None = None
    prepare: Callable[[Context], None] | None = None  # Runs before any step of a build, so it may add to a source.
    module: str = ""  # That declares a Python step. See `outline.py`.
    prepares: bool = False


@dataclass(frozen=True)
class Check:
    """A query for bad rows, run whenever its step is."""

    name: str
    step: str
    description: str
    blocking: bool
    sql: str


def step(
    stage: Stage,
    domain: Domain,
    reads: tuple[str, ...] = (),
    sources: tuple[Source, ...] = (),
    has_table: bool = True,
    ahead: Ahead | None = None,
    prepare: Callable[[Context], None] | None = None,
) -> Callable[[Callable[[Context], int | None]], Step]:
    """Declares a function in a feature's `steps` as a step. Its docstring describes the asset."""

    def declare(function: Callable[[Context], int | None]) -> Step:
        description = " ".join((inspect.getdoc(function) or "").split())
        return Step(
            function.__name__,
            stage,
            domain,
            description,
            reads,
            sources,
            function,
            has_table=has_table,
            ahead=ahead,
            prepare=prepare,
            module=function.__module__,
            prepares=prepare is not None,
        )

    return declare
