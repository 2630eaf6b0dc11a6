"""`librarian status`."""

from dataclasses import replace
from typing import Any

from librarian.api.admin import Admin
from librarian.cli.command import Json, Repo, takes_arguments_of
from librarian.cli.opening import opened
from librarian.cli.output import emit
from librarian.repositories.text import write_status


@takes_arguments_of(Admin.status)
def command(repo: Repo = None, as_json: Json = False, **arguments: Any) -> None:
    with opened(repo) as repository:
        reply = repository.status(**arguments)
    if not as_json:  # The text itself lists what changed, and how stale that leaves each step.
        reply = replace(
            reply, defeaters=[each for each in reply.defeaters if each["subject"] in ("repository", "HEAD")]
        )
    emit(reply, as_json, write_status)
