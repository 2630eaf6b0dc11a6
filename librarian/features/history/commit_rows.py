"""Reads commits as rows of the table `commits`: from the cache, or else from git on all cores."""

import pickle
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from librarian.batches import batches
from librarian.digest import digest
from librarian.engine.workers import Job, result_of
from librarian.features.history import messages
from librarian.sources.git import GitError
from librarian.sources.history import Change, Commit, Logged, commit_ids, log_commits, with_renames
from librarian.sources.objects import Inventory, readable_ancestors
from librarian.sources.refs import Refs
from librarian.store.cache import pack, unpack

if TYPE_CHECKING:  # Worker processes import this module, and need no database.
    from librarian.engine.context import Context

MICROSECONDS = 1_000_000
_COMMITS_A_JOB = 2_500  # About a third of a second. It bounds the memory too.

Row = tuple[Any, ...]  # Of plain tuples and lists, which are pickled several times faster than named ones.
_Read = list[tuple[Logged, Row]]  # Each with its parsed message.


def reachable(context: "Context") -> list[str]:
    """HEAD and its ancestors. Git walks only from the last HEAD that was listed, if this one descends from it."""
    repository, refs = context.observed.repository, context.observed.refs
    if not refs.head:
        return []
    key = digest(repository.name, refs.boundary)
    known = (context.cache.get("ancestors", key) or b"").hex(" ", len(refs.head) // 2).split()
    try:
        ids = commit_ids(repository.root, refs.head, known)
    except GitError:
        return readable_ancestors(repository.root, refs.head, refs.boundary)
    packed = pickle.dumps(bytes.fromhex("".join(ids)))  # As `pack` does, less the attempt to compress hashes.
    context.cache.put("ancestors", [(repository.name, key, packed)])
    return ids


def commit_keys(context: "Context", ids: list[str]) -> dict[str, str]:
    """What git shows of a commit depends on how much of the repository it has."""
    refs = context.observed.refs
    keys = dict.fromkeys(ids, shared := f"{bool(refs.filtered_packs):d}{context.observed.is_treeless:d}")
    keys.update((commit, f"{shared} cut") for commit in refs.boundary if commit in keys)
    return keys


def load_rows(context: "Context", ids: list[str]) -> Iterator[Row]:
    """In no particular order. Times are in microseconds, as tables take them."""
    root, keys, wanted = context.observed.repository.root, commit_keys(context, ids), list[str]()
    for batch in batches(ids, _COMMITS_A_JOB):
        found = {row[0]: row for _, row in context.cache.get_many("commits", [c + keys[c] for c in batch])}
        wanted += (commit for commit in batch if commit not in found)
        yield from found.values()
    inventory = Inventory(root, bool(context.observed.refs.filtered_packs))
    for read in _read_all(context, wanted):
        commits = with_renames(root, [logged for logged, _ in read], inventory)
        rows = {commit.id: _row(commit, parsed) for commit, (_, parsed) in zip(commits, read, strict=True)}
        whole = ((c.id + keys[c.id], rows[c.id]) for c in commits if not c.unread)
        context.cache.put("commits", ((key, key, pack(row)) for key, row in whole))
        context.work["commits"] += len(rows)
        yield from rows.values()


def commit_of(row: Row) -> Commit:
    commit = Commit(*row[:-1])
    return commit._replace(changes=list(map(Change._make, commit.changes)))


def _row(commit: Commit, parsed: Row) -> Row:
    times = commit.authored_at * MICROSECONDS, commit.committed_at * MICROSECONDS
    return *commit[:4], *times, commit.subject, commit.body, list(map(tuple, commit.changes)), commit.unread, parsed


def _read_all(context: "Context", ids: list[str]) -> Iterator[_Read]:
    observed, workers, jobs = context.observed, context.workers, deque[Job]()
    for batch in batches(ids, _COMMITS_A_JOB):
        call = observed.repository.root, batch, observed.refs, observed.is_treeless
        if workers.count > 1 and len(ids) > _COMMITS_A_JOB:
            jobs.append(workers.submit(_read, call))
        else:
            yield _read(*call)
        if len(jobs) > workers.count:
            yield unpack(result_of(jobs.popleft(), 0))
    while jobs:
        yield unpack(result_of(jobs.popleft(), 0))


def _read(root: Path, ids: list[str], refs: Refs, treeless: bool) -> _Read:
    logged = log_commits(root, ids, refs, treeless)
    return [(each, tuple(messages.parse(each.commit.subject, each.commit.body))) for each in logged]
