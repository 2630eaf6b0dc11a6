"""Questions to every registered repository at once. They answer from the last snapshots, and build nothing."""

from pathlib import Path

from librarian.api.replies import Hit, Reply
from librarian.api.repository import By, Count, Roles, Row, _checked, _home, _typed
from librarian.features.across import search, sql
from librarian.features.search.matches import Filters
from librarian.model.entity import Role


@_checked
def search_all(
    query: str,
    *,
    by: By = "entity",
    role: Roles | None = None,
    language: str | None = None,
    path: str | None = None,
    explain: bool = False,
    rerank: bool = False,
    limit: Count = 10,
    home: str | Path | None = None,
) -> Reply[Hit]:
    """One ranked list. Each hit has its `repo`, and the `root` that its `path` starts from."""
    filters = Filters(Role(role) if role else None, language, path)
    return _typed(search.search_all(_home(home), query, by, filters, limit, explain, rerank))


@_checked
def sql_all(query: str, *, limit: Count = 1000, home: str | Path | None = None) -> Reply[Row]:
    """One SELECT. Every table has the rows of all repositories, and a column `repo`."""
    return _typed(sql.sql_all(_home(home), query, limit))
