"""The files and folders whose stats invalidate a repository's cached status."""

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

# For each repository. More than this usually means installed packages with their own .gitignore, such as `.venv`.
_MAX_UNTRACKED_FOLDERS = 200


def fingerprint(paths: Iterable[str]) -> str:
    """A digest of the paths' stats. It is only compared for equality, so clock differences do not matter."""
    return digest_bytes(repr([_stat(path) for path in paths]).encode())


def _stat(path: str) -> object:
    try:
        found = os.lstat(path)
    except OSError as error:
        return error.errno
    return found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino


def stored_paths(repository: Repository) -> list[str]:
    """Librarian's own state and the settings: paths known without reading the repository. Some may not exist."""
    home, space = repository.home.path, vector_space(repository)
    markers = [repository.folder / name for name in ("current", "snapshots", embeddings.MARKER, describing.MARKER)]
    vectors = [home / "models.json", *([space.folder / "stamp"] if space else [])]
    own = [repository.root, repository.root / PROJECT_FILE]
    return list(map(str, [*markers, *vectors, *own, Ledger(repository).path]))


def history_paths(observed: Observation) -> list[str]:
    """Git updates a ref by renaming a file into place, so watching the ref's folder is enough."""
    if not (location := observed.location):
        return []
    common = location.common_dir
    paths = [str(common / name) for name in ("HEAD", "packed-refs", "shallow", "config", "objects/pack", "worktrees")]
    for name in ("refs", "reftable", "worktrees"):
        for folder, _, files in os.walk(common / name):
            # In Librarian's clone of a URL, even an empty fetch touches this folder, so watch its files instead.
            is_touched = observed.repository.origin and folder == str(common / "refs" / "heads")
            paths += [os.path.join(folder, file) for file in files] if is_touched else [folder]
    return sorted(paths)


def tree_paths(observed: Observation) -> list[str]:
    """Every file of the working tree, and every folder in which a new file could appear."""
    root = observed.repository.root
    # Builds read these even if git ignores them.
    named = [root / name for name in (IGNORE_FILE, catalog.FILE, doc_feedback_file.FILE)]
    named += [place.file for place in observed.library_places.values() if place.file]
    if observed.repository.origin:  # Librarian's clone of a URL changes only when its HEAD does.
        return list(map(str, named))
    if location := observed.location:
        named += [location.git_dir / "index", location.common_dir / "info" / "exclude"]
    files = {os.fsdecode(entry.raw_path) for entry in observed.tree.entries.values()}
    folders = {str(folder) for name in set(map(os.path.dirname, files)) for folder in (Path(name), *Path(name).parents)}
    untracked = itertools.islice(_untracked_folders(observed), _MAX_UNTRACKED_FOLDERS)
    return sorted({*map(str, named), *untracked, *(os.path.join(root, name) for name in files | folders)})


def _untracked_folders(observed: Observation) -> Iterator[str]:
    """Breadth first. A folder that has no indexed file yet would otherwise not be watched."""
    root, home = observed.repository.root, str(observed.repository.home.path)
    listing = observed.tree.git("ls-files", "-z", "--others", "--directory", "--exclude-standard").split(b"\0")
    waiting = [str(root / os.fsdecode(name)) for name in listing if name.endswith(b"/")]
    for folder in waiting:
        if folder != home and os.path.basename(folder) != ".git":
            yield folder
            with suppress(OSError), os.scandir(folder) as entries:
                waiting += sorted(entry.path for entry in entries if entry.is_dir(follow_symlinks=False))
