"""Commands that find code and show it."""

from typing import Annotated, Literal

import typer

from librarian.cli import hits
from librarian.cli.call_lists import write_summary
from librarian.cli.domains import write_domains
from librarian.cli.inputs import reading
from librarian.cli.options import All, Json, Limit, Repo, Target, Within
from librarian.cli.output import emit, place, table, write
from librarian.model.entity import Role
from librarian.model.reply import Row
from librarian.text import counted


def search(
    query: Annotated[list[str], typer.Argument(metavar="QUERY", help="A name, words, or - for standard input.")],
    by: Annotated[Literal["entity", "file"], typer.Option(help="What to rank.")] = "entity",
    role: Annotated[Role | None, typer.Option(help="Only files with this role.")] = None,
    language: Annotated[str | None, typer.Option(help="Only files in this language.")] = None,
    path: Within = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show each signal's share of the score.")] = False,
    rerank: Annotated[bool, typer.Option("--rerank", help="Reorder the first results with a cross-encoder.")] = False,
    limit: Limit = 10,
    every: All = False,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Find code, from a name or a whole bug report."""
    hits.search(query, by, role, language, path, explain, rerank, limit, every, repo, as_json)


def show(
    target: Target,
    path: Within = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="Lines of source for each definition.")] = 200,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Show a definition or a file, and what is known of it."""
    from librarian.features.show import show as showing

    with reading(repo) as opened:
        emit(showing.show(opened, target, path, limit), as_json, _definitions)


def _definitions(reply: Row) -> None:
    for row in reply["results"]:
        write(row["id"], bold=True)
        complexity = [f"complexity {row['complexity']}"] if row["complexity"] else []
        size = counted(row["end_line"] - row["start_line"] + 1, "line")
        write(
            ", ".join(
                [place(row), f"{row['visibility']} {row['kind']}", row["language"], row["role"], size, *complexity]
            )
        )
        lines = row["source"].split("\n")
        for number, line in enumerate(lines, row["start_line"]):
            write(f"{number:>{len(str(row['end_line'])) + 1}}  {line}")
        if row["source_truncated"]:
            write(f"{len(lines):,} of {size}. Raise --limit for more.")
            table([{"line": each["line"], "kind": each["kind"], "member": each["name"]} for each in row["members"]])
        if row["callers"] or row["callees"] or row["complexity"]:
            write_summary(row)
        write_domains(row)
        write()
