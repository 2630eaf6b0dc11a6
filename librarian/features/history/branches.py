"""Finds the default branch, and detects branches that were already squashed or rebased onto it."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from librarian.sources.refs import Ref

_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
_SQUASH_NUMBER = re.compile(r" \(#\d+\)$")


class Branch(NamedTuple):
    name: str  # As git abbreviates it: `topic` or `origin/topic`.
    tip: str
    worktree: str | None


def short_name(ref: str) -> str:
    return ref.split("/", 2)[-1]


def bare_name(ref: str) -> str:
    """Without its remote."""
    return ref.split("/", 3 if ref.startswith("refs/remotes/") else 2)[-1]


def split_default(refs: Sequence[Ref], root: str) -> tuple[list[Branch], list[Branch]]:
    """The default branch (with its copies on remotes), and the rest. Where none is known, the one checked out is."""
    refs = [ref for ref in refs if not ref.name.startswith("refs/tags/")]
    pointers = sorted((ref for ref in refs if ref.points_to), key=lambda ref: ref.name != "refs/remotes/origin/HEAD")
    own = [ref for ref in refs if not ref.points_to]
    names = {bare_name(ref.name) for ref in own}
    candidates = (
        *(bare_name(ref.points_to) for ref in pointers),
        *_USUAL_DEFAULTS,
        *(bare_name(ref.name) for ref in own if ref.worktree == root),
    )
    default = next((name for name in candidates if name in names), None)
    groups: dict[bool, list[Branch]] = {True: [], False: []}
    seen = set()
    for ref in own:  # Local branches come first, and stand for their copies on remotes.
        if (key := (bare_name(ref.name) or ref.worktree, ref.object)) not in seen:
            seen.add(key)
            name = short_name(ref.name) or f"detached at {ref.object[:10]}"
            groups[bare_name(ref.name) == default].append(Branch(name, ref.object, ref.worktree or None))
    return groups[True], groups[False]


def has_landed(work: Iterable[tuple[str, int]], landed_at: dict[str, int]) -> bool:
    """Whether a squash or a rebase has copied these (subject, time) commits to the default branch."""
    commits = sorted(work, key=lambda commit: commit[1])
    copies = [landed_at.get(subject, -1) for subject, _ in commits]
    was_rebased = all(copy >= at for copy, (_, at) in zip(copies, commits, strict=True))
    return bool(commits) and (was_rebased or copies[0] >= commits[-1][1])


def plain_subject(subject: str) -> str:
    return _SQUASH_NUMBER.sub("", subject)
