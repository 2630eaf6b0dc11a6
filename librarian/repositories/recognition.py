"""Checks whether the repository on disk is the same one that a ledger belongs to."""

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from librarian.digest import digest
from librarian.engine.observation import Observation
from librarian.errors import LibrarianError
from librarian.model.citation import Citation
from librarian.repositories.ledger_folders import Family, source_of
from librarian.sources import git, remote
from librarian.sources.refs import peel
from librarian.sources.remote_names import remote_name, usual_urls
from librarian.sources.secrets import mask
from librarian.store import registry
from librarian.store.home import Repository
from librarian.store.identity import Identity
from librarian.store.ledger import NOTE
from librarian.text import decode, lines_of

# `init` and `clone` write these, and little else does. Moving their folder changes neither inode nor ctime.
_LASTING = ("config", "description", "info/exclude", "objects/info")
_EARLY_DEPTH = 1000  # So old a commit is in every clone. Finding the root would take a walk of all history.


def first_stat(repository: Repository) -> str | None:
    """Changes when the repository is replaced, or its remote is. Every query asks, so it runs no git."""
    if not (source := source_of(repository)):
        return None
    git_dir = source if repository.origin else source / ".git"
    try:
        if git_dir.is_file():  # A linked worktree or a submodule.
            git_dir = source / os.fsdecode(git_dir.read_bytes()).removeprefix("gitdir: ").strip()
            if (git_dir / "commondir").exists():
                git_dir /= os.fsdecode((git_dir / "commondir").read_bytes()).strip()
        elif not git_dir.exists():
            return _stat(source)
    except OSError:
        return None
    return _stat(git_dir / "config")


def _stat(path: Path) -> str | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return f"{found.st_ino} {found.st_ctime_ns}"


