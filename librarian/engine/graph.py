"""Discovers the steps and checks, in Python and in `sql/`, and sorts the steps by dependency."""

import functools
import graphlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from librarian.engine import outline
from librarian.engine.gap_queries import gaps_query, tables_behind
from librarian.engine.step import Check, Stage, Step
from librarian.engine.table_gaps import gaps_of_table
from librarian.model.source import Source
from librarian.model.staleness import Domain
from librarian.shipped import SQL, header_of, names_in
from librarian.store.home import Repository

_recalled: list[Step] = []


@functools.cache
def steps() -> dict[str, Step]:
    """Every step that goes into a snapshot, each after those that it reads."""
    declared = [*(_recalled or outline.imported_steps()), *map(_sql_step, _files("tables", "maps")), _gaps_step()]
    by_name = {step.name: step for step in declared}
    if len(by_name) != len(set(declared)):
        raise ValueError("two steps have the same name")
    order = graphlib.TopologicalSorter({name: by_name[name].reads for name in sorted(by_name)}).static_order()
    ordered: dict[str, Step] = {}
    for step in map(by_name.__getitem__, order):
        inherited = (category for name in step.reads for category in ordered[name].gaps)
        is_settled = step.is_map or step.name == "gaps"
        ordered[step.name] = step if is_settled else replace(step, gaps=gaps_of_table(step.name, inherited))
    return ordered


@functools.cache
def checks() -> tuple[Check, ...]:
    found = ((file.stem, *read_sql(file)) for file in _files("checks"))
    maps = [step.name for step in steps().values() if step.is_map]
    return tuple(
        Check(name, step, h["description"], h["blocking"] == "yes", sql.replace("{map}", step))
        for name, h, sql in found
        for step in (maps if h["step"] == "every map" else [h["step"]])
    )


@functools.cache
def checks_of(name: str) -> list[Check]:
    return [check for check in checks() if check.step == name]


@functools.cache
def sources_of(name: str) -> frozenset[Source]:
    """The step's own sources, and those of all that it reads."""
    step = steps()[name]
    return frozenset(step.sources).union(*map(sources_of, step.reads))


def with_inputs(names: Iterable[str] | None) -> list[str]:
    """These steps and all that they read, in order. None stands for every step."""
    wanted = set(steps() if names is None else names)
    for name, step in reversed(steps().items()):
        wanted.update(step.reads if name in wanted else ())
    if unknown := wanted - steps().keys():
        raise ValueError(f"no step is named {min(unknown)}")
    return [name for name in steps() if name in wanted]


def recall(repository: Repository) -> None:
    """Saves `steps` from importing the Python steps, if an earlier build has noted them."""
    file = repository.home.path / "steps.json"
    if recalled := outline.recalled_steps(file):
        _recalled[:] = recalled
    else:
        outline.remember(file, steps().values())


def _sql_step(file: Path) -> Step:
    header, sql = read_sql(file)
    is_map = file.parent.name == "maps"
    return Step(
        file.stem,
        Stage.SYNTHESIZE if is_map else Stage(header["stage"]),
        Domain(header["domain"]),
        header["question" if is_map else "description"],
        names_in(header["reads"]),
        sql=sql,
        gaps=names_in(header.get("gaps", "")),
        is_map=is_map,
        is_view=header.get("view") == "yes",
        order=header.get("order", ""),
        per_file=header.get("per_file", ""),
    )


def _gaps_step() -> Step:
    """Each file in `sql/gaps` finds one kind of gap. Together they are one table."""
    return Step(
        "gaps",
        Stage.VALIDATE,
        Domain.SEMANTICS,
        "What the index does not know, and what would fill each gap.",
        tables_behind(),
        sql=gaps_query(),
    )


def _files(*folders: str) -> list[Path]:
    return [file for folder in folders for file in sorted((SQL / folder).rglob("*.sql"), key=lambda file: file.name)]


def read_sql(file: Path) -> tuple[dict[str, str], str]:
    sql = file.read_text(encoding="utf-8")
    return header_of(sql), sql
