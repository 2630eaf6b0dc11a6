"""Side indexes: extra indexes of a checkout for versions that are not on disk, such as the base of a diff."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path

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
