"""Commands that read tables: maps, SQL and exports."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from librarian.cli.across import emit_all, home_of_all
from librarian.cli.help import map_names
from librarian.cli.inputs import reading, text_or_stdin
from librarian.cli.options import All, Json, Limit, Repo
from librarian.cli.output import cell, confidence_cell, emit, place, table, warn
from librarian.errors import BadInput
from librarian.model.reply import Row

_ITEMS_IN_A_CELL = 3


def map_(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Without one, lists the maps.", autocompletion=map_names)
    ] = None,
    target: Annotated[
        str | None, typer.Argument(metavar="[TARGET]", help="A file, folder, entity, or component:ID.")
    ] = None,
    limit: Limit = 50,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """List the knowledge maps, or show one."""
    from librarian.features.maps import maps

    with reading(repo) as opened:
        if name is None:
            emit(maps.list_maps(opened, limit), as_json, write_rows)
        else:
            emit(maps.read_map(opened, name, target, limit), as_json, write_map)


def sql(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="One SELECT, or - for standard input.")],
    limit: Limit = 1000,
    every: All = False,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Query the index, read-only, in DuckDB's SQL."""
    from librarian.features.tables.user_sql import run_sql

    text = text_or_stdin(query)
    if every:
        from librarian.features.across.sql import sql_all

        emit_all(sql_all(home_of_all(repo), text, limit), as_json, write_rows)
        return
    with reading(repo, text) as opened:
        emit(run_sql(opened, text, limit), as_json, write_rows)


def export(
    name: Annotated[str, typer.Argument(metavar="TABLE", help="A table or a map.")],
    form: Annotated[Literal["jsonl", "csv", "parquet"], typer.Option("--format", help="The format.")] = "jsonl",
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write here, not to standard output.")] = None,
    repo: Repo = None,
) -> None:
    """Write out a whole table."""
    from librarian.features.tables import export as exporting
    from librarian.repositories.masked_lines import masked_table_defeaters

    if form == "parquet" and not out and sys.stdout.isatty():
        raise BadInput("Parquet is binary. Give --out FILE, or redirect the output")
    with reading(repo, name) as opened:
        exporting.table_query(opened, name)  # Refuses an unknown table before `out` is overwritten.
        if out is None:
            exporting.export(opened, name, form, sys.stdout.buffer)
        else:
            try:
                file = out.open("wb")
            except OSError as error:
                raise BadInput(f"{out} cannot be written: {error.strerror}") from error
            with file:
                exporting.export(opened, name, form, file)
        step = name if name in opened.snapshot.manifest.steps else "files"
        masked = masked_table_defeaters(opened.db, name)
        warn(opened.reply([], step=step, defeaters=masked, gaps=exporting.table_gaps(opened, [name])))


def write_rows(reply: Row) -> None:
    table(reply["results"])


def write_map(reply: Row) -> None:
    """Columns that are empty throughout are left out, and so is a confidence that is certain throughout."""
    rows = [{name: _brief(name, value) for name, value in row.items()} for row in reply["results"]]
    blank = ("", None, confidence_cell({"kind": "deterministic", "value": 1}))
    shown = [name for name in next(iter(rows), {}) if any(row[name] not in blank for row in rows)]
    table([{name: row[name] for name in shown} for row in rows])


def _brief(name: str, value: object) -> object:
    if name == "confidence" and isinstance(value, dict):
        return confidence_cell(value)
    if not isinstance(value, list):
        return value
    if name == "evidence":
        return place(value[0])
    label = "kind" if name == "defeaters" else "name"
    items = [item.get(label, item) if isinstance(item, dict) else item for item in value]
    return cell(items[:_ITEMS_IN_A_CELL]) + (
        f" +{len(items) - _ITEMS_IN_A_CELL}" if len(items) > _ITEMS_IN_A_CELL else ""
    )
