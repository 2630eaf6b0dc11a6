"""The commands that list, remove and share notes."""

from pathlib import Path
from typing import Annotated

import typer

from librarian.cli.help import Subcommands
from librarian.cli.inputs import reader
from librarian.cli.options import Json, Limit, Repo, Within
from librarian.cli.output import emit, write, write_wrapped
from librarian.errors import BadInput
from librarian.model.reply import Row
from librarian.text import counted

_LISTED = 100

notes = typer.Typer(cls=Subcommands, help="List, remove and share notes.", invoke_without_command=True)


@notes.callback()
def list_by_default(context: typer.Context, limit: Limit = _LISTED, repo: Repo = None, as_json: Json = False) -> None:
    if not (command := context.invoked_subcommand):
        list_(limit=limit, repo=repo, as_json=as_json)
    elif repo or as_json or limit != _LISTED:  # Ignoring --repo would erase or import in another repository.
        raise BadInput(f"Give the options after the command: librarian notes {command} ... --repo NAME")


@notes.command("list")
def list_(
    target: Annotated[str | None, typer.Argument(metavar="[TARGET]", help="A folder, a file or a definition.")] = None,
    path: Within = None,
    limit: Limit = _LISTED,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """List the notes, newest first."""
    from librarian.features.notes.listing import list_notes

    with reader(repo) as opened, opened.reading(fresh=True) as current:
        emit(list_notes(current, target, path, limit), as_json, write_notes, "No notes.", "notes")


@notes.command()
def remove(
    note_id: Annotated[str, typer.Argument(metavar="ID", help="From `librarian notes list`.")],
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Erase a note for good. Its corrections go too, and its copies in stored answers and in the index."""
    from librarian.features.notes import commands

    with reader(repo) as opened:
        emit(commands.remove_note(opened, note_id), as_json, write_removed)


@notes.command()
def export(
    out: Annotated[Path, typer.Option(metavar="FILE", help="Notes that it already holds are kept.")],
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Write the notes as JSON lines, for a team to commit."""
    from librarian.features.notes import commands

    with reader(repo) as opened:
        emit(commands.export_notes(opened, out), as_json, _exported)


@notes.command("import")
def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Written by `librarian notes export`.")],
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Take in a file's notes, corrections and removals."""
    from librarian.features.notes import commands

    with reader(repo, register=True) as opened:
        emit(commands.import_notes(opened, file), as_json, _imported)


def write_notes(reply: Row) -> None:
    for row in reply["results"]:
        write(f"{row['id']}  {row['noted_at'][:10]}  {row['status']}  {row['subject']}", bold=True)
        write_wrapped(" ".join(row["statement"].split()), "  ")
        for defeater in row["defeaters"]:
            if defeater["kind"] != "user_override":
                write_wrapped(f"doubt: {defeater['description']}", "  ")


def write_removed(reply: Row) -> None:
    for row in reply["results"]:
        write(f"Erased the note {row['id']}" + (f" on {row['subject']}." if row["subject"] else "."))


def _exported(reply: Row) -> None:
    for row in reply["results"]:
        write(f"{row['file']} has {counted(row['notes'], 'note')} and {counted(row['removals'], 'removal')}.")


def _imported(reply: Row) -> None:
    for row in reply["results"]:
        added = f"{counted(row['added'], 'note')} and {counted(row['corrected'], 'correction')}"
        write(f"Added {added}, and erased {counted(row['removed'], 'note')}. Already here: {row['already_here']:,}.")
        if row["removed_before"]:
            write(f"Left out, as removed here: {counted(row['removed_before'], 'note')}.")
