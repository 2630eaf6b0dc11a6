"""Resolves the argument of `--diff` to the base and head to compare."""

import re
import shlex
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from librarian.errors import BadInput
from librarian.sources import git
from librarian.sources.refs import Refs
from librarian.sources.secrets import mask

_LONGEST_REVISION = 1000
_TAG = re.compile(r"v?\d+(?:\.\d+)+(?:[-+][\w.]+)?")
_NO_BRANCH = re.compile(r"^-|^[0-9a-f]{7,}$|[~^@:\s]")


@dataclass(frozen=True)
class Wanted:
    revision: str | None = None
    staged: bool = False


@dataclass(frozen=True)
class Span:
    base: str | None  # A commit. None before the first one, when every file is new.
    base_name: str
    tip: str | None  # The last commit of the change, or the one that uncommitted work sits on.
    head_name: str
    is_committed: bool  # The head is `tip` itself, and not the index or the working tree.
    is_staged: bool

    @property
    def options(self) -> list[str]:
        """That ask for the same again."""
        revision = f"{self.base_name}..{self.head_name}" if self.is_committed else self.base_name
        return ["--staged" if self.is_staged else "--diff", *([revision] if self.base and revision != "HEAD" else [])]


def span_of(root: Path, refs: Refs, wanted: Wanted) -> Span:
    if not refs.is_repository:
        raise BadInput(f"{root} is not a git repository, so there is nothing to compare with. Give targets instead")
    revision = "HEAD" if wanted.revision is None else wanted.revision
    if not revision.strip() or len(revision) > _LONGEST_REVISION or "\n" in revision:
        raise BadInput("--diff takes a branch, a tag, a commit or A..B")
    first, dots, second = revision.replace("...", "..", 1).partition("..")
    if dots and wanted.staged:
        raise BadInput("--staged compares the index, and A..B two commits. Give one of them")
    base_name = first or "HEAD"
    head_name = second or "HEAD" if dots else "the staged files" if wanted.staged else "the working tree"
    if refs.head is None and not dots and base_name == "HEAD":
        return Span(None, "no commit", None, head_name, False, wanted.staged)
    other = _commit(root, refs, base_name)
    tip = _commit(root, refs, head_name if dots else "HEAD")
    return Span(_merge_base(root, refs, other, tip, base_name), base_name, tip, head_name, bool(dots), wanted.staged)


def _commit(root: Path, refs: Refs, name: str) -> str:
    with suppress(git.GitError):
        return (
            git.run(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}").decode().strip()
        )
    raise BadInput(f"{mask(name).text} is not a commit in this clone. {_how_to_get(root, refs, name)}")


def _how_to_get(root: Path, refs: Refs, name: str) -> str:
    if refs.head is None:
        return "There is no commit yet: use --diff alone"
    if (root / name).exists():
        return "--diff takes a revision, and no paths"
    remotes = git.run(root, "remote").decode(errors="replace").split()
    deepen = ["--unshallow"] if refs.boundary else []
    if not remotes or _NO_BRANCH.search(name):
        return "Run: git fetch --unshallow" if deepen else "See: git branch --all"
    remote = next(
        (one for one in remotes if name.startswith(f"{one}/")), "origin" if "origin" in remotes else remotes[0]
    )
    if _TAG.fullmatch(name):
        return f"Run: {shlex.join(['git', 'fetch', *deepen, '--tags', remote])}"
    branch = name.removeprefix(f"{remote}/")
    if branch == name and git.run(root, "for-each-ref", f"refs/remotes/{remote}/{branch}"):
        return f"Did you mean {remote}/{branch}?"
    # A single-branch clone, as CI makes, fetches no other branch unless it is named with its destination.
    destination = f"refs/heads/{branch}" if branch == name else f"refs/remotes/{name}"
    return f"Run: {shlex.join(['git', 'fetch', *deepen, remote, f'{branch}:{destination}'])}"


def _merge_base(root: Path, refs: Refs, other: str, tip: str, name: str) -> str:
    with suppress(git.GitError):
        return git.run(root, "merge-base", other, tip).decode().strip()
    if refs.boundary:
        raise BadInput(f"This clone is too shallow to hold the merge base with {name}. Run: git fetch --unshallow")
    raise BadInput(f"{name} shares no history with the change, so there is no merge base. Give another revision")
