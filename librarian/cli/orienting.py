"""Commands that fit a repository, or the part of it that matters, into a few screens or a context window."""

import sys
from typing import Annotated, Literal

import typer

from librarian.cli.inputs import reading, text_or_stdin
from librarian.cli.options import Json, Repo, Within
from librarian.cli.output import emit, warn, write
from librarian.errors import BadInput
from librarian.model.reply import Reply, Row

_LEVELS = "0 system, 1 components, 2 entities, 3 source."


def overview(
    target: Annotated[
        str | None, typer.Argument(metavar="[TARGET]", help="A component, folder, file, path:line, name or id.")
    ] = None,
    level: Annotated[
        int | None, typer.Option(min=0, max=3, help=f"How far down: {_LEVELS} By default 0, or 2 with a target.")
    ] = None,
    form: Annotated[
        Literal["text", "mermaid"], typer.Option("--format", help="mermaid draws the components.")
    ] = "text",
    path: Within = None,
    limit: Annotated[int, typer.Option(min=1, max=10_000, metavar="N", help="List at most this many entities.")] = 50,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Sum up the repository, or a part of it with the path from the top."""
    from librarian.features.context import mermaid
    from librarian.features.context import overview as context_overview

    if form == "mermaid" and level not in (None, 1):
        raise BadInput("--format mermaid draws components, which are level 1. Leave out --level")
    with reading(repo) as opened:
        if form == "text":
            reply = context_overview.overview(opened, target, level, path, limit)
            emit(reply, as_json, write_path if target else write_passages)
        elif as_json:
            emit(mermaid.diagram(opened, target, path), as_json, lambda _: None)
        else:
            reply = mermaid.diagram(opened, target, path)
            print(reply.extra["diagram"], flush=True)
            warn(reply)


def context(
    query: Annotated[
        list[str], typer.Argument(metavar="QUERY", help="A question, a task, a name, or - for standard input.")
    ],
    budget: Annotated[
        int, typer.Option(min=1, max=10_000_000, metavar="TOKENS", help="A token is four characters.")
    ] = 8000,
    level: Annotated[int, typer.Option(min=0, max=3, help=f"How far down: {_LEVELS}")] = 3,
    strategy: Annotated[
        Literal["balanced", "breadth", "depth"],
        typer.Option(help="breadth: summaries from many places. depth: source from a few."),
    ] = "balanced",
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Give the most useful summaries and source that fit a budget."""
    from librarian.features.context import context as context_context

    text = text_or_stdin(" ".join(query))
    with reading(repo) as opened:
        reply = context_context.context(opened, text, budget, level, strategy)
    if as_json:
        emit(reply, as_json, lambda _: None)
    else:
        write_context(reply)


def write_context(reply: Reply) -> None:
    """Not through `emit`, whose closing lines the budget has not paid for."""
    from librarian.features.context.budget import printed_hints

    _write_rows(reply.results)
    sys.stdout.flush()
    warn(reply)
    for line in printed_hints(reply):
        write(line)


def write_passages(reply: Row) -> None:
    _write_rows(reply["results"])


def write_path(reply: Row) -> None:
    """On the way down to a target, a line is enough to say where one is."""
    from librarian.features.context.budget import COMPONENT, ENTITY

    rows = reply["results"]
    is_entity = any(row["level"] == ENTITY and row["relation"] for row in rows)
    own_level = min(ENTITY if is_entity else COMPONENT, rows[-1]["level"])
    _write_rows([row | {"text": row["text"].partition("\n")[0]} if row["level"] < own_level else row for row in rows])


def _write_rows(rows: list[Row]) -> None:
    from librarian.features.context.budget import ENTITY, printed

    for row, following in zip(rows, [*rows[1:], None], strict=False):
        ends_list = row["level"] == ENTITY and not (following and following["level"] == ENTITY)
        for number, line in enumerate([*printed(row), *[""] * ends_list]):
            write(line, bold=number == 0)
