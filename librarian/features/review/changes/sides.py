"""Presents a version that is not on disk to a build, as an overlay of git objects on the working tree."""

import os
from functools import cached_property
from pathlib import Path

from librarian.digest import digest, digest_bytes
from librarian.engine.observation import Observation
from librarian.engine.sides import Side
from librarian.features.review.changes.versions import Listing, Versions
from librarian.settings import PROJECT_FILE
from librarian.sources.patches import spelled_for_git
from librarian.sources.tree import IGNORE_FILE, Entry, Tree


class Overlay(Tree):
    """The working tree, with each file that differs in another version read from git's objects."""

    def __init__(self, versions: Versions, wanted: Listing) -> None:
        tree = versions.tree
        vars(self).update(vars(tree))
        differing = sorted((path, blob) for path, blob in wanted.items() if versions.working.get(path) != blob)
        entries = {path: entry for path, entry in tree.entries.items() if path in wanted}
        self._stored: dict[str, bytes] = {}
        for (path, _), data in zip(differing, versions.read(differing), strict=True):
            raw, content = (
                os.fsencode(spelled_for_git(path)),
                f"listed in {IGNORE_FILE}" if tree.ignored(path) else data,
            )
            if isinstance(content, str):
                entries[path] = Entry(raw, digest(content), skipped=content)
            else:
                entries[path], self._stored[path] = Entry(raw, digest_bytes(content), len(content)), content
        self.entries = dict(sorted(entries.items()))

    def read(self, path: str) -> bytes | None:
        return self._stored[path] if path in self._stored else super().read(path)


class SideObservation(Observation):
    def __init__(self, side: Side, overlay: Overlay) -> None:
        super().__init__(side)
        self._overlay = overlay

    @cached_property
    def tree(self) -> Tree:
        return self._overlay

    @cached_property
    def report_files(self) -> dict[Path, tuple[int, ...]]:
        """Reports on disk describe the working tree, and only its own builds import them."""
        return {}

    @cached_property
    def _project_file(self) -> bytes:
        return (self.tree.read(PROJECT_FILE) if PROJECT_FILE in self.tree.entries else None) or b""
