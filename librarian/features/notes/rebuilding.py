"""Rebuilds an index from scratch, so that no trace of a removed note is left on disk."""

import shutil
from collections.abc import Callable

from librarian.engine.build import Build
from librarian.engine.sides import Side
from librarian.store.files import exclusive_lock
from librarian.store.home import Repository
from librarian.store.marks import remove_marks
from librarian.store.snapshots import delete_tables, published


def rebuild(repository: Repository, say: Callable[[str], None]) -> None:
    """What was parsed is reused. An old snapshot loses its tables even if a reader holds it, as an idle server does."""
    with exclusive_lock(repository.lock_file):
        remove_marks(repository.folder)  # The parts of a snapshot hold rows that have been replaced, too.
    with Build(repository, say) as build:
        build.publish()
    with exclusive_lock(repository.lock_file):
        for folder in set(repository.folder.glob("snapshots/*")) - set(published(repository)):
            delete_tables(folder)
    for side in [Side.of(repository, folder.name) for folder in repository.folder.glob("sides/*")]:
        with exclusive_lock(side.lock_file):
            shutil.rmtree(side.folder)
