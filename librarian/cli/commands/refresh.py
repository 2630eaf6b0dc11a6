"""`librarian refresh`."""

from librarian.api import admin
from librarian.cli.command import Json, Repo
from librarian.cli.output import emit
from librarian.progress import say
from librarian.repositories.text import write_refreshed


def command(repo: Repo = None, as_json: Json = False) -> None:
    """Catch up with edits and commits, or build a missing index."""
    emit(admin.refresh(repo, say), as_json, write_refreshed, footer=False)
