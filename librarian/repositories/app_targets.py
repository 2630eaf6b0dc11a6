"""Resolves a target to routes, tables, columns and settings."""

import re
from urllib.parse import urlsplit

from librarian.model.reply import Row
from librarian.repositories.reading import Reading
from librarian.shipped import sql

_REQUEST = re.compile(r"(?:([A-Za-z]+) +)?((?:https?://[\w.:-]+)?/\S*)")
_PARAMETER = re.compile(r"[:*<\[{$]")
_PRIVATE = ("alias", "twin")


def app_entities(reading: Reading, target: str, beside: list[Row]) -> list[Row]:
    """Shaped like rows of `entities`. One that a definition in `beside` declares is left out, as that stands for it."""
    rows = reading.db.rows(sql("queries/repositories/app_entities_named"), name=target)
    if not rows and not beside and (request := _REQUEST.fullmatch(target.strip())):
        rows = _routes(reading, (request[1] or "ANY").upper(), request[2])
    declared = {row["id"] for row in beside}
    return [{key: row[key] for key in row if key not in _PRIVATE} for row in rows if row["twin"] not in declared]


def _routes(reading: Reading, method: str, url: str) -> list[Row]:
    """Those that fit best. Parameters may be spelled in any framework's way, or be filled in."""
    asked = _segments(urlsplit(re.sub("^/+", "/", url)).path)
    ranked = []
    for row in reading.db.rows("SELECT * FROM app_entities WHERE kind = 'route' ORDER BY id"):
        own_method, _, path = row["name"].partition(" ")
        own = _segments(path)
        if len(own) == len(asked) and (method == own_method or "ANY" in (method, own_method)):
            same = [one == other for one, other in zip(own, asked, strict=True) if one or not other]
            if all(same) and (same or not own):
                ranked.append((len(same), row))
    best = max((rank for rank, _ in ranked), default=0)
    return [row for rank, row in ranked if rank == best]


def _segments(path: str) -> list[str | None]:
    return [None if _PARAMETER.search(one) else one for one in path.split("/") if one]
