"""Finds the commit that added a comment by bisecting the file's versions, which is faster than `git blame`."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from librarian.sources.blobs import read_blobs
from librarian.text import decode

_WORDS = 6  # Enough to tell a file's comments apart, and few enough to survive a change to the end of one.

Version = tuple[str, str]  # A commit, and the file's path in it.
Comment = tuple[str, str]  # A path, and a text.


def first_commits(
    root: Path, comments: Sequence[Comment], versions: Mapping[str, Sequence[Version]]
) -> dict[Comment, str]:
    """A commit that has the comment, where the version before lacks it.

    Left out are uncommitted comments, and those that need a version that git cannot read.
    """
    patterns = {comment: r"\W+".join(re.findall(r"\w+", comment[1])[:_WORDS]) for comment in comments}
    bounds = {comment: (0, len(versions[comment[0]])) for comment in comments if patterns[comment]}
    while True:
        asked: dict[tuple[str, int], list[Comment]] = defaultdict(list)
        for comment, (low, high) in bounds.items():
            if low < high:
                asked[comment[0], (low + high) // 2].append(comment)
        if not asked:
            break
        blobs = read_blobs(root, [versions[path][middle] for path, middle in asked])
        for ((_, middle), waiting), blob in zip(asked.items(), blobs, strict=True):
            text = decode(blob or b"")
            for comment in waiting:
                low, high = bounds.pop(comment)
                if blob is not None:
                    bounds[comment] = (low, middle) if re.search(patterns[comment], text) else (middle + 1, high)
    return {key: versions[key[0]][first][0] for key, (first, _) in bounds.items() if first < len(versions[key[0]])}
