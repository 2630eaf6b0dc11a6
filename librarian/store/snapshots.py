"""Snapshots: published, immutable copies of the index. All queries read these."""

import json
import shutil
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from librarian.errors import Damaged, LibrarianError, NotIndexed
from librarian.model.source import Source
from librarian.model.staleness import Domain
from librarian.store.database import DATABASE_FILE, TEXT_FOLDER, Database, damage_named
from librarian.store.files import Busy, exclusive_lock, shared_lock, sync, write_atomically
from librarian.store.home import Repository, refuse_newer
from librarian.store.marks import remove_mark
from librarian.waiting import meanwhile

FORMAT = 1
_MANIFEST, _LEASE, _POINTER = "manifest.json", "lease", "current"


@dataclass(frozen=True)
class StepRecord:
    stage: str
    domain: Domain
    description: str
    sources: list[Source]  # Its own and those of all that it reads.
    gaps: list[str]  # The categories of gap that bear on it.
    is_map: bool
    order: str
    version: str
    rows: int
    columns: dict[str, str]


@dataclass(frozen=True)
class Manifest:
    """What a snapshot was built from. It tells what is stale without opening the database."""

    code: str
    observed_at: float
    by_dagster: bool
    commit: str | None
    sources: dict[Source, str]
    files: dict[str, str]  # Content hashes.
    steps: dict[str, StepRecord]


@dataclass
class Snapshot:
    folder: Path
    manifest: Manifest
    _opening: Future[Database] | None = field(default=None, init=False)

    def start_opening(self) -> None:
        """DuckDB reads its catalog meanwhile, without Python's lock."""
        if not (self._opening or "db" in vars(self)):
            self._opening = meanwhile(partial(Database.read_only, self.database_file))

    @cached_property
    def db(self) -> Database:
        opening, self._opening = self._opening, None  # After a failure, the next query tries again.
        return opening.result() if opening else Database.read_only(self.database_file)

    @contextmanager
    def noting_damage(self) -> Iterator[None]:
        """Damage inside the database shows only when a query reads that block. The next build must know of it."""
        try:
            with damage_named():
                yield
        except Damaged:
            remove_mark(self.folder)
            raise

    def close(self) -> None:
        if "db" in vars(self) or (self._opening and not self._opening.exception()):
            self.db.close()

    @property
    def database_file(self) -> Path:
        return self.folder / DATABASE_FILE

    @property
    def text_folder(self) -> Path:
        return self.folder / TEXT_FOLDER


def publish(repository: Repository, working_folder: Path, manifest: Manifest) -> None:
    """The working database must have been saved. Its folder becomes the snapshot's."""
    folder = repository.folder / "snapshots" / f"{time.time_ns():x}"
    _prune(repository)
    try:
        folder.parent.mkdir(exist_ok=True)
        working_folder.rename(folder)
        (folder / _LEASE).touch()
        sync(folder.parent)
        write_atomically(folder / _MANIFEST, json.dumps({"format": FORMAT, **vars(manifest)}, default=vars))
        write_atomically(repository.folder / _POINTER, folder.name)
    finally:
        _prune(repository)


@contextmanager
def open_snapshot(repository: Repository) -> Iterator[Snapshot]:
    """The newest snapshot, which stays on disk for as long as it is open."""
    with ExitStack() as stack:
        snapshot = _lease(repository, stack)
        try:
            with snapshot.noting_damage():
                yield snapshot
        finally:
            snapshot.close()


def current_manifest(repository: Repository) -> Manifest | None:
    try:
        with open_snapshot(repository) as snapshot:
            return snapshot.manifest
    except NotIndexed:
        return None


def is_newest(repository: Repository, snapshot: Snapshot) -> bool:
    return _pointer(repository) == snapshot.folder.name


def published_at(repository: Repository) -> float:
    return (repository.folder / _POINTER).stat().st_ctime


def _lease(repository: Repository, stack: ExitStack) -> Snapshot:
    tried = None
    # A build may publish, and remove this snapshot, between reading the pointer and taking the lease.
    while (name := _pointer(repository)) and name != tried:
        tried, folder = name, repository.folder / "snapshots" / name
        with suppress(FileNotFoundError):
            stack.enter_context(shared_lock(folder / _LEASE))
            if (manifest := _read_manifest(folder / _MANIFEST)) and (folder / DATABASE_FILE).exists():
                return Snapshot(folder, manifest)
    raise NotIndexed(f"{repository.name} has no index yet. Run: librarian index {repository.origin or repository.root}")


def _read_manifest(file: Path) -> Manifest | None:
    """One in an older format reads as built by other code, and so is rebuilt."""
    try:
        stored = json.loads(file.read_bytes())
        found = stored.pop("format")
        refuse_newer(file.parent, found, FORMAT)
        if found < FORMAT:
            return Manifest("", 0.0, False, None, {}, {}, {})
        return Manifest(**stored | {"steps": {name: StepRecord(**row) for name, row in stored["steps"].items()}})
    except (ValueError, KeyError, TypeError):
        return None


def _pointer(repository: Repository) -> str | None:
    try:
        return (repository.folder / _POINTER).read_text()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise LibrarianError(f"The index in {repository.folder} cannot be read: {error.strerror}") from error


def _prune(repository: Repository) -> None:
    """Removes every other snapshot that nobody is reading, and whatever a killed build left."""
    current = _pointer(repository)
    for folder in (repository.folder / "snapshots").glob("*"):
        if folder.name == current:
            continue
        if not (folder / _MANIFEST).exists():
            shutil.rmtree(folder)
            continue
        with suppress(Busy), exclusive_lock(folder / _LEASE, patience=0):
            (folder / _MANIFEST).unlink()
            shutil.rmtree(folder)
