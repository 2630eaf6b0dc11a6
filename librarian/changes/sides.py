"""A version that is not on disk, as a build sees it. It is indexed beside the checkout, never in its place."""

import os
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

from librarian.analysis.observation import Observation
from librarian.changes.versions import Listing, Versions
from librarian.digest import digest, digest_bytes
from librarian.settings import PROJECT_FILE
from librarian.sources.patches import spelled_for_git
from librarian.sources.tree import IGNORE_FILE, Entry, Tree
from librarian.store.files import exclusive_lock
from librarian.store.home import Repository
from librarian.store.snapshots import Snapshot
from librarian.store.working import prepare


@dataclass(frozen=True)
class Side(Repository):
    """It has the checkout's history, ledger and caches, and a database and a lock of its own."""

    label: str = ""

    @classmethod
    def of(cls, repository: Repository, label: str) -> "Side":
        return cls(**{each.name: getattr(repository, each.name) for each in fields(Repository)}, label=label)

    @property
    def folder(self) -> Path:
        return super().folder / "sides" / self.label

    @property
    def lock_file(self) -> Path:
        return super().lock_file.with_name(f"{self.label}+{self.name}.lock")

    def seed(self, snapshot: Snapshot, on_wait: Callable[[], None]) -> None:
        """One that has no database starts from a copy, so that its first build does only what differs."""
        with exclusive_lock(self.lock_file, on_wait=on_wait):
            prepare(self, snapshot.folder)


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
