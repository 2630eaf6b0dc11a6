"""Finds where a few files went, as `file_history` would say, without building any table."""

from collections import defaultdict
from collections.abc import Set

from librarian.digest import digest
from librarian.engine.context import Context
from librarian.features.history import ancestry, renames
from librarian.features.history.commit_rows import commit_of, load_rows, reachable
from librarian.sources.blobs import paths_at
from librarian.sources.git import GitError
from librarian.store.cache import pack

_MOST_SKIPPED = 20  # Commits. Each is read by itself, so for more it is sooner to read them all.

Moves = list[tuple[str, str]]


def moved_paths(context: Context, old_paths: Set[str]) -> Moves:
    """Each old path with each file in HEAD that once had it."""
    refs = context.observed.refs
    key = digest(context.observed.repository.name, refs.boundary, context.observed.is_treeless, sorted(old_paths))
    head, moves = context.cache.get("moved", key) or (None, [])
    is_whole = True
    if not (head and _only_edits_others(context, head, old_paths)):
        moves, is_whole = _follow(context, old_paths)
    if is_whole and head != refs.head:
        context.cache.put("moved", [(context.observed.repository.name, key, pack((refs.head, moves)))])
    return moves


def _only_edits_others(context: Context, since: str, paths: Set[str]) -> bool:
    """Whether HEAD is a few plain commits after `since`, which edit files and none of these."""
    tip = context.observed.refs.head
    for _ in range(_MOST_SKIPPED):
        if tip is None or tip == since:
            break
        try:
            [commit] = map(commit_of, load_rows(context, [tip]))
        except GitError:  # It is lost.
            break
        is_plain = len(commit.parents) == 1 and not commit.unread
        if not is_plain or any(change.status != "M" or change.path in paths for change in commit.changes):
            break
        tip = commit.parents[0]
    return tip == since


def _follow(context: Context, old_paths: Set[str]) -> tuple[Moves, bool]:
    """Also whether git could read all of history."""
    commits, is_whole = [], True
    for commit, parents, _, _, _, at, _, _, changes, unread, _ in load_rows(context, reachable(context)):
        matters = any(status in "AR" or path in old_paths for status, path, _, _ in changes)
        commits.append((at, commit, parents, changes if matters else ()))
        is_whole &= not unread
    commits.sort()
    numbers = {commit[1]: number for number, commit in enumerate(commits)}
    graph = {number: [numbers.get(parent, -1) for parent in commit[2]] for number, commit in enumerate(commits)}
    order = ancestry.oldest_first(graph)
    found = [renames.Change(at, *change[:3]) for at, number in enumerate(order) for change in commits[number][3]]
    used = defaultdict(list)
    for change in found:
        if change.path in old_paths and change.status != "D":
            used[change.path].append(change.position)
    names = renames.follow(found, paths_at(context.observed.repository.root, context.observed.refs.head))
    moved = {(name.path, path) for path, name in names if any(name.start <= at < name.end for at in used[name.path])}
    is_connected = all(-1 not in parents for parents in graph.values())
    return sorted(moved), is_whole and is_connected
