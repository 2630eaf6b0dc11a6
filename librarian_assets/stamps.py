"""The files that a look at a repository rests on. While `stat` says the same of them, the look still holds."""

import itertools
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from librarian.digest import digest_bytes
from librarian.engine.observation import Observation
from librarian.features.llm import describing
from librarian.features.search import embeddings
from librarian.settings import PROJECT_FILE
from librarian.sources.tree import IGNORE_FILE
from librarian.store import doc_feedback_file
from librarian.store.embedding_model import vector_space
from librarian.store.home import Repository
from librarian.store.ledger import Ledger
from librarian.store.library_file import catalog

# In all of a repository's untracked folders. More is a folder of packages that ignores itself, as `.venv` does.
_MOST_UNTRACKED_FOLDERS = 200


def stamp(paths: Iterable[str]) -> str:
    """It is only ever compared with another, so no machine's clock matters."""
    return digest_bytes(repr([_status(path) for path in paths]).encode())


def _status(path: str) -> object:
    try:
        found = os.lstat(path)
    except OSError as error:
        return error.errno
    return found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino


def stored_paths(repository: Repository) -> list[str]:
    """Those that can be named without reading the repository. Some need not exist."""
    home, space = repository.home.path, vector_space(repository)
    markers = [repository.folder / name for name in ("current", "snapshots", embeddings.MARKER, describing.MARKER)]
    vectors = [home / "models.json", *([space.folder / "stamp"] if space else [])]
    own = [repository.root, repository.root / PROJECT_FILE]
    return list(map(str, [*markers, *vectors, *own, Ledger(repository).path]))


def history_paths(observed: Observation) -> list[str]:
    """Git writes a ref by renaming a file into place, which its folder shows."""
    if not (location := observed.location):
        return []
    common = location.common_dir
    paths = [str(common / name) for name in ("HEAD", "packed-refs", "shallow", "config", "objects/pack", "worktrees")]
    for name in ("refs", "reftable", "worktrees"):
        for folder, _, files in os.walk(common / name):
            # Each fetch locks the branch of Librarian's own copy, which touches that folder even if nothing is new.
            is_touched = observed.repository.origin and folder == str(common / "refs" / "heads")
            paths += [os.path.join(folder, file) for file in files] if is_touched else [folder]
    return sorted(paths)


def tree_paths(observed: Observation) -> list[str]:
    """Each file, and each folder in which a new one could appear."""
    root = observed.repository.root
    named = [
        root / name for name in (IGNORE_FILE, catalog.FILE, doc_feedback_file.FILE)
    ]  # Read even if git ignores them.
    named += [place.file for place in observed.library_places.values() if place.file]
    if observed.repository.origin:  # Librarian's own copy changes only with its HEAD.
        return list(map(str, named))
    if location := observed.location:
        named += [location.git_dir / "index", location.common_dir / "info" / "exclude"]
    files = {os.fsdecode(entry.raw_path) for entry in observed.tree.entries.values()}
    folders = {str(folder) for name in set(map(os.path.dirname, files)) for folder in (Path(name), *Path(name).parents)}
    untracked = itertools.islice(_untracked_folders(observed), _MOST_UNTRACKED_FOLDERS)
    return sorted({*map(str, named), *untracked, *(os.path.join(root, name) for name in files | folders)})


def _untracked_folders(observed: Observation) -> Iterator[str]:
    """Breadth first. They may hold no file that counts, and then no entry leads to them."""
    root, home = observed.repository.root, str(observed.repository.home.path)
    listing = observed.tree.git("ls-files", "-z", "--others", "--directory", "--exclude-standard").split(b"\0")
    waiting = [str(root / os.fsdecode(name)) for name in listing if name.endswith(b"/")]
    for folder in waiting:
        if folder != home and os.path.basename(folder) != ".git":
            yield folder
            with suppress(OSError), os.scandir(folder) as entries:
                waiting += sorted(entry.path for entry in entries if entry.is_dir(follow_symlinks=False))