class CheckoutProbe:
    """Identifying facts about a checkout, which need not be registered. Each is read when first needed."""

    def __init__(self, repository: Repository) -> None:
        self.repository, self._source = repository, source_of(repository)
        self._folder = self._source or repository.root
        found = git.locate(self._folder) if self._folder.is_dir() else None
        self.git_dir = found.common_dir if found and found.root == self._folder else None
        self._held: dict[str, bool] = {}

    @cached_property
    def place(self) -> str:
        if self.repository.worktree and self.git_dir:
            return str(self.git_dir.parent if self.git_dir.name == ".git" else self.git_dir)
        return self.repository.origin or str(self.repository.root)

    @cached_property
    def stats(self) -> list[str]:
        paths = [self.git_dir / name for name in _LASTING] if self.git_dir else [self._folder]
        return [stat for stat in map(_stat, paths) if stat] if self._source else []

    @cached_property
    def remote(self) -> str:
        return remote_name(self._url, Path(self.place))

    def identity(self, before: Identity) -> Identity:
        """What cannot be seen now, as in the middle of a clone, is kept from `before`."""
        last, early = (self._commits[0], self._commits[-1]) if self._commits else ("", "")
        early = ("" if self._is_shallow else early) or before.early_commit
        named, inode = self.remote or before.remote, self._folder.stat().st_ino
        return Identity(self.place, self.stats, named, early, last or before.last_commit, {}, inode)

    def has_git_dir_of(self, family: Family) -> bool:
        return bool(family.stored and set(family.stored.stats) & set(self.stats))

    def is_at_place_of(self, family: Family) -> bool:
        return family.id == self.repository.family or family.identity.place == self.place

    def is_same(self, family: Family) -> bool:
        """False where it is not sure. Forks, and projects from one template, share commits but not their remote."""
        if self.has_git_dir_of(family):
            return not self._is_refilled(family.stored.remote if family.stored else "", family)
        if family.stored and self.remote and family.stored.remote and not self._has_remote(family.stored.remote):
            return False
        then = family.identity
        if self.remote and then.remote:
            return self._may_share_history(then) if self._has_remote(then.remote) else self._was_indexed(family)
        if then.last_commit and self.git_dir:
            return self.holds([then.last_commit])
        if then.files:
            return self._has_files(family)
        if self.is_at_place_of(family):
            return bool(family.checkouts and not family.ledger.counts().get(NOTE)) or self._bears_out(family)
        return family.id in self._families_of_url

    def is_related(self, family: Family) -> bool:
        """Whether a person might want it here, though it is not known to be the same."""
        then = family.identity
        is_namesake = family.name == self.repository.family.rpartition("-")[0]
        is_near = self.is_at_place_of(family) or is_namesake or self._has_remote(then.remote)
        return is_near or self.holds([then.early_commit, then.last_commit])

    def holds(self, commits: Iterable[str]) -> bool:
        """Any of them. Asking once for many saves a git process for each."""
        wanted = [each for each in commits if each and self.git_dir]
        new = [each for each in wanted if each not in self._held]
        self._held.update(zip(new, map(bool, peel(self._folder, new)), strict=True))
        return any(self._held[each] for each in wanted)

    def _has_remote(self, known: str) -> bool:
        return bool(known) and known in (self.remote, *map(digest, usual_urls(self._url)))

    def _may_share_history(self, then: Identity) -> bool:
        """A URL can be reused too. The last commit may never have been pushed, so an early one decides."""
        is_unknown = self._is_shallow or not (self._commits and then.early_commit)
        return is_unknown or self.holds([then.early_commit, then.last_commit])

    def _is_refilled(self, remote_then: str, family: Family) -> bool:
        """A CI runner points one git directory at another remote, and checks out a history with nothing in common."""
        if not (remote_then and self.remote) or self._has_remote(remote_then) or self._is_shallow or not self._commits:
            return False
        known = [each for each in (family.identity.early_commit, family.identity.last_commit) if self.holds([each])]
        try:
            return bool(known) and not git.run(self._folder, "merge-base", "HEAD", *known)
        except git.GitError:  # That is how it says that there is none.
            return True

    def _was_indexed(self, family: Family) -> bool:
        """With no stats stored: whether this git directory was here at the last build, under another remote."""
        built, created = family.manifest, min((int(stat.split()[1]) / 1e9 for stat in self.stats), default=0)
        is_older = bool(built and created < built.observed_at)
        return is_older and self.is_at_place_of(family) and self.holds([family.identity.last_commit])

    def _has_files(self, family: Family) -> bool:
        """Half of those last indexed. In what may be the same plain folder, they may have been edited."""
        then, is_here = family.identity, self.is_at_place_of(family)
        is_same_folder = then.inode == self._folder.stat().st_ino or (is_here and not then.inode)
        if not (is_here or is_same_folder):
            return False
        now = self._observed.tree.content_hashes()
        # Its git directory is not this one, and a folder's inode outlasts its contents and is reused.
        contents, paths = set(now.values()), now if is_here and is_same_folder and not then.had_git else {}
        return 2 * sum(content in contents or path in paths for path, content in then.files.items()) >= len(then.files)

    def _bears_out(self, family: Family) -> bool:
        """With only the ledger to go by: it holds the last report's commit, or half of the cited lines."""
        if not self._source:
            return True
        reports = family.ledger.entries(kind="report")
        if reports and self.holds([reports[-1].stored["commit"]]):
            return True
        cited = [Citation(**each) for note in family.ledger.entries(kind=NOTE) for each in note.stored["citations"]]
        return bool(cited) and 2 * sum(map(self._has_lines, cited)) >= len(cited)

    def _has_lines(self, citation: Citation) -> bool:
        tree = self._observed.tree
        data = tree.read(citation.path) if citation.path in tree.entries else None
        return bool(data and citation.find(lines_of(mask(decode(data), citation.path).text)))

    @cached_property
    def _observed(self) -> Observation:
        return Observation(replace(self.repository, name="-"))  # No checkout has this name, so none is written to.

    @cached_property
    def _url(self) -> str:
        if not self._source:
            return self.repository.origin or ""
        return remote.origin_of(self._folder) if self.git_dir else ""

    @cached_property
    def _families_of_url(self) -> set[str]:
        """Those that it would have had, had it been registered by its remote's URL."""
        urls = [url + ending for url in usual_urls(self._url) for ending in ("", ".git", "/")]
        return {registry.family_of(registry.name_in(url), url) for url in urls}

    @cached_property
    def _commits(self) -> list[str]:
        asked = ("--first-parent", f"--max-count={_EARLY_DEPTH}", "--ignore-missing", "HEAD", "--")
        try:
            return git.run(self._folder, "rev-list", *asked).decode().split() if self.git_dir else []
        except LibrarianError:  # The build reports a history that cannot be read.
            return []

    @cached_property
    def _is_shallow(self) -> bool:
        return bool(self.git_dir and (self.git_dir / "shallow").exists())
