"""Resolves the paths and names that a query mentions to files and definitions."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from posixpath import basename, splitext

from librarian.model.entity import ID_SEPARATOR
from librarian.text import shared_start

_PACKAGE_FILES = frozenset({"__init__", "index", "mod", "lib", "main"})  # They go by the name of their folder.
_OVERLOAD = re.compile(r"#\d+")
_SEPARATORS = re.compile(r"[\W_]+")


def squashed(name: str) -> str:
    """`auto_https`, `AutoHTTPS` and "auto HTTPS" are all the same."""
    return _SEPARATORS.sub("", name).lower()


def module_of(path: str) -> str:
    stem = splitext(path)[0]
    folder, _, name = stem.rpartition("/")
    return folder if folder and name in _PACKAGE_FILES else stem


class Paths:
    """Finds files by the end of a path, since a trace has the folders of another machine in front."""

    def __init__(self, paths: Collection[str]) -> None:
        self._paths = paths

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return self._by(basename)

    @cached_property
    def _by_module(self) -> dict[str, list[str]]:
        return self._by(lambda path: basename(module_of(path)))

    def _by(self, key: Callable[[str], str]) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._paths:
            found[key(path)].append(path)
        return found

    def files(self, mention: str) -> list[str]:
        """A file name that is shared with another project's file, in another folder, is not a match."""
        parts = mention.split("/")
        shared = {path: _shared_end(parts, path.split("/")) for path in self._by_name.get(parts[-1], [])}
        most = max(shared.values(), default=0)
        return [
            path for path, count in shared.items() if count == most and (most > 1 or len(parts) == 1 or "/" not in path)
        ]

    def modules(self, name: Sequence[str]) -> list[str]:
        """The files of the longest module that a dotted name starts with."""
        for end in range(len(name), 1, -1):
            candidates = self._by_module.get(name[end - 1], [])
            if found := [path for path in candidates if _shared_end(name[:end], module_of(path).split("/")) > 1]:
                return found
        return []


def meant(name: Sequence[str], definitions: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """Of the definitions of a name's last part, as id and path, those that agree with most of the parts before it."""
    shared = [_shared_end(name, _qualified(entity, path)) for entity, path in definitions]
    most = max(shared, default=0)
    return [definition for definition, count in zip(definitions, shared, strict=True) if count == most]


def _qualified(entity: str, path: str) -> list[str]:
    return [*module_of(path).split("/"), *_OVERLOAD.sub("", entity[len(path) + len(ID_SEPARATOR) :]).split(".")]


def _shared_end(one: Sequence[str], other: Sequence[str]) -> int:
    return shared_start(one[::-1], other[::-1])
