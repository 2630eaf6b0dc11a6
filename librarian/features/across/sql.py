"""`sql --all`: each table is the union of the repositories' own, with `repo` as its first column."""

import tempfile
from collections import defaultdict

from librarian.features.across.repository_set import MOST_CHECKED, RepositorySet, usable_snapshot
from librarian.features.tables.export import table_gaps
from librarian.features.tables.user_sql import CONFIDENCE, ask_child
from librarian.model.gap import Gap
from librarian.model.reply import Reply, Row
from librarian.repositories.reading import Reading
from librarian.store.home import Home


def sql_all(home: Home, query: str, limit: int) -> Reply:
    repo_set = RepositorySet(home)
    # Made here, since a child that is stopped cannot remove it.
    with tempfile.TemporaryDirectory(prefix="librarian-sql-") as scratch:
        request = {"home": str(home.path), "names": [each.name for each in repo_set.members], "scratch": scratch}
        answer = ask_child(home, "librarian.features.across.sql_child", query, limit, request)
    for name, gap in answer["left_out"].items():
        repo_set.leave_out(name, Gap(**gap | {"subjects": ()}))
    _check(repo_set, answer["rows"], answer["tables"])
    return repo_set.reply(answer["rows"], answer["total"], CONFIDENCE, extra={"columns": answer["columns"]})


def _check(repo_set: RepositorySet, rows: list[Row], tables: list[str]) -> None:
    """Any repository may bear on the answer. Those that its rows name are checked first."""
    cited = defaultdict(list)
    for row in rows:
        if isinstance(row.get("repo"), str):
            cited[row["repo"]].append(row)
    places = {name: place for place, name in enumerate(cited)}
    members = sorted(repo_set.members, key=lambda each: places.get(each.name, len(places)))
    for repository in members[:MOST_CHECKED]:
        with repo_set.excusing(repository), usable_snapshot(repository) as snapshot:
            reading = Reading(repository, snapshot)
            repo_set.check(reading, cited[repository.name], "files", CONFIDENCE)
            repo_set.add_gaps(repository.name, table_gaps(reading, tables))
    repo_set.leave_unchecked(each.name for each in members[MOST_CHECKED:])
