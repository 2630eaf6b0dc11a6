"""`librarian search`."""

from typing import Any

from librarian import api
from librarian.api.admin import Admin
from librarian.cli.command import All, Json, NoRefresh, Repo, refuse_repo, takes_arguments_of
from librarian.cli.opening import opened
from librarian.cli.output import emit
from librarian.features.search.text import write_hits


@takes_arguments_of(Admin.search)
def command(
    every: All = False, no_refresh: NoRefresh = False, repo: Repo = None, as_json: Json = False, **arguments: Any
) -> None:
    if every:
        refuse_repo(repo)
        emit(api.search_all(**arguments), as_json, write_hits)
        return
    with opened(repo, no_refresh) as repository:
        emit(repository.search(**arguments), as_json, write_hits)
