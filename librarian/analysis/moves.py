"""Recognises a registered repository at another path: one that was moved, or checked out anew beside a cached home."""

from dataclasses import replace

from librarian.digest import digest
from librarian.sources import remote
from librarian.sources.refs import peel
from librarian.store import registry
from librarian.store.cache import copy_cache
from librarian.store.files import exclusive_lock, write_atomically
from librarian.store.home import Repository
from librarian.store.snapshots import current_manifest

_REMOTE_FILE = "remote"


def remember_remote(repository: Repository) -> None:
    """Shallow clones of one repository may have no commit in common, but they have this."""
    if mark := _remote_mark(repository):
        write_atomically(repository.folder / _REMOTE_FILE, mark, durable=False)


def take_over(candidate: Repository, known: dict[str, Repository]) -> Repository | None:
    """Gives an unregistered checkout the name, index and ledger of the one that it replaces, if that one is gone."""
    if candidate.origin or candidate.worktree or candidate.family_folder.exists():
        return None
    gone = [other for other in known.values() if not (other.origin or other.worktree or (other.root / ".git").exists())]
    matches = _same_repository(candidate, gone)
    if len(matches) != 1:
        return None
    before = matches[0]
    with exclusive_lock(before.lock_file), registry.editing(before.home) as current:
        if current.get(before.name) == before:
            if before.family_folder.exists():
                before.family_folder.rename(candidate.family_folder)
            for name, other in current.items():
                if other.family == before.family:
                    current[name] = replace(other, family=candidate.family)
            current[before.name] = replace(before, root=candidate.root, family=candidate.family)
        return next((other for other in current.values() if other.root == candidate.root), None)


def lend_cache(candidate: Repository, known: dict[str, Repository]) -> None:
    """A second clone keeps a ledger of its own, and starts with what the first has already parsed."""
    if not candidate.cache_file.exists():
        lenders = [other for other in known.values() if other.cache_file.exists()]
        if matches := _same_repository(candidate, lenders):
            copy_cache(matches[0].cache_file, candidate.cache_file)


def _same_repository(candidate: Repository, others: list[Repository]) -> list[Repository]:
    """By their remotes where both have one, since two projects from one template share commits. Else by history."""
    if not others or not (candidate.root / ".git").exists():
        return []
    own, matches, last_indexed = _remote_mark(candidate), [], {}
    for other in others:
        file = other.folder / _REMOTE_FILE
        if own and file.exists():
            matches += [other] if file.read_text() == own else []
        elif (manifest := current_manifest(other)) and manifest.commit:
            last_indexed[other] = manifest.commit
    present = peel(candidate.root, list(last_indexed.values()))
    return matches + [other for other, commit in zip(last_indexed, present, strict=True) if commit]


def _remote_mark(repository: Repository) -> str | None:
    if not (repository.root / ".git").exists():
        return None
    named = remote.origin_of(repository.root).rstrip("/").removesuffix(".git")
    return digest(named) if named else None
