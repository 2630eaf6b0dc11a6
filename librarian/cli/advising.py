"""The command that shows a method pack."""

from itertools import groupby
from typing import Annotated

import typer

from librarian.cli.inputs import reading
from librarian.cli.options import Json, Repo, Within
from librarian.cli.output import emit, table, write, write_wrapped
from librarian.cli.statements import write_statement
from librarian.model.reply import Row

_HEADINGS = {
    "prerequisites": "Before you start",
    "steps": "Steps",
    "evidence": "Where to look",
    "pitfalls": "Pitfalls",
    "done": "Done when",
}


def method(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="With none, the packs are listed.")] = None,
    target: Annotated[
        str | None, typer.Argument(metavar="[TARGET]", help="A definition, file, folder, component or package.")
    ] = None,
    path: Within = None,
    limit: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Facts of each kind.")] = 3,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Show how to do a kind of task, with this repository's commands, tests, owners and pitfalls."""
    from librarian.features.methods import filling

    with reading(repo) as opened:
        if name is None:
            emit(filling.list_packs(opened), as_json, lambda reply: table(reply["results"]))
        else:
            emit(filling.method(opened, name, target, path, limit), as_json, write_pack)


def write_pack(reply: Row) -> None:
    write(f"{reply['title']}: {reply['target'] or reply['repo']}", bold=True)
    write("Numbered lines are general advice. Those under them are from this repository.")
    for section, rows in groupby(reply["results"], key=lambda row: row["section"]):
        write()
        write(_HEADINGS[section], bold=True)
        number = 0
        for row in rows:
            if row["origin"] != "method":
                write_statement(row, "     ")
                continue
            number += 1
            write_wrapped(row["text"], f"  {number}. ")
            for command in row["commands"]:
                write(f"     $ {command}")
    write()
