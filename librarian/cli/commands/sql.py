"""`librarian sql`."""

from typing import Any

from librarian import api
from librarian.api.admin import Admin
from librarian.cli.command import All, Json, NoRefresh, Repo, refuse_repo, takes_arguments_of
from librarian.cli.opening import opened
from librarian.cli.output import emit
from librarian.features.tables.text import write_rows


@takes_arguments_of(Admin.sql)
def command(
    every: All = False, no_refresh: NoRefresh = False, repo: Repo = None, as_json: Json = False, **arguments: Any
) -> None:
    if every:
        refuse_repo(repo)
        emit(api.sql_all(**arguments), as_json, write_rows)
        return
    with opened(repo, no_refresh) as repository:
        emit(repository.sql(**arguments), as_json, write_rows)
