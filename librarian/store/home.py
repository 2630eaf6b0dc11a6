"""The home folder, and where each thing lives in it."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from librarian.errors import BadInput, NewerFormat
from librarian.settings import Settings, load_settings
from librarian.shipped import engine_version


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def from_environment(cls) -> "Home":
        named = os.environ.get("LIBRARIAN_HOME")
        if not named:
            import platformdirs

            named = platformdirs.user_data_dir("librarian")
        path = Path(named).expanduser().resolve()
        if path.is_file():
            raise BadInput(f"LIBRARIAN_HOME must be a folder, and {path} is a file")
        return cls(path)

    @cached_property
    def settings(self) -> Settings:
        return load_settings(self.path / "config.toml")

    def create(self) -> None:
        """For its owner alone: it holds copies of private code."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)

    @property
    def is_shared(self) -> bool:
        """Whether several machines use it, as a fleet's do."""
        return (self.path / "shared").exists()

    @property
    def is_read_only(self) -> bool:
        return not os.access(self.path, os.W_OK)

    def mark_shared(self) -> None:
        (self.path / "shared").touch()

    @property
    def clones(self) -> Path:
        return self.path / "clones"

    @property
    def dagster(self) -> Path:
        return self.path / "dagster"


@dataclass(frozen=True)
class Repository:
    """One registered checkout. Its name is its Dagster partition."""

    home: Home
    name: str
    root: Path
    family: str  # Worktrees of one repository share it, and with it their ledger, caches and vectors.
    origin: str | None = None  # The URL or bare repository of which `root` is Librarian's own working copy.
    worktree: str | None = None  # For a linked worktree, the folder in which git keeps its record.
    vectors: bool = True

    @property
    def folder(self) -> Path:
        """What is built for this checkout alone."""
        return self.home.path / "checkouts" / self.name

    @property
    def lock_file(self) -> Path:
        """Outside `folder`, so that it still excludes others while that is being deleted."""
        return self.home.path / "locks" / f"{self.name}.lock"

    @property
    def seeds(self) -> list["Repository"]:
        """Whose snapshot a build may start from, the best first."""
        return [self]

    @property
    def family_folder(self) -> Path:
        return self.home.path / "repositories" / self.family

    @property
    def cache_file(self) -> Path:
        """One for each version of the code, so that text masked by other rules is never reused."""
        return self.family_folder / f"cache-{engine_version()[:12]}.sqlite"

    @property
    def wants_vectors(self) -> bool:
        return self.vectors and self.home.settings.vectors.enabled


def refuse_newer(what: Path, found: int, known: int) -> None:
    if found > known:
        raise NewerFormat(
            f"{what} was written by a newer Librarian (format {found}; this one reads {known}) and is left untouched."
            " Upgrade Librarian"
        )
