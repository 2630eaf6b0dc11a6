"""The repository's paths and manifests, for each language's module lookup rules."""

import posixpath
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, TypeVar

from librarian.languages.semantics import directories_above

T = TypeVar("T")


class RepositoryFiles:
    def __init__(self, paths: Iterable[str], read: Callable[[str], str]) -> None:
        self._paths = frozenset(paths)
        self._read = read
        self._computed: dict[tuple[object, ...], Any] = {}

    def exists(self, path: str) -> bool:
        return path in self._paths

    def is_directory(self, path: str) -> bool:
        return path in self._directories

    def named(self, name: str) -> tuple[str, ...]:
        return tuple(self._by_name.get(name, ()))

    def ending(self, suffix: str) -> tuple[str, ...]:
        return tuple(sorted(path for path in self._paths if path.endswith(suffix)))

    def text(self, path: str) -> str:
        return self._read(path) if path in self._paths else ""

    def once(self, read: Callable[..., T], *arguments: str) -> T:
        key = (read, *arguments)
        if key not in self._computed:
            self._computed[key] = read(self, *arguments)
        result: T = self._computed[key]
        return result

    @cached_property
    def _directories(self) -> frozenset[str]:
        folders = {posixpath.dirname(path) for path in self._paths}
        return frozenset(folders.union(*map(directories_above, folders)))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in sorted(self._paths):
            found.setdefault(posixpath.basename(path), []).append(path)
        return found
