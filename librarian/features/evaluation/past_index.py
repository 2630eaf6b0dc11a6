"""Builds a temporary index of a past commit, so that an evaluation cannot see later changes."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from librarian.engine.refresh import refresh
from librarian.errors import LibrarianError
from librarian.features.search.embeddings import embed
from librarian.repositories import checkouts
from librarian.repositories.reading import Reading
from librarian.settings import Settings
from librarian.sources import git, remote
from librarian.store.files import exclusive_lock
from librarian.store.home import Home, Repository
from librarian.store.snapshots import open_snapshot


@dataclass(frozen=True)
class _ScratchHome(Home):
    """It has a ledger and vectors of its own, and the real home's settings."""

    real: Home

    @cached_property
    def settings(self) -> Settings:
        vectors = self.real.settings.vectors
        folder = self.real.path / Path(vectors.model).expanduser()
        model = str(folder) if folder.is_dir() else vectors.model
        return replace(self.real.settings, vectors=replace(vectors, model=model, url=""))


@dataclass(frozen=True)
class Past:
    repository: Repository
    folder: Path
    say: Callable[[str], None]

    @contextmanager
    def at(self, commit: str) -> Iterator[Reading]:
        """A second commit reuses what was parsed for the first."""
        self.say(f"Indexing {self.repository.name} as it was at {commit[:12]}")
        tree, home = self.folder / "tree", _ScratchHome(self.folder / "home", self.repository.home)
        try:
            remote.borrow(tree, self.repository.root, commit)
        except git.GitError as error:
            raise LibrarianError(
                f"The files of {commit[:12]} cannot be read, as in a partial clone: {error}"
            ) from error
        then = checkouts.register(home, str(tree), self.repository.wants_vectors)
        shutil.rmtree(then.family_folder / "vectors", ignore_errors=True)  # They may be of a later commit.
        refresh(then, lambda _: None)
        if embed(then, complete=False, say=self.say).added:
            refresh(then, lambda _: None)
        with open_snapshot(then) as snapshot:
            yield Reading(then, snapshot)


@contextmanager
def past_of(repository: Repository, say: Callable[[str], None]) -> Iterator[Past]:
    """All that it builds is deleted afterwards, or after a kill by the next one."""
    folder, waiting = repository.folder / "past", f"Waiting for another evaluation of {repository.name}"
    with exclusive_lock(repository.lock_file.with_name(f"eval+{repository.name}.lock"), on_wait=lambda: say(waiting)):
        shutil.rmtree(folder, ignore_errors=True)
        try:
            yield Past(repository, folder, say)
        finally:
            shutil.rmtree(folder, ignore_errors=True)
