"""Clients that still ask for the old path or the old name of a route."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from librarian.features.review.findings import Finding
from librarian.features.review.seams.lines import Lines, has_word, successor
from librarian.features.review.seams.sites import loses_site
from librarian.frameworks.wiring.matching import segments
from librarian.model.entity import Role
from librarian.model.reply import Row
from librarian.store.database import Database

_KINDS = r"(?:\w+_)?(?:routes?|router|routing)|route_name|mount|mapping|nest_(?:controller|application)"
_ROUTING_FILE = re.compile(r"(?i)(?:^|[/_.])(?:urls|routes?|router|routing)(?:\.\w+$|/)")
_ROUTED_BY_PATH = re.compile(r"(?:^|/)(?:app|pages|routes|server)/.*\.(?:[jt]sx?|mjs|svelte|vue)$")
_PATH = re.compile(r"""["'`](?:[A-Z]+ )?(/[\w/{}:<>.*-]+)["'`]""")
_METHOD = re.compile(r"\bexport\b.*\b(?:GET|POST|PUT|PATCH|DELETE)\b")
_ROUTES = "SELECT method, url, handler, name, path, is_inline FROM routes ORDER BY ALL"
_CLIENTS = "SELECT * FROM route_clients ORDER BY path, line, url, method"


def may_be_lost(lines: Lines) -> bool:
    comparison = lines.comparison
    for path, change in lines.changes.items():
        if not change.old or change.path not in comparison.code_paths or comparison.role(change.old) == Role.TEST:
            continue
        removed, added = ("\n".join(found.values()) for found in (lines.removed(change), lines.added(change)))
        if _ROUTED_BY_PATH.search(path) and (path in lines.gone or _METHOD.search(removed)):
            return True
        # Wrapping routes in a scope removes no line.
        if _ROUTING_FILE.search(path) and not _ROUTED_BY_PATH.search(path):
            return True
        if set(_PATH.findall(removed)) - set(_PATH.findall(added)):
            return True
    return loses_site(comparison, _KINDS)


def stale(lines: Lines, base: Database) -> Iterator[Finding]:
    old, new = base.rows(_ROUTES), lines.head.rows(_ROUTES)
    addresses, names = set(map(_address, new)), {one["name"] for one in new}
    lost = {_key(one): one for one in old if _address(one) not in addresses or one["name"] not in {"", *names}}
    if not lost:
        return
    before = {(_address(one), one["name"]) for one in old}
    come = [one for one in new if (_address(one), one["name"]) not in before]
    heir_of = cache(lambda key: _heir(lines, lost[key], [*lost.values()], come))
    added = (text for change in lines.comparison.change.files for text in lines.added(change).values())
    written = {_start(path) for text in added for path in _PATH.findall(text)}
    answered: dict[tuple[str, int], list[Row]] = defaultdict(list)
    for one in lines.head.rows(_CLIENTS):
        answered[one["path"], one["line"]].append(one)
    for client in base.rows(_CLIENTS):
        route = lost.get(_key(client))
        if not route or not (line := lines.standing(client["path"], client["line"])):
            continue
        by_name, now = client["matched"] == "name" and route["name"], answered[line.path, line.number]
        if route["name"] in names if by_name else _address(route) in addresses:
            continue
        heir = heir_of(_key(client))
        if any(one["url"] == route["url"] or (heir and one["url"] == heir["url"]) for one in now):
            continue
        last = re.split(r"[:.]", route["name"])[-1] if by_name else [*filter(None, segments(route["url"])), ""][-2:][0]
        is_spelled = has_word(line.statement, last)
        if now and not (heir and is_spelled):
            continue
        doubt = f"{now[0]['url']} now takes the request" if now else _doubt(lines, client, route, heir, written)
        doubt = doubt or ("" if is_spelled else "the URL is put together elsewhere")
        if by_name:
            yield line.finding(f"Names the route {route['name']}, which is gone", heir["name"] if heir else None, doubt)
        else:
            yield line.finding(f"Requests {_title(route)}, which is gone", _title(heir) if heir else None, doubt)


def _doubt(lines: Lines, client: Row, route: Row, heir: Row | None, written: set[str]) -> str:
    if client["matched"] == "ending":
        return "only the end of the URL is known"
    is_kept = lines.head.value("SELECT count(*) FROM entities WHERE id = $id", id=route["handler"])
    if not heir and is_kept and not route["is_inline"]:
        return "its handler is still there, and may be served in a way that is not followed"
    is_named = client["matched"] != "name" and _start(route["url"]) in written
    return "the change names the old path, as a redirect would" if is_named else ""


def _start(path: str) -> str:
    return re.split(r"[{:<*]", path)[0].rstrip("/")


def _heir(lines: Lines, route: Row, lost: list[Row], come: list[Row]) -> Row | None:
    """The new route with its handler, its name or its address, or else with a path like its own."""
    path, separator, key = route["handler"].partition("::")
    handler = f"{lines.gone.get(path) or path}{separator}{key}"
    come = sorted(come, key=lambda one: one["method"] != route["method"])
    same = [one for one in come if _address(one) == _address(route) or (one["name"] and one["name"] == route["name"])]
    same = same or [one for one in come if one["handler"] == handler and not route["is_inline"]]
    urls = {one["url"]: one for one in reversed(same or [one for one in come if one["method"] == route["method"]])}
    url = successor(route["url"], [route["url"]] if same else (one["url"] for one in lost), urls)
    return urls[url] if url else next(iter(same), None)


def _key(route: Row) -> tuple[str, str, str]:
    return route["method"], route["url"], route["handler"]


def _address(route: Row) -> tuple[str | None, ...]:
    """The same whatever its parameters are called."""
    return route["method"], *segments(route["url"])


def _title(route: Row) -> str:
    return f"{route['method']} {route['url']}".removeprefix("ANY ")
