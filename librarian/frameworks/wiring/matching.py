"""Finds the routes that a request can be for, by its method and by its URL or the route's name."""

import re
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from librarian.frameworks.wiring.lookup import HOLE, nearness
from librarian.frameworks.wiring.methods import ANY
from librarian.frameworks.wiring.routes import Route

Segments = list[str | None]  # None stands for a segment that varies.

_HOST = re.compile(r"(?:https?:|wss?:|\{\}:?)?//([^/]*)")
# A name with no dot is a service on the same network.
_OWN_HOST = re.compile(
    r"(?:[\w{}-]+|(?:127\.0\.0\.1|0\.0\.0\.0)(?:\{\})?|.*\.(?:localhost|local|internal|test))(?::.*)?"
)
_OPTIONAL = re.compile(r"\(([/.][^()]*)\)|(/\{\w+)\?(?=\})\}")
_MAX_OPTIONAL = 4  # Parts of one path. Each doubles its spellings.


class _Rank(NamedTuple):
    is_exact: bool  # No catch-all was needed.
    literals: int
    is_whole: bool
    positions: tuple[bool, ...]  # A router prefers `/a/{b}` to `/{a}/b`.
    nearness: int


class Matcher:
    def __init__(self, routes: list[Route]) -> None:
        self._by_word: dict[str | None, list[tuple[Route, Segments]]] = defaultdict(list)
        self._by_name: dict[str, list[Route]] = defaultdict(list)
        self.match = cache(self._match)
        for route in routes:
            self._by_name[route.name].append(route)
            url = re.sub(r"^/\$\{[^{}]*\}(?=/)", "", route.url)  # A prefix that is set at run time.
            for wanted in map(segments, _spellings(url)):
                self._by_word[next(filter(None, reversed(wanted)), None)].append((route, wanted))

    def _match(self, method: str, url: str, name: str, path: str) -> list[tuple[Route, str]]:
        """Each with how it matched: by `name`, by its whole `path`, or by its `ending`, as when a base is not known."""
        if name:
            return [(route, "name") for route in self._by_name.get(name, ()) if _takes(route, method)]
        url = HOLE.sub("{}", url)
        if host := _HOST.match(url):
            if not _OWN_HOST.fullmatch(host[1]):
                return []
            url = url[host.end() :] or "/"
        # A hole at the start is a base URL, and one at the end of a word is a query.
        url = re.sub(r"^(?:\{\})+|(?<=\w)(?:\{\})+$", "", re.split(r"[?#]", url)[0])
        if not url:
            return []
        asked = segments(url)
        rank, found = self._best(method, asked, path)
        if not found and asked[:1] == ["api"] and any(asked[1:]):  # A proxy in front of the server takes this off.
            rank, found = self._best(method, asked[1:], path)
            return [(route, "ending") for route in found if rank and rank.is_whole]
        return [(route, "path" if rank and rank.is_whole else "ending") for route in found]

    def _best(self, method: str, asked: Segments, path: str) -> tuple[_Rank | None, list[Route]]:
        candidates = (each for word in dict.fromkeys([*asked, None]) for each in self._by_word.get(word, ()))
        ranked = [(_rank(route, wanted, asked, path), route) for route, wanted in candidates if _takes(route, method)]
        best = max((rank for rank, _ in ranked if rank), default=None)
        found = [route for rank, route in ranked if rank and rank == best]
        is_ambiguous = best and not best.is_whole and len({route.url for route in found}) > 1
        if method == ANY and len({route.method for route in found}) > 1:
            is_ambiguous = is_ambiguous or len({route.handler for route in found}) > 1 or found[0].is_inline
        return best, [] if is_ambiguous else found


def segments(url: str) -> Segments:
    return [None if "{" in one or one == "*" else one for one in HOLE.sub("{}", url).split("/") if one]


def _spellings(url: str) -> list[str]:
    """With and without each optional part: Rails's `(/{page})`, and Laravel's `/{page?}`."""
    found = [url]
    for _ in range(_MAX_OPTIONAL):
        found = [_OPTIONAL.sub(kept, one, count=1) for one in dict.fromkeys(found) for kept in (r"\1\2", "")]
    return list(dict.fromkeys(found))


def _takes(route: Route, method: str) -> bool:
    return method == route.method or ANY in (method, route.method)


def _rank(route: Route, wanted: Segments, asked: Segments, path: str) -> _Rank | None:
    is_exact = len(asked) <= len(wanted)
    if not is_exact and not (route.url.endswith("*") or "[..." in route.path):
        return None
    ending = wanted[len(wanted) - len(asked) :] if is_exact else wanted
    if not all(one is None or one == two for one, two in zip(ending, asked, strict=False)):
        return None
    literals, near, is_whole = sum(map(bool, ending)), nearness(path, route.path), len(asked) >= len(wanted)
    # `/` and `/{id}` are in every application, and `/{id}` is the ending of many routes.
    if (literals and (is_whole or ending[0])) or (is_whole and is_exact and near and not route.url.endswith("*")):
        return _Rank(is_exact, literals, is_whole, tuple(map(bool, ending)) if is_whole else (), near)
    return None
