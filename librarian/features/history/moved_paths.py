"""Finds where a few files went, as `file_history` would say, without building any table."""

from collections import defaultdict
from collections.abc import Set

from librarian.engine.context import Context
from librarian.features.history import ancestry, renames
from librarian.features.history.commit_rows import load_rows, reachable
from librarian.sources.blobs import paths_at


def moved_paths(context: Context, old_paths: Set[str]) -> tuple[list[tuple[str, str]], bool]:
    """Each old path with each file in HEAD that once had it; and whether git could read all of history."""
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
