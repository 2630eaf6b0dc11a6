"""Reads a checkout's HEAD, tags, branches and worktrees, and whether the clone is shallow or partial."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from librarian.sources import git
from librarian.sources.objects import cat_file, readable_ancestors
from librarian.text import decode_path

_OBJECT_ID = re.compile(rb"[0-9a-f]{40,64}")
_MOST_MOVES = 1000  # Of HEAD, that are read from the reflog.
_TREE_FILTER = re.compile(rb"^\s*partialclonefilter\s*=.*\btree:", re.I | re.M)


@dataclass(frozen=True)
class Refs:
    is_repository: bool = False
    head: str | None = None
    boundary: tuple[str, ...] = ()  # The commits at which a shallow clone is cut off.
    # What a clone made with --filter has fetched so far. It may well be everything.
    filtered_packs: tuple[str, ...] = ()
    filters_trees: bool = False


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
    head = git.run(location.root, "rev-list", "--no-walk", "--ignore-missing", "HEAD", "--").decode().strip()
    shallow = location.common_dir / "shallow"
    boundary = tuple(sorted(shallow.read_text().split())) if shallow.exists() else ()
    packs = tuple(sorted(path.stem for path in (location.common_dir / "objects" / "pack").glob("*.promisor")))
    config = location.common_dir / "config"
    filters_trees = bool(packs and config.exists() and _TREE_FILTER.search(config.read_bytes()))
    return Refs(True, head or None, boundary, packs, filters_trees)


def is_treeless(root: Path, refs: Refs) -> bool:
    """Whether the clone left old folders on the server. They say what each commit changed."""
    if not (refs.filters_trees and refs.head):
        return False
    asked = ("--objects", "--quiet", "--missing=print", "--filter=blob:none")
    try:
        return bool(git.run(root, "rev-list", *asked, refs.head, "--"))
    except git.GitError:
        return True


def read_named_refs(location: git.Location) -> NamedRefs:
    """Every query calls this, so it reads no object, and runs git once where refs are plain files."""
    fields = "--format=%(refname)%00%(objectname)%00%(symref)%00%(worktreepath)%00"
    try:
        listing = git.run(location.root, "for-each-ref", fields, "refs/heads", "refs/remotes", "refs/tags")
        is_reftable = (location.common_dir / "reftable").is_dir()
        detached = list(_listed_detached_worktrees(location) if is_reftable else _detached_worktrees(location))
    except git.GitError as error:
        return NamedRefs(problem=str(error).partition(": ")[2])
    refs = (Ref(*map(decode_path, record.split(b"\0"))) for record in listing.split(b"\0\n")[:-1])
    return NamedRefs((*refs, *detached))


def _detached_worktrees(location: git.Location) -> Iterator[Ref]:
    for folder in (location.common_dir, *sorted(location.common_dir.glob("worktrees/*"))):
        try:
            head = (folder / "HEAD").read_bytes().strip()
            dot_git = folder if folder == location.common_dir else os.fsdecode((folder / "gitdir").read_bytes()).strip()
        except OSError:  # Git is making or removing it.
            continue
        if _OBJECT_ID.fullmatch(head):
            yield Ref("", head.decode(), "", decode_path(os.fsencode((folder / dot_git).resolve().parent)))


def _listed_detached_worktrees(location: git.Location) -> Iterator[Ref]:
    """With reftable, a HEAD file holds nothing of use."""
    for record in git.run(location.root, "worktree", "list", "--porcelain", "-z").split(b"\0\0"):
        fields = dict(field.partition(b" ")[::2] for field in record.split(b"\0"))
        if b"detached" in fields:
            yield Ref("", fields[b"HEAD"].decode(), "", decode_path(fields[b"worktree"]))


def peel(root: Path, objects: Sequence[str]) -> list[str | None]:
    """The commit that each object is or points to. A tag may also point to a file."""
    return [found and found.id for found in cat_file(root, [f"{each}^{{commit}}" for each in objects], content=False)]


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
    asked = ("--walk-reflogs", f"--max-count={_MOST_MOVES}", "--date=unix", "--format=%H %gd", "--no-patch")
    try:
        reflog = git.run(location.root, "log", *asked, "HEAD", "--")
    except git.GitError as error:
        reflog = error.output
    entries = re.findall(rb"(?m)^(\w+) HEAD@\{(\d+)\}$", reflog)[::-1]
    for (before, _), (commit, at) in pairwise([(b"", b""), *entries]):
        if commit != before and int(at) > since:
            return int(at)
    own = [location.git_dir / name for name in ("HEAD", "logs/HEAD", "reftable")]
    shared = [location.common_dir / name for name in ("refs/heads", "reftable")]
    return max(os.stat(path).st_mtime for path in own + shared if path.exists())


def is_on_a_remote(root: Path, commit: str) -> bool:
    try:
        return bool(git.run(root, "for-each-ref", "--count=1", f"--contains={commit}", "refs/remotes"))
    except git.GitError:  # An old commit cannot be read.
        return False


def count_commits(root: Path, head: str, known: str | None) -> int:
    """How many commits lead to `head` and not to `known`, which may be gone."""
    excluded = [f"^{known}"] if known else []
    try:
        return int(git.run(root, "rev-list", "--count", "--ignore-missing", head, *excluded, "--"))
    except git.GitError:
        return len(set(readable_ancestors(root, head)) - set(readable_ancestors(root, known) if known else ()))
