"""Follows each file through its renames."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

_NEVER = 2**31 - 1


class Change(NamedTuple):
    position: int  # Of its commit, counted from the oldest.
    status: str
    path: str
    old_path: str | None


@dataclass
class Name:
    """A path by which a file's changes go, from one position up to another."""

    path: str
    start: int = 0
    end: int = _NEVER


def follow(changes: Iterable[Change], today: Iterable[str]) -> Iterator[tuple[str, Name]]:
    """Each of today's paths with each name of that file. `changes` come oldest first.

    Only the commits that rename or add a file matter, and in those only the paths that some commit renames.
    An old name goes on leading to its file, since a branch that began before the rename still edits it by that name.
    It stops once a new file takes the name.
    """
    files: dict[str, list[Name]] = {}
    current: dict[str, Name] = {}
    vacated: set[str] = set()

    def file_at(path: str) -> list[Name]:
        if path not in files:
            give(path, [], 0)
        return files[path]

    def give(path: str, file: list[Name], position: int) -> None:
        if path in current:
            current[path].end = position
        files[path], current[path] = file, Name(path, position)
        file.append(current[path])

    for position, group in groupby(changes, key=lambda change: change.position):
        commit = list(group)
        moved = {change.path: file_at(change.old_path) for change in commit if change.old_path}
        vacated.update(change.old_path for change in commit if change.old_path)
        vacated.difference_update(moved)
        for path, file in moved.items():
            give(path, file, position)
        if reused := [change.path for change in commit if change.status == "A" and change.path in vacated]:
            edited = {id(files.get(change.path)) for change in commit if change.status == "M"}
            for path in reused:
                # Where part of a moved file returns to its old name, both halves have its past.
                past = files[path] if id(files[path]) in edited else []
                give(path, [replace(name, end=min(name.end, position)) for name in past], position)
                vacated.remove(path)
    return ((path, name) for path in today for name in file_at(path))
