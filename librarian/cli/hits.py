"""Running a search and printing its results."""

from typing import Literal

from librarian.cli.across import emit_all, home_of_all, openable
from librarian.cli.inputs import reading, text_or_stdin
from librarian.cli.output import emit, place, table, write
from librarian.model.entity import ID_SEPARATOR, Role
from librarian.model.reply import Row


def search(
    query: list[str],
    by: Literal["entity", "file"] = "entity",
    role: Role | None = None,
    language: str | None = None,
    path: str | None = None,
    explain: bool = False,
    rerank: bool = False,
    limit: int = 10,
    every: bool = False,
    repo: str | None = None,
    as_json: bool = False,
) -> None:
    text = text_or_stdin(" ".join(query))
    if every:
        from librarian.features.across.search import search_all
        from librarian.features.search.matches import Filters

        reply = search_all(home_of_all(repo), text, by, Filters(role, language, path), limit, explain, rerank)
        emit_all(reply, as_json, _hits)
        return
    with reading(repo) as opened:
        from librarian.features.search import (
            answer,  # While the database opens.
            matches,
        )

        filters = matches.Filters(role, language, path)
        emit(answer.search(opened, text, by, filters, limit, explain, rerank), as_json, _hits)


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
    lines = [{"score": f"{row['score']:.2f}", **located(row), **described(row)} for row in rows]
    if any(row.get("deprecated") for row in rows):
        lines = [
            line | {"note": "deprecated" * row.get("deprecated", 0)} for line, row in zip(lines, rows, strict=True)
        ]
    table(lines)
    if rows and "query_kind" in reply:
        write()
        write(f"Ranked as a {reply['query_kind']}. Each signal's share of the score:")
        for row in rows:
            write(place(openable(row)), bold=True)
            write("  " + ", ".join(f"{name} {share:.0%}" for name, share in row["signals"].items()))
