"""`librarian repos`."""

from typing import Annotated

import typer

from librarian.api import admin
from librarian.cli.command import Json, Limit, Repo
from librarian.cli.help import Subcommands
from librarian.cli.opening import opened
from librarian.cli.output import emit, write
from librarian.repositories.text import write_repositories
from librarian.store.ledger import NOTE
from librarian.text import counted

StrayLedger = Annotated[str, typer.Argument(metavar="LEDGER", help="Its id, from `librarian repos`.")]

command = typer.Typer(
    cls=Subcommands, help="List the repositories and stray ledgers, or forget one.", invoke_without_command=True
)


@command.callback()
def list_(context: typer.Context, limit: Limit = 1000, as_json: Json = False) -> None:
    if not context.invoked_subcommand:
        reply = admin.repos(limit)
        emit(reply, as_json, write_repositories, None if reply.extra["ledgers"] else "Nothing found.")


@command.command()
def remove(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    purge: Annotated[bool, typer.Option("--purge", help="Also delete its ledger, which cannot be rebuilt.")] = False,
) -> None:
    """Forget a repository, and delete its index. Its own files are never touched."""
    write(f"Removed {admin.remove_repository(name, purge)}{', with its ledger' if purge else '. Its ledger is kept'}.")


@command.command()
def attach(ledger: StrayLedger, repo: Repo = None) -> None:
    """Merge a ledger that has no checkout into this repository's."""
    with opened(repo, register=True) as repository:
        counts = repository.attach_ledger(ledger)
    entries = counted(sum(counts.values()), "entry", "entries")
    write(f"Attached to {repository.name}: {counted(counts.get(NOTE, 0), 'note')} in {entries}.")


@command.command()
def purge(ledger: StrayLedger) -> None:
    """Delete a ledger that has no checkout. It cannot be rebuilt."""
    admin.purge_ledger(ledger)
    write(f"Deleted the ledger {ledger}.")
