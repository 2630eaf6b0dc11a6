"""Issues and pull requests, as `gh issue list --json` and `gh pr list --json` write them. Most fields are optional."""

import re
from datetime import UTC, datetime
from typing import Any

from librarian.sources.reports.records import Malformed, Parsed, WorkItem

Json = dict[str, Any]

_ONLY_IN_PULL_REQUESTS = frozenset(
    {"headRefName", "baseRefName", "mergeCommit", "mergedAt", "isDraft", "files", "closingIssuesReferences"}
)


def work_items(items: list[Json]) -> Parsed:
    if any("number" not in item or "title" not in item for item in items):
        raise Malformed("each item needs a number and a title. Name both in --json")
    has_merged = any(item.get("state") == "MERGED" for item in items)
    return Parsed("work_items", list({item["number"]: _item(item, has_merged) for item in items}.values()))


def _item(item: Json, has_merged: bool) -> WorkItem:
    repository, page = _split(item.get("url"))
    is_pull_request = page == "pull" if page else has_merged or not _ONLY_IN_PULL_REQUESTS.isdisjoint(item)
    # A pull request can close an issue of another repository, whose number means something else here.
    closes = [
        issue["number"]
        for issue in item.get("closingIssuesReferences") or []
        if not repository or _split(issue.get("url"))[0] in (repository, "")
    ]

    def each(key: str, field: str) -> list[Any]:
        return [member[field] for member in item.get(key) or []]

    def one(key: str, field: str) -> Any:
        return (item.get(key) or {}).get(field) or None

    return WorkItem(
        "pull_request" if is_pull_request else "issue",
        item["number"],
        item["title"],
        item.get("state", "").lower() or None,
        (item.get("body") or "").replace("\r\n", "\n"),
        one("author", "login"),
        each("assignees", "login"),
        each("labels", "name"),
        one("milestone", "title"),
        item.get("url"),
        _moment(item.get("createdAt")),
        _moment(item.get("closedAt") or item.get("mergedAt")),
        item.get("headRefName"),
        one("mergeCommit", "oid"),
        each("files", "path"),
        closes,
    )


def _split(url: str | None) -> tuple[str, str]:
    """The address of the repository, and the kind of page."""
    found = re.fullmatch(r"(.*)/(pull|issues)/\d+", url or "")
    return (found[1], found[2]) if found else ("", "")


def _moment(text: str | None) -> str | None:
    if not text or text.startswith("0001-"):  # Go's zero time stands for none.
        return None
    moment = datetime.fromisoformat(text)
    return (moment.astimezone(UTC) if moment.tzinfo else moment).replace(tzinfo=None).isoformat()
