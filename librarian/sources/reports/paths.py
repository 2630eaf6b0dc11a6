"""Matches the paths in a report, which are often from another machine, to the files of a tree."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_PACKAGES = re.compile(r"(?:^|/)(?:site-packages|dist-packages|node_modules)/")
_STANDARD_LIBRARY = re.compile(r"/lib/python\d[\d.]*t?/|/Python\d*/Lib/|/pkg/mod/|/lib/ruby/|^/usr/include/|^node:")
_SCHEME_OR_DRIVE = re.compile(r"^(?:file://)?/?[A-Za-z]:(?=/)|^file:(?://)?")


@dataclass(frozen=True)
class _Candidate:
    path: str
    parts: int  # How many it shares with the report's path.
    mapping: tuple[str, str]  # What comes before those in the report, and in the tree.


class PathMatcher:
    def __init__(self, paths: Iterable[str], root: str, folder: str = "") -> None:
        """`root` is where the tree is on this machine. `folder` holds the report, if that is in the tree."""
        self._root, self._folder = f"{root.rstrip('/')}/", f"{folder}/"
        self._paths = set(paths)
        self._by_suffix: dict[str, list[str]] = defaultdict(list)
        self._extensions: dict[str, set[str]] = defaultdict(set)
        for path in sorted(self._paths):
            parts = path.split("/")
            for start in range(len(parts)):
                self._by_suffix["/".join(parts[start:])].append(path)
            stem, extension = posixpath.splitext(parts[-1])
            self._extensions[stem].add(extension)

    def match(self, written: Iterable[str], roots: Sequence[str] = ()) -> dict[str, str | None]:
        """By the longest suffix. Where that is ambiguous, or only a file name, the report's other paths decide."""
        candidates = {path: self._longest(path, roots) for path in set(written)}
        sure = Counter(found[0].mapping for found in candidates.values() if len(found) == 1 and _is_strong(found[0]))
        return {path: self._choose(found, sure) for path, found in candidates.items()}

    def module(self, dotted: str) -> tuple[str, str] | None:
        """The file that begins a name such as `tests.test_api.TestOrders`, and the rest of the name."""
        names = re.split(r"[.$]", dotted)
        for end in range(len(names), 0, -1):
            stem = "/".join(names[:end])
            found = [p for e in self._extensions.get(names[end - 1], ()) for p in self._by_suffix.get(stem + e, ())]
            if best := self._best([_Candidate(path, end, ("", path.rpartition(stem)[0])) for path in found], Counter()):
                return best, ".".join(names[end:])
        return None

    def _longest(self, written: str, roots: Sequence[str]) -> list[_Candidate]:
        path = _normal(written)
        rooted = [] if path.startswith("/") else [_normal(f"{root}/{path}") for root in roots]
        found = [candidate for each in rooted for candidate in self._sharing(each)] or self._sharing(path)
        most = max((candidate.parts for candidate in found), default=0)
        return list({candidate.path: candidate for candidate in found if candidate.parts == most}.values())

    def _sharing(self, path: str) -> list[_Candidate]:
        is_here = path.startswith(self._root)
        if is_here and (inside := path.removeprefix(self._root)) in self._paths:
            return [_Candidate(inside, path.count("/") + 1, (self._root, ""))]
        # An installed copy of this project has all of its path in common with the source. Other packages do not.
        installed = _PACKAGES.split(path)[1:]
        if not installed and (is_here or _STANDARD_LIBRARY.search(path)):
            return []
        parts = (installed[-1] if installed else path).split("/")
        for start in range(1 if installed else len(parts)):
            suffix = "/".join(parts[start:])
            if found := self._by_suffix.get(suffix):
                before = path.removesuffix(suffix)
                return [_Candidate(each, len(parts) - start, (before, each.removesuffix(suffix))) for each in found]
        return []

    def _choose(self, found: list[_Candidate], sure: Counter[tuple[str, str]]) -> str | None:
        return self._best([each for each in found if _is_strong(each) or sure[each.mapping] or not sure], sure)

    def _best(self, found: list[_Candidate], sure: Counter[tuple[str, str]]) -> str | None:
        def merit(candidate: _Candidate) -> tuple[int, int, bool]:
            start = candidate.mapping[1]
            return sure[candidate.mapping], len(start) if self._folder.startswith(start) else 0, not start

        best = max(map(merit, found), default=None)
        winners = [candidate.path for candidate in found if merit(candidate) == best]
        return winners[0] if len(winners) == 1 else None


def _is_strong(candidate: _Candidate) -> bool:
    """A file name alone is weak, unless the report gives no more."""
    return candidate.parts > 1 or not candidate.mapping[0]


def _normal(path: str) -> str:
    return posixpath.normpath(_SCHEME_OR_DRIVE.sub("", path.replace("\\", "/")))
