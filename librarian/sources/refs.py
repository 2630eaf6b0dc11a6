"""Where a checkout's history stands now."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from librarian.sources import git
from librarian.text import decode_path

_OBJECT_ID = re.compile(rb"[0-9a-f]{40,64}")
_TREE_FILTER = re.compile(rb"^\s*partialclonefilter\s*=.*\btree:", re.I | re.M)


@dataclass(frozen=True)
class Refs:
    is_repository: bool = False
    head: str | None = None
    boundary: tuple[str, ...] = ()  # The commits at which a shallow clone is cut off.
    partial: bool = False  # Old versions of files were left on the server.
    treeless: bool = False  # So were old versions of folders, which say what each commit changed.


class Ref(NamedTuple):
    name: str  # In full. Empty for a worktree whose HEAD is detached.
    object: str
    points_to: str  # Another ref's name, as for origin/HEAD.
    worktree: str  # Where it is checked out, if it is.


@dataclass(frozen=True)
class NamedRefs:
    """Apart from `Refs`, so that a moved branch reruns only the steps that look at branches."""

    refs: tuple[Ref, ...] = ()
    problem: str | None = None  # Why git could not list them.


def read_refs(location: git.Location) -> Refs:
    head = git.run(location.root, "rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--").decode().strip()
    shallow = location.common_dir / "shallow"
    boundary = tuple(sorted(shallow.read_text().split())) if shallow.exists() else ()
    partial = any((location.common_dir / "objects" / "pack").glob("*.promisor"))
    config = location.common_dir / "config"
    treeless = partial and config.exists() and bool(_TREE_FILTER.search(config.read_bytes()))
    return Refs(True, head or None, boundary, partial, treeless)


def read_named_refs(location: git.Location) -> NamedRefs:
    """Every query calls this, so it runs git once, and reads no object."""
    fields = "--format=%(refname)%00%(objectname)%00%(symref)%00%(worktreepath)%00"
    try:
        listing = git.run(location.root, "for-each-ref", fields, "refs/heads", "refs/remotes", "refs/tags")
    except git.GitError as error:
        return NamedRefs(problem=str(error).partition(": ")[2])
    refs = (Ref(*map(decode_path, record.split(b"\0"))) for record in listing.split(b"\0\n")[:-1])
    return NamedRefs((*refs, *_detached_worktrees(location)))


def _detached_worktrees(location: git.Location) -> Iterator[Ref]:
    for folder in (location.common_dir, *sorted(location.common_dir.glob("worktrees/*"))):
        try:
            head = (folder / "HEAD").read_bytes().strip()
            dot_git = folder if folder == location.common_dir else os.fsdecode((folder / "gitdir").read_bytes()).strip()
        except OSError:  # Git is making or removing it.
            continue
        if _OBJECT_ID.fullmatch(head):
            yield Ref("", head.decode(), "", decode_path(os.fsencode((folder / dot_git).resolve().parent)))


def peel(root: Path, objects: Sequence[str]) -> list[str | None]:
    """The commit that each object is or points to. A tag may also point to a file."""
    wanted = "".join(f"{each}^{{commit}}\n" for each in objects).encode()
    answers = git.run(root, "cat-file", "--batch-check=%(objectname)", stdin=wanted).splitlines() if objects else []
    return [answer.decode() if _OBJECT_ID.fullmatch(answer) else None for answer in answers]


def refs_written_at(location: git.Location) -> float:
    """Git writes a ref by renaming a file into place, which its folder's time shows."""
    common = location.common_dir
    folders = [Path(folder) for name in ("refs", "reftable", "worktrees") for folder, _, _ in os.walk(common / name)]
    times = [0.0]
    for path in (*folders, common / "packed-refs", location.git_dir / "HEAD"):
        with suppress(OSError):
            times.append(os.stat(path).st_mtime)
    return max(times)


def head_moved_at(location: git.Location, since: float) -> float:
    """When HEAD first moved after `since`: by the reflog, or else by when a ref was last written."""
    reflog = location.git_dir / "logs" / "HEAD"
    for line in reflog.read_bytes().splitlines() if reflog.exists() else []:
        fields = line.partition(b"\t")[0].split()
        if len(fields) > 3 and fields[0] != fields[1] and fields[-2].isdigit() and int(fields[-2]) > since:
            return int(fields[-2])
    written = (location.git_dir / "HEAD", location.common_dir / "refs" / "heads", reflog)
    return max(os.stat(path).st_mtime for path in written if path.exists())


def is_on_a_remote(root: Path, commit: str) -> bool:
    return bool(git.run(root, "for-each-ref", "--count=1", f"--contains={commit}", "refs/remotes"))


def count_commits(root: Path, head: str, known: str | None) -> int:
    """How many commits lead to `head` and not to `known`, which may be gone."""
    excluded = [f"^{known}"] if known else []
    return int(git.run(root, "rev-list", "--count", "--ignore-missing", head, *excluded, "--"))
