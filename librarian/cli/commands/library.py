"""`librarian library`."""

import sys
from dataclasses import replace
from typing import Annotated, Any

import typer

from librarian.api.admin import Admin
from librarian.cli.command import Json, Limit, Repo, always_fresh, takes_arguments_of
from librarian.cli.help import Subcommands
from librarian.cli.opening import opened
from librarian.cli.output import emit
from librarian.features.library.text import write_answer, write_changed, write_entries, write_statements

command = typer.Typer(cls=Subcommands, help="Keep and ask the team's approved sources.")


@command.command()
@takes_arguments_of(Admin.library_propose, without=["type"])
def add(
    title: Annotated[str, typer.Option(help="Its full title.")],
    location: Annotated[
        str | None,
        typer.Argument(metavar="[PATH|URL]", help="Its text. With none, it can be recommended but not quoted."),
    ] = None,
    kind: Annotated[
        str | None,
        typer.Option("--type", help="book, article, reference or other. By default reference, or book with an ISBN."),
    ] = None,
    propose: Annotated[bool, typer.Option("--propose", help="Only propose it, for a person to approve.")] = False,
    repo: Repo = None,
    as_json: Json = False,
    **fields: Any,
) -> None:
    """Add a source to library.yaml. A URL is fetched now."""
    with opened(repo, register=True) as repository:
        emit(
            repository.library_add(propose, title=title, location=location, type=kind, **fields), as_json, write_changed
        )


@command.command("list", help=Admin.library.__doc__)
def list_(limit: Limit = 200, repo: Repo = None, as_json: Json = False) -> None:
    with opened(repo, register=True, fresh=True) as repository:
        emit(
            repository.library(limit=limit),
            as_json,
            write_entries,
            "The library is empty. See: librarian library add --help",
        )


command.command("approve")(always_fresh(Admin.library_approve, write_changed))
command.command("deprecate")(always_fresh(Admin.library_deprecate, write_changed, register=True))
command.command("fetch")(always_fresh(Admin.library_fetch, write_changed, register=True))


@command.command()
@takes_arguments_of(Admin.library_ask)
def ask(repo: Repo = None, as_json: Json = False, **arguments: Any) -> None:
    with opened(repo, register=True, fresh=True) as repository:
        reply = repository.library_ask(**arguments)
        is_attended = not as_json and sys.stdin.isatty() and sys.stderr.isatty()
        offers = is_attended and repository.has_llm and not (arguments["fallback"] or reply.extra["found"])
        emit(replace(reply, next=[]) if offers else reply, as_json, write_answer, empty=None)
        if offers and typer.confirm("Ask the language model, outside the library?", err=True):
            emit(repository.ask_outside_library(arguments["question"]), as_json, write_statements, empty=None)
