"""The commands for the library of approved sources."""

import sys
from dataclasses import replace
from itertools import groupby
from typing import Annotated

import typer

from librarian.cli.asking import HEADINGS, Most
from librarian.cli.help import Subcommands
from librarian.cli.inputs import reader, text_or_stdin
from librarian.cli.options import Json, Limit, Repo
from librarian.cli.output import emit, table, write, write_wrapped
from librarian.cli.statements import write_statement
from librarian.model.reply import Row
from librarian.text import counted

library = typer.Typer(cls=Subcommands, help="Keep and ask the team's approved sources.")

Id = Annotated[str, typer.Argument(metavar="ID", help="Such as LIB-0001.")]


@library.command()
def add(
    title: Annotated[str, typer.Option(help="Its full title.")],
    location: Annotated[
        str | None,
        typer.Argument(metavar="[PATH|URL]", help="Its text. With none, it can be recommended but not quoted."),
    ] = None,
    author: Annotated[str | None, typer.Option(help="Its author or editor.")] = None,
    isbn: Annotated[str | None, typer.Option(help="Of 10 or 13 digits.")] = None,
    kind: Annotated[
        str | None,
        typer.Option("--type", help="book, article, reference or other. By default reference, or book with an ISBN."),
    ] = None,
    scope: Annotated[list[str] | None, typer.Option(metavar="TOPIC", help="What it covers. Repeatable.")] = None,
    priority: Annotated[int | None, typer.Option(help="A lower number is asked first.")] = None,
    read_id: Annotated[str | None, typer.Option(help="Its id in a reading list, such as READ-0001.")] = None,
    evidence_tier: Annotated[str | None, typer.Option(help="Kept as given.")] = None,
    notes: Annotated[str | None, typer.Option(help="Any remarks.")] = None,
    propose: Annotated[bool, typer.Option("--propose", help="Only propose it, for a person to approve.")] = False,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Add a source to library.yaml. A URL is fetched now."""
    from librarian.features.library import commands
    from librarian.features.library.entries import Draft

    draft = Draft(title, location, author, isbn, kind, tuple(scope or ()), read_id, priority, evidence_tier, notes)
    with reader(repo, register=True) as kept:
        emit((commands.propose if propose else commands.add)(kept, draft), as_json, write_changed)


@library.command("list")
def list_(limit: Limit = 200, repo: Repo = None, as_json: Json = False) -> None:
    """List the entries, and the proposals that are waiting."""
    from librarian.features.library.listing import list_library

    with reader(repo, register=True) as kept, kept.reading(fresh=True) as opened:
        emit(
            list_library(opened, limit),
            as_json,
            _entries,
            empty="The library is empty. See: librarian library add --help",
        )


@library.command()
def approve(
    proposal: Annotated[str, typer.Argument(metavar="PROPOSAL", help="Its id in `library list`.")],
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Add a proposed source, and read or fetch its text."""
    from librarian.features.library import commands

    with reader(repo) as kept:
        emit(commands.approve(kept, proposal), as_json, write_changed)


@library.command()
def deprecate(entry: Id, repo: Repo = None, as_json: Json = False) -> None:
    """Stop asking a source, whose entry stays. Given a proposal's id, decline it."""
    from librarian.features.library import commands

    with reader(repo, register=True) as kept:
        emit(commands.deprecate(kept, entry), as_json, write_changed)


@library.command()
def fetch(entry: Id, repo: Repo = None, as_json: Json = False) -> None:
    """Fetch an entry's URL, or allow its path outside the repository, on this machine."""
    from librarian.features.library import commands

    with reader(repo, register=True) as kept:
        emit(commands.fetch(kept, entry), as_json, write_changed)


@library.command()
def ask(
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", help="Or - for standard input.")],
    fallback: Annotated[
        bool, typer.Option("--fallback", help="If the library has no answer, ask the model's general knowledge.")
    ] = False,
    limit: Most = 3,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Answer from the approved sources alone, with citations."""
    from librarian.features.library.ask import ask_library, ask_outside

    text = text_or_stdin(" ".join(question))
    with reader(repo, register=True) as kept, kept.reading(fresh=True) as opened:
        reply = ask_library(opened, text, limit, fallback)
        is_attended = not as_json and sys.stdin.isatty() and sys.stderr.isatty()
        if fallback or reply.extra["found"] or not (is_attended and opened.repository.home.settings.llm.enabled):
            emit(reply, as_json, _answer, empty=None)
            return
        emit(replace(reply, next=()), as_json, _answer, empty=None)
        if typer.confirm("Ask the language model, outside the library?", err=True):
            emit(ask_outside(opened, text), as_json, _statements, empty=None)


def write_changed(reply: Row) -> None:
    for row in reply["results"]:
        held = f", with {counted(row['passages'], 'passage')}" if row["passages"] else ""
        origin = f" from {row['location']}" if row["location"] else ""
        write_wrapped(
            f"{row['id']} is {row['status']}: {row['title']}{held}{',' * (not held and bool(origin))}{origin}", ""
        )


def _entries(reply: Row) -> None:
    table(
        [
            {
                "id": row["id"],
                "status": row["status"] if row.get("is_usable", True) else "invalid",
                "passages": row["passages"],
                "title": row["title"],
                "scope": row["scope"],
                "location": row["location"] or row["source"],
            }
            for row in reply["results"]
        ]
    )


def _answer(reply: Row) -> None:
    if reply["message"]:
        write_wrapped(reply["message"], "")
    _statements(reply)


def _statements(reply: Row) -> None:
    for section, rows in groupby(reply["results"], key=lambda row: row["section"]):
        write(HEADINGS[section], bold=True)
        for row in rows:
            write_statement(row, "  ")
