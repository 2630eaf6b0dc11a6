"""Steps that read tags, branches and worktrees."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from librarian.digest import digest
from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.features.history.ancestry import unseen_ancestors
from librarian.features.history.branches import Branch, has_landed, plain_subject, short_name, split_default
from librarian.features.history.commit_rows import MICROSECONDS, commit_of, load_rows
from librarian.model.source import Source
from librarian.model.staleness import Domain
from librarian.shipped import sql
from librarian.sources.git import GitError
from librarian.sources.history import Commit, unmerged
from librarian.sources.refs import peel
from librarian.text import decode_path

MOST_BRANCHES = 100  # Each costs a walk over its commits. The rest are listed without their files.
MOST_COMMITS = 500  # A branch with more is another line of development, such as an old release.
IDLE_DAYS = 90  # After this long GitHub calls a branch stale.
_DAY_SECONDS = 86_400
_VERSION = re.compile(
    r"(?:\d+[._]\d+|(?:^|[/@-])[vr]\d+)[\d._]*(?P<early>[-+._]?(?:a|b|rc|pre|dev|next|canary|m\d))?", re.I
)


@step(Stage.INFER, Domain.HISTORY, reads=("commits", "commit_facts"), sources=(Source.REFS,))
def releases(context: Context) -> None:
    """Each version tag reachable from HEAD, with the commits first released in it."""
    tags = {short_name(r.name): r.object for r in context.observed.named_refs.refs if r.name.startswith("refs/tags/")}
    versions = {name: match for name in tags if (match := _VERSION.search(name[:200]))}
    targets = peel(context.observed.repository.root, [tags[name] for name in versions])
    found = context.db.tuples(sql("queries/history/tagged_commits"), commits=json.dumps(targets)) if targets else []
    commits = {commit: (position, at) for commit, position, at in found}
    # Final versions take their commits first: "since 2.0" is of more use than "since 2.0rc1".
    reached = sorted(
        (bool(versions[name]["early"]), commits[commit][0], name, commit)
        for name, commit in zip(versions, targets, strict=True)
        if commit and commit in commits
    )
    last = max((position for position, _ in commits.values()), default=-1)
    released = "FROM commits JOIN commit_facts ON commit = id WHERE position <= $last"

    def rows(_: list[str]) -> Iterator[tuple[Any, ...]]:
        parents, seen = dict(context.db.tuples(f"SELECT id, parents {released}", last=last)), set[str]()
        for is_early, position, name, commit in reached:
            yield name, commit, position, commits[commit][1], is_early, sorted(unseen_ancestors(parents, commit, seen))

    # One key for all, as each release takes what the others leave. A commit after the last release changes none.
    key = digest(reached, reached and context.db.value(f"SELECT sum(hash(id, parents)) {released}", last=last))
    context.db.replace_parts("releases", "name", {name: key for _, _, name, _ in reached}, rows)


@step(Stage.OBSERVE, Domain.HISTORY, reads=("commits",), sources=(Source.GIT, Source.REFS))
def branches(context: Context) -> None:
    """Each branch and worktree other than the default branch, with the files that its own commits changed."""
    root, named = context.observed.repository.root, context.observed.named_refs
    here = decode_path(os.fsencode(root))
    bases, others = split_default(named.refs, here)
    graph, problem = {}, named.problem
    try:
        if bases and others:
            graph = unmerged(root, (each.tip for each in others), (each.tip for each in bases))
    except GitError as error:
        problem = str(error).partition(": ")[2]
    parents = {commit: own for commit, (_, own) in graph.items()}
    head_at = (
        context.db.value(
            "SELECT epoch(committed_at)::BIGINT FROM commits WHERE id = $id", id=context.observed.refs.head
        )
        or 0
    )
    listed = [branch for branch in others if bases and (branch.tip in graph or branch.worktree not in (None, here))]
    listed.sort(key=lambda branch: (not branch.worktree, -graph.get(branch.tip, (0,))[0], branch.name))
    ahead = {branch: sorted(unseen_ancestors(parents, branch.tip, set())) for branch in listed[:MOST_BRANCHES]}
    wanted = {commit for own in ahead.values() if len(own) <= MOST_COMMITS for commit in own}
    loaded = {commit.id: commit for commit in map(commit_of, load_rows(context, sorted(wanted)))}
    landed_at: dict[str, int] = {}
    if loaded:
        since = min(commit.authored_at for commit in loaded.values())
        for commit, subject, at in context.db.tuples(sql("queries/history/subjects_since"), since=since):
            if commit not in graph:
                landed_at[plain_subject(subject)] = at

    def describe(branch: Branch) -> tuple[Any, ...]:
        own = ahead.get(branch)
        is_read = own is not None and len(own) <= MOST_COMMITS
        work = [loaded[commit] for commit in own or () if is_read and len(parents[commit]) < 2]
        last = graph[branch.tip][0] if branch.tip in graph else None
        if has_landed(((commit.subject, commit.authored_at) for commit in work), landed_at):
            state = "landed"
        elif last is not None and not branch.worktree and head_at - last > IDLE_DAYS * _DAY_SECONDS:
            state = "idle"
        else:
            state = "active" if is_read else "unread"
        place = (None, True) if branch.worktree == here else (branch.worktree, False)
        size = None if own is None else len(own)
        return branch.name, branch.tip, *place, state, size, last and last * MICROSECONDS, *_summary(work)

    unreadable: tuple[Any, ...] = "", "", None, False, "unreadable", None, None, [], [], problem
    context.db.replace("branches", [unreadable] if problem else map(describe, listed))


def _summary(work: list[Commit]) -> tuple[Any, ...]:
    """Its authors, its files with the commits that changed each, and its latest subject."""
    touched = defaultdict(set)
    for commit in work:
        for change in commit.changes:
            for path in filter(None, (change.path, change.old_path)):
                touched[path].add(commit.id)
    files = [(path, sorted(ids)) for path, ids in sorted(touched.items())]
    latest = max(work, key=lambda commit: (commit.committed_at, commit.id)).subject if work else None
    return sorted({commit.author_name for commit in work}), files, latest
