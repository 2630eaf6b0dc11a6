"""The folders under the home's `repositories/`. Each holds one repository's ledger, shared by its worktrees."""

import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from librarian.errors import LibrarianError
from librarian.sources import remote
from librarian.sources.remote_names import remote_name
from librarian.store import registry
from librarian.store.home import Home, Repository
from librarian.store.identity import Identity, read_identity
from librarian.store.ledger import Ledger
from librarian.store.snapshots import Manifest, newest_manifest

_SAMPLED_FILES = 50


@dataclass(frozen=True)
class Family:
    home: Home
    id: str
    checkouts: list[Repository]  # The main one first.

    @property
    def folder(self) -> Path:
        return self._owner.family_folder

    @property
    def ledger(self) -> Ledger:
        return Ledger(self._owner)

    @property
    def name(self) -> str:
        return self.checkouts[0].name if self.checkouts else self.id.rpartition("-")[0]

    @property
    def is_stray(self) -> bool:
        """No checkout of it is registered, or none is on disk."""
        return not any(map(self._is_there, self.checkouts))

    @cached_property
    def stored(self) -> Identity | None:
        return read_identity(self.folder)

    @cached_property
    def manifest(self) -> Manifest | None:
        with suppress(LibrarianError):  # An index that cannot be read can still be removed.
            return next(filter(None, map(newest_manifest, self.checkouts)), None)
        return None

    @cached_property
    def identity(self) -> Identity:
        """With what its last build saw."""
        known = self.stored or Identity()
        if not self.stored and self.checkouts:
            origin, root = self.checkouts[0].origin, self.checkouts[0].root
            url = origin if origin and remote.is_url(origin) else ""
            known = Identity(origin or str(root), remote=remote_name(url, root) or self._hashed_remote)
        if not self.manifest:
            return known
        files = sorted(self.manifest.files.items(), key=lambda item: item[1])[:_SAMPLED_FILES]
        return replace(known, last_commit=self.manifest.commit or known.last_commit, files=dict(files))

    def _is_there(self, checkout: Repository) -> bool:
        """A folder that has lost its `.git` is what a checkout leaves behind, until it is used as a plain folder."""
        source = source_of(checkout)
        if source is None or os.path.exists(source if checkout.origin else source / ".git"):
            return True
        had_git = self.stored.had_git if self.stored else self.manifest and self.manifest.commit
        return os.path.exists(source) and not had_git

    @property
    def _hashed_remote(self) -> str:
        """Homes from before identities have only a digest of the URL as it was spelled."""
        file = self.checkouts[0].folder / "remote"
        return file.read_text() if file.exists() else ""

    @property
    def _owner(self) -> Repository:
        return Repository(self.home, self.id, self.home.path, self.id)


def families(home: Home) -> dict[str, Family]:
    members = defaultdict(list)
    for repository in sorted(registry.registered(home).values(), key=lambda each: bool(each.worktree)):
        members[repository.family].append(repository)
    kept = (file.parent.name for file in home.path.glob("repositories/*/ledger.sqlite"))
    return {name: Family(home, name, members[name]) for name in sorted({*members, *kept})}


def source_of(repository: Repository) -> Path | None:
    """The user's own folder, which for a bare repository is not `root`. None for a URL."""
    if not repository.origin:
        return repository.root
    return None if remote.is_url(repository.origin) else Path(repository.origin)
