"""Reads git objects, tolerating those that are missing or damaged."""

import io
import os
import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from librarian.sources import git

_CONTENTS_AT_ONCE, _HEADERS_AT_ONCE = 200, 20_000  # Bounds how much is in memory.
_ASKED_BY_ID = 200  # In a filtered clone. Git before 2.38 reads each such object whole, so for more it lists them all.
_HEADER = re.compile(rb"([0-9a-f]+) (blob|tree|commit|tag) (\d+)\n")


class Object(NamedTuple):
    id: str
    kind: str
    size: int
    content: bytes


def cat_file(root: Path, names: Sequence[str], content: bool = True) -> Iterator[Object | None]:
    """For each name, such as an id or `commit:path`, its object. None if there is none, or git cannot read it."""
    done, most = 0, _CONTENTS_AT_ONCE if content else _HEADERS_AT_ONCE
    while asked := names[done : done + most]:
        lines = b"".join(_on_one_line(root, name) + b"\n" for name in asked)
        try:
            output = git.run(root, "cat-file", "--batch" if content else "--batch-check", stdin=lines)
        except git.GitError as error:
            if not (done or error.output):
                git.run(root, "cat-file", "--batch")  # Raises if no object is at fault.
            output = error.output
        answers = list(_parse(io.BytesIO(output), content))
        if len(answers) < len(asked):  # Git stopped at the next one.
            answers.append(None)
        done += len(answers)
        yield from answers


def _on_one_line(root: Path, name: str) -> bytes:
    """`cat-file -z` would take any name, but needs git 2.38."""
    if "\n" not in name and "\r" not in name:
        return os.fsencode(name)
    try:
        return git.run(root, "rev-parse", "--verify", "--end-of-options", name).strip()
    except git.GitError:
        return b""


def _parse(output: io.BytesIO, has_content: bool) -> Iterator[Object | None]:
    for line in output:
        if not (header := _HEADER.fullmatch(line)):
            yield None
            continue
        size = int(header[3])
        content = output.read(size) if has_content else b""
        if has_content and not output.read(1):
            return
        yield Object(header[1].decode(), header[2].decode(), size, content)


class Inventory:
    """Tells which objects a repository lacks. In a filtered clone, `cat-file` would try to fetch each of those."""

    def __init__(self, root: Path, is_filtered: bool) -> None:
        self._root, self._is_filtered = root, is_filtered

    def absent(self, ids: Collection[str]) -> set[str]:
        asked = sorted(ids)
        if not (self._is_filtered and asked):
            found = cat_file(self._root, asked, content=False)
            return {name for name, there in zip(asked, found, strict=True) if not there}
        if len(asked) <= _ASKED_BY_ID:
            options = ("--objects", "--no-walk", "--missing=print", "--ignore-missing", "--stdin")
            with suppress(git.GitError):
                listing = git.run(self._root, "rev-list", *options, stdin="\n".join(asked).encode())
                return set(asked).difference(listing.decode(errors="replace").split())
        return {name for name in asked if not self._is_listed(name.encode())}

    @cached_property
    def _listing(self) -> bytes:
        return _every_id(self._root)

    def _is_listed(self, name: bytes) -> bool:
        """Bisects the lines, as a set of them would take three times the memory."""
        listing, width = self._listing, len(name)
        line = bisect_left(range(0, len(listing), width + 1), name, key=lambda at: listing[at : at + width])
        return listing.startswith(name, line * (width + 1))


def readable_ancestors(root: Path, tip: str, boundary: Collection[str] = ()) -> list[str]:
    """`tip` and the commits that lead to it. Git's own walk fails at a commit that is lost; this goes round it."""
    stored = cat_file(root, _every_id(root).decode().split(), content=False)
    commits = cat_file(root, [found.id for found in stored if found and found.kind == "commit"])
    headers = {found.id: found.content.partition(b"\n\n")[0].decode("latin-1") for found in commits if found}
    reached, waiting = [], [tip]
    for commit in waiting:
        if header := headers.pop(commit, None):
            reached.append(commit)
            waiting += [] if commit in boundary else re.findall(r"\nparent (\w+)", header)
    return reached


def _every_id(root: Path) -> bytes:
    """Sorted, one on each line."""
    return git.run(root, "cat-file", "--batch-all-objects", "--batch-check=%(objectname)")
