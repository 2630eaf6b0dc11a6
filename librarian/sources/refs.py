"""Where a checkout's history stands now."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from librarian.sources import git

_TREE_FILTER = re.compile(rb"^\s*partialclonefilter\s*=.*\btree:", re.I | re.M)


@dataclass(frozen=True)
class Refs:
    is_repository: bool = False
    head: str | None = None
    boundary: tuple[str, ...] = ()  # The commits at which a shallow clone is cut off.
    partial: bool = False  # Old versions of files were left on the server.
    treeless: bool = False  # So were old versions of folders, which say what each commit changed.


def read_refs(location: git.Location) -> Refs:
    head = git.run(location.root, "rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--").decode().strip()
    shallow = location.common_dir / "shallow"
    boundary = tuple(sorted(shallow.read_text().split())) if shallow.exists() else ()
    partial = any((location.common_dir / "objects" / "pack").glob("*.promisor"))
    config = location.common_dir / "config"
    treeless = partial and config.exists() and bool(_TREE_FILTER.search(config.read_bytes()))
    return Refs(True, head or None, boundary, partial, treeless)


def head_moved_at(location: git.Location, since: float) -> float:
    """When HEAD first moved after `since`: by the reflog, or else by when a ref was last written."""
    reflog = location.git_dir / "logs" / "HEAD"
    for line in reflog.read_bytes().splitlines() if reflog.exists() else []:
        fields = line.partition(b"\t")[0].split()
        if len(fields) > 3 and fields[0] != fields[1] and fields[-2].isdigit() and int(fields[-2]) > since:
            return int(fields[-2])
    written = (location.git_dir / "HEAD", location.common_dir / "refs" / "heads", reflog)
    return max(os.stat(path).st_mtime for path in written if path.exists())


def count_commits(root: Path, head: str, known: str | None) -> int:
    """How many commits lead to `head` and not to `known`, which may be gone."""
    excluded = [f"^{known}"] if known else []
    return int(git.run(root, "rev-list", "--count", "--ignore-missing", head, *excluded, "--"))
