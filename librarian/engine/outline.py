"""Finds the Python steps. Importing all takes longer than a small build, so their declarations are kept in a file."""

import importlib
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from librarian.engine.step import Stage, Step
from librarian.model.source import Source
from librarian.model.staleness import Domain
from librarian.shipped import PACKAGE, engine_version
from librarian.store.files import write_atomically

# The fields that are kept, each with what reads it back.
_KEPT: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("name", "description", "module"), str),
    **dict.fromkeys(("has_table", "prepares"), bool),
    "stage": Stage,
    "domain": Domain,
    "reads": tuple,
    "sources": lambda names: tuple(map(Source, names)),
}


def _files() -> list[Path]:
    return sorted([*PACKAGE.glob("features/*/steps.py"), *PACKAGE.glob("features/*/steps/[!_]*.py")])


def imported_steps() -> Iterator[Step]:
    for file in _files():
        module = ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts)
        members = vars(importlib.import_module(module)).values()
        yield from (member for member in members if isinstance(member, Step))


def recalled_steps(file: Path) -> list[Step]:
    """With no functions until they are `loaded`. Empty if the file is missing, damaged or from other code."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        if (stored := json.loads(file.read_bytes()))["code"] == engine_version():
            return [Step(**{key: read(row[key]) for key, read in _KEPT.items()}) for row in stored["steps"]]
    return []


def remember(file: Path, steps: Iterable[Step]) -> None:
    rows = [{key: getattr(step, key) for key in _KEPT} for step in steps if step.module]
    with suppress(OSError):
        write_atomically(file, json.dumps({"code": engine_version(), "steps": rows}))


def loaded(step: Step) -> Step:
    if step.function or not step.module:
        return step
    declared: Step = getattr(importlib.import_module(step.module), step.name)
    return replace(declared, gaps=step.gaps)
