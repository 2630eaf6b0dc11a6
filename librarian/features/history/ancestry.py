"""Traversals of the commit graph. Each visits a commit once."""

import heapq
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence

Parents = Mapping[str, Sequence[str]]


def oldest_first(parents: Parents, time_of: Callable[[str], int]) -> list[str]:
    """By time, but never a commit before its parent: clocks are often wrong."""
    children, waiting = defaultdict(list), dict.fromkeys(parents, 0)
    for commit, own in parents.items():
        for parent in own:
            if parent in parents:
                children[parent].append(commit)
                waiting[commit] += 1
    ready = sorted((time_of(commit), commit) for commit, count in waiting.items() if not count)
    order = []
    while ready:
        order.append(heapq.heappop(ready)[1])
        for child in children[order[-1]]:
            waiting[child] -= 1
            if not waiting[child]:
                heapq.heappush(ready, (time_of(child), child))
    return order


def unseen_ancestors(parents: Parents, tip: str, seen: set[str]) -> Iterator[str]:
    """`tip` and what leads to it, apart from those in `seen`. Adds them to it."""
    stack = [tip]
    while stack:
        commit = stack.pop()
        if commit in parents and commit not in seen:
            seen.add(commit)
            stack += parents[commit]
            yield commit


def landings(parents: Parents, merges: Sequence[str]) -> dict[str, str]:
    """For each commit, the first of `merges` (oldest first) that brought it in. A squash brings in only itself."""
    seen: set[str] = set()
    landed: dict[str, str] = {}
    for merge in merges:
        if len(parents[merge]) > 1:
            deque(unseen_ancestors(parents, parents[merge][0], seen), maxlen=0)
            for side in parents[merge][1:]:
                landed |= {commit: merge for commit in unseen_ancestors(parents, side, seen) if commit not in landed}
        landed[merge] = merge
    return landed
