"""A draft: the folder of a snapshot that is being built. It starts with links to the files of the last one."""

import json
import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from librarian.errors import Damaged
from librarian.store.database import TEXT_FOLDER, part_file
from librarian.store.files import sync
from librarian.store.home import Repository
from librarian.store.marks import BUILD_FILE, write_mark
from librarian.store.places import Place
from librarian.store.working import WorkingDatabase


@dataclass
class Draft:
    folder: Path
    db: WorkingDatabase
    seed: Path | None = None
    log: dict[str, Any] = field(default_factory=dict)  # What the engine knows of each step's last run.

    def save(self, is_thorough: bool) -> None:
        db = self.db
        db.save(is_thorough, self.log)
        state = {"parts": db.parts, "places": db.places, "log": self.log}
        (self.folder / BUILD_FILE).write_text(json.dumps(state, default=vars))
        write_mark(self.folder, self.seed)
        sync(self.folder)

    def discard(self) -> None:
        self.db.discard()
        shutil.rmtree(self.folder, ignore_errors=True)


def start_draft(repository: Repository, seed: Path | None, threads: int = 1, files: int = 0) -> Draft:
    """From the intact snapshot in the folder `seed`, or from nothing. The caller holds the checkout's lock."""
    for left in repository.folder.glob("work*"):
        shutil.rmtree(left)
    folder = repository.folder / "work"
    folder.mkdir(parents=True)
    if not seed:
        return Draft(folder, WorkingDatabase(folder, {}, {}, threads, files))
    state = json.loads((seed / BUILD_FILE).read_bytes())
    for part in state["parts"]:
        _link_or_copy(str(part_file(seed, part)), str(part_file(folder, part)))
    if (seed / TEXT_FOLDER).exists():
        hidden = shutil.ignore_patterns(".*")
        shutil.copytree(seed / TEXT_FOLDER, folder / TEXT_FOLDER, ignore=hidden, copy_function=_link_or_copy)
    places = {table: Place(**place) for table, place in state["places"].items()}
    try:
        return Draft(folder, WorkingDatabase(folder, state["parts"], places, threads, files), seed, state["log"])
    except Damaged:
        return start_draft(repository, None, threads, files)


def _link_or_copy(source: str, target: str) -> None:
    """These files are replaced and never edited, so snapshots can share them."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)
        sync(Path(target))
