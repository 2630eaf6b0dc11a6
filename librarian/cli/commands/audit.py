"""`librarian audit`."""

from typing import Any

from librarian.api.admin import Admin
from librarian.cli.command import Json, Repo, takes_arguments_of
from librarian.cli.opening import opened
from librarian.cli.output import emit
from librarian.features.llm.text import write_audit


@takes_arguments_of(Admin.audit)
def command(repo: Repo = None, as_json: Json = False, **arguments: Any) -> int:
    with opened(repo, no_refresh=True) as repository:  # It judges what is stored, as it is.
        emit(reply := repository.audit(**arguments), as_json, write_audit, footer=False)
    return 1 if reply.total else 0
