"""Rebuilds an index from scratch, so that no trace of a removed note is left on disk."""

import shutil
from collections.abc import Callable

from librarian.engine.build import Build
from librarian.engine.sides import Side
from librarian.store.database import DATABASE_FILE
from librarian.store.files import exclusive_lock
from librarian.store.home import Repository
from librarian.store.snapshots import open_snapshot
from librarian.store.working import refuse_as_seed


def rebuild(repository: Repository, say: Callable[[str], None]) -> None:
    """What was parsed is reused. An old snapshot loses its tables even if a reader holds it, as an idle server does."""
    with exclusive_lock(repository.lock_file):
        refuse_as_seed(repository)
    with Build(repository, say) as build:
        build.publish()
    with exclusive_lock(repository.lock_file), open_snapshot(repository) as newest:
        for file in repository.folder.glob(f"snapshots/*/{DATABASE_FILE}"):
            if file != newest.database_file:
                file.unlink()
    for side in [Side.of(repository, folder.name) for folder in repository.folder.glob("sides/*")]:
        with exclusive_lock(side.lock_file):
            shutil.rmtree(side.folder)
