"""Traversals of the commit graph. Each visits a commit once."""

import heapq
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

K = TypeVar("K", str, int)  # A commit's id, or its number.

Parents = Mapping[K, Sequence[K]]


def oldest_first(parents: Parents[int]) -> list[int]:
    """The commits are numbered by time, and listed by number. None comes before its parent: clocks are often wrong."""
    order, left, waiting = [], set(parents), defaultdict[int, list[int]](list)
    for oldest in parents:
        ready = [oldest]
        while ready:
            commit = heapq.heappop(ready)
            if left.isdisjoint(parents[commit]):
                left.remove(commit)
                order.append(commit)
                for child in waiting.pop(commit, ()):
                    heapq.heappush(ready, child)
            else:
                waiting[max(left.intersection(parents[commit]))].append(commit)
    return order


def unseen_ancestors(parents: Parents[K], tip: K, seen: set[K]) -> Iterator[K]:
    """`tip` and what leads to it, apart from those in `seen`. Adds them to it."""
    stack = [tip]
    while stack:
        commit = stack.pop()
        if commit in parents and commit not in seen:
            seen.add(commit)
            stack += parents[commit]
            yield commit


def landings(parents: Parents[K], merges: Sequence[K]) -> dict[K, K]:
    """For each commit, the first of `merges` (oldest first) that brought it in. A squash brings in only itself."""
    seen: set[K] = set()
    landed: dict[K, K] = {}
    for merge in merges:
        if len(parents[merge]) > 1:
            deque(unseen_ancestors(parents, parents[merge][0], seen), maxlen=0)
            for side in parents[merge][1:]:
                landed |= {commit: merge for commit in unseen_ancestors(parents, side, seen) if commit not in landed}
        landed[merge] = merge
    return landed
