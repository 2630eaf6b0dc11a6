"""Questions to every registered repository at once. They answer from the last snapshots, and build nothing."""

from pathlib import Path

from librarian.api import arguments as arg
from librarian.api.replies import Hit, Reply, typed_reply
from librarian.api.repository import home_at
from librarian.model.reply import Row


@arg.checked
def search_all(
    query: arg.Query,
    *,
    by: arg.By = "entity",
    role: arg.Role = None,
    language: arg.Language = None,
    path: arg.Within = None,
    explain: arg.Explain = False,
    rerank: arg.Rerank = False,
    limit: arg.Limit = 10,
    home: str | Path | None = None,
) -> Reply[Hit]:
    """One ranked list. Each hit has its `repo`, and the `root` that its `path` starts from."""
    from librarian.features.across.search import search_all
    from librarian.features.search.matches import Filters

    return typed_reply(search_all(home_at(home), query, by, Filters(role, language, path), limit, explain, rerank))


@arg.checked
def sql_all(query: arg.Select, *, limit: arg.Limit = 1000, home: str | Path | None = None) -> Reply[Row]:
    """One SELECT. Every table has the rows of all repositories, and a column `repo`."""
    from librarian.features.across.sql import sql_all

    return typed_reply(sql_all(home_at(home), query, limit))
