"""Side indexes: extra indexes of a checkout for versions that are not on disk, such as the base of a diff."""

from dataclasses import dataclass, fields
from pathlib import Path

from librarian.store.home import Repository


@dataclass(frozen=True)
class Side(Repository):
    """It has the checkout's history, ledger and caches, and snapshots and a lock of its own."""

    label: str = ""

    @classmethod
    def of(cls, repository: Repository, label: str) -> "Side":
        return cls(**_fields(repository), label=label)  # type: ignore[arg-type]

    @property
    def folder(self) -> Path:
        return super().folder / "sides" / self.label

    @property
    def lock_file(self) -> Path:
        return super().lock_file.with_name(f"{self.label}+{self.name}.lock")

    @property
    def seeds(self) -> list[Repository]:
        """One that has no snapshot starts from the checkout's, so that its first build does only what differs."""
        return [self, Repository(**_fields(self))]  # type: ignore[arg-type]


def _fields(repository: Repository) -> dict[str, object]:
    return {each.name: getattr(repository, each.name) for each in fields(Repository)}
