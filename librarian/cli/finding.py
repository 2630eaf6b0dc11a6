"""Commands that find code and show it."""

from typing import Annotated, Literal

import typer

from librarian.cli.across import All, emit_all, home_of_all, openable
from librarian.cli.domains import write_domains
from librarian.cli.graph import write_summary
from librarian.cli.options import Json, Limit, Repo, Target, Within, reading, text_or_stdin
from librarian.cli.output import emit, place, table, write
from librarian.model.entity import ID_SEPARATOR, Role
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
    from librarian.queries import search as searching

    text, filters = text_or_stdin(" ".join(query)), searching.Filters(role, language, path)
    if every:
        from librarian.queries.across.finding import search_all

        emit_all(search_all(home_of_all(repo), text, by, filters, limit, explain, rerank), as_json, _hits)
        return
    with reading(repo) as opened:
        emit(searching.search(opened, text, by, filters, limit, explain, rerank), as_json, _hits)


def show(
    target: Target,
    path: Within = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="Lines of source for each definition.")] = 200,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Show a definition or a file, and what is known of it."""
    from librarian.queries import show as showing

    with reading(repo) as opened:
        emit(showing.show(opened, target, path, limit), as_json, _definitions)


def _hits(reply: Row) -> None:
    def described(row: Row) -> Row:
        if "id" not in row:
            return {"role": row["role"]} | (
                {"chance": f"{row['confidence']['value']:.2f}"} if "confidence" in row else {}
            )
        return {"kind": row["kind"], "name": row["id"].removeprefix(row["path"]).removeprefix(ID_SEPARATOR)}

    def located(row: Row) -> Row:
        return ({"repo": row["repo"]} if "repo" in row else {}) | {"place": place(openable(row))}

    rows = reply["results"]
    table([{"score": f"{row['score']:.2f}", **located(row), **described(row)} for row in rows])
    if rows and "query_kind" in reply:
        write()
        write(f"Ranked as a {reply['query_kind']}. Each signal's share of the score:")
        for row in rows:
            write(place(openable(row)), bold=True)
            write("  " + ", ".join(f"{name} {share:.0%}" for name, share in row["signals"].items()))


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
