"""Follows each file through its renames."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple


class Change(NamedTuple):
    position: int  # Of its commit, counted from the oldest.
    number: int  # Among the changes of its commit, from 1.
    status: str
    path: str
    old_path: str | None


def follow(changes: Iterable[Change], today: Iterable[str]) -> Iterator[tuple[str, Change]]:
    """Each of today's paths with each change to that file. `changes` come oldest first.

    An old name goes on leading to its file, since a branch that began before the rename still edits it by that name.
    It stops once a new file takes the name.
    """
    files: dict[str, list[Change]] = {}
    vacated: set[str] = set()
    for _, group in groupby(changes, key=lambda change: change.position):
        commit = list(group)
        moved = {change.path: files.setdefault(change.old_path, []) for change in commit if change.old_path}
        vacated.update(change.old_path for change in commit if change.old_path)
        vacated.difference_update(moved)
        files.update(moved)
        if reused := [change.path for change in commit if change.status == "A" and change.path in vacated]:
            edited = {id(files.get(change.path)) for change in commit if change.status == "M"}
            for path in reused:
                # Where part of a moved file returns to its old name, both halves have its past.
                files[path] = list(files[path]) if id(files[path]) in edited else []
                vacated.remove(path)
        for change in commit:
            history = files.setdefault(change.path, [])
            if change.status != "D" and not (history and history[-1].position == change.position):
                history.append(change)
    return ((path, change) for path in today for change in files.get(path, ()))
