"""Finds, registers, fetches and removes repositories, given a name, path or URL."""

import json
import os
import shutil
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from librarian import progress
from librarian.errors import BadInput, NotIndexed
from librarian.progress import Say
from librarian.repositories import moves
from librarian.repositories.ledger_folders import Family, families, source_of
from librarian.repositories.recognition import CheckoutProbe, first_stat
from librarian.sources import git, remote
from librarian.sources.secrets import mask
from librarian.store import registry
from librarian.store.files import exclusive_lock, write_atomically
from librarian.store.home import Home, Repository
from librarian.store.identity import read_identity
from librarian.text import did_you_mean


@dataclass(frozen=True)
class Fetch:
    at: float = 0.0
    error: str | None = None
    failures: int = 0  # In a row.
    failing_since: float = 0.0


def find(home: Home, wanted: str | None, say: Say = progress.say) -> Repository:
    """By name, or by a folder in it. A new worktree of a known repository, or its new place, is registered here."""
    return verified(_find(home, wanted, say), say)


def verified(repository: Repository, say: Say = progress.say) -> Repository:
    """If another repository has taken its place on disk, that one starts with no index and not with its ledger."""
    stored, stat = read_identity(repository.family_folder), first_stat(repository)
    if stat is None or (stored and stored.stats[:1] == [stat]):
        return repository
    try:
        now = _describe(repository.home, source_of(repository) or repository.root)
    except git.GitError:  # Each reply says that the index cannot be verified, and why.
        return repository
    is_relinked = now.root == repository.root and now.worktree != repository.worktree
    if moves.settle(CheckoutProbe(now if is_relinked else repository), say) and not is_relinked:
        say(f"{repository.origin or repository.root} does not seem to be the repository that was indexed there.")
        _say_strays(repository, say)
    if is_relinked:
        if (row := _registered_as(now, registry.registered(now.home))) and row.family != now.family:
            forget(row)
        repository = _add(replace(now, name=repository.name, vectors=repository.vectors))
        _say_strays(repository, say)
    return repository


def _say_strays(repository: Repository, say: Say) -> None:
    for advice in moves.stray_advice(repository):
        say(" ".join(advice))


def _find(home: Home, wanted: str | None, say: Say) -> Repository:
    known = registry.registered(home)
    if wanted in known:
        return known[wanted]
    if wanted and remote.is_url(wanted):
        url = remote.without_credentials(wanted)
        if match := next((repository for repository in known.values() if repository.origin == url), None):
            return match
        raise NotIndexed(f"{url} is not indexed. Run: librarian index {url}")
    if wanted and not os.path.exists(os.path.expanduser(wanted)):
        raise BadInput(f"{mask(wanted).text} is neither a registered repository nor a path. {_advice(wanted, known)}")
    folder = _folder(wanted or ".")
    candidate = _describe(home, folder)
    if match := _registered_as(candidate, known):
        return match
    if sibling := next((other for other in known.values() if other.family == candidate.family), None):
        return _add(replace(candidate, vectors=sibling.vectors))
    if not candidate.origin and moves.has_moved_here(now := CheckoutProbe(candidate)):
        moves.settle(now, say)
        moved = _registered_as(candidate, registry.registered(home)) or _add(candidate)
        _say_strays(moved, say)
        return moved
    if git.locate(folder) is None:
        for parent in folder.parents:
            if match := _registered_as(replace(candidate, root=parent), known):
                return match
    shown = candidate.origin or candidate.root
    raise NotIndexed(f"{shown} is not indexed. Run: librarian index {shown}")


def find_exactly(home: Home, wanted: str) -> Repository:
    """By its name, root or origin alone. For deleting, where a folder inside a repository must not stand for it."""
    known = registry.registered(home)
    if wanted in known:
        return known[wanted]
    place = remote.without_credentials(wanted) if remote.is_url(wanted) else wanted and str(_absolute(wanted))
    if match := next((each for each in known.values() if place in (each.origin, str(each.root))), None):
        return match
    raise BadInput(f"No repository is registered as {mask(wanted).text!r}. {_advice(wanted, known)}")


def _advice(wanted: str, known: dict[str, Repository]) -> str:
    return did_you_mean(wanted, known, "See: librarian repos")


def register(home: Home, wanted: str, vectors: bool | None = None, say: Say = print) -> Repository:
    """Registers a path or URL, or finds a name. What has no working tree gets one under the home, up to date."""
    known = registry.registered(home)
    if remote.is_url(wanted):
        url = remote.without_credentials(wanted)
        candidate = _copy_of(home, registry.name_in(url), url)
    elif wanted in known and not Path(wanted).exists():
        candidate = known[wanted]
    else:
        candidate = _describe(home, _folder(wanted))
    if match := _registered_as(candidate, known):
        candidate = verified(match, say)
    if candidate.origin:
        home.create()
        say(f"Fetching {candidate.origin}")
        try:
            fetch(candidate, wanted if remote.is_url(wanted) else None)
        except git.GitError as error:
            if _registered_as(candidate, known):
                raise
            shutil.rmtree(candidate.root, ignore_errors=True)
            raise BadInput(f"{candidate.origin} cannot be fetched: {str(error).partition(': ')[2]}") from error
    if not match and candidate.root.is_dir():
        moves.settle(now := CheckoutProbe(candidate), say)
        moves.greet_clone(now, say)
        candidate = _registered_as(candidate, registry.registered(home)) or candidate
    repository = _add(candidate if vectors is None else replace(candidate, vectors=vectors))
    _say_strays(repository, say)
    return repository


def fetch(repository: Repository, url: str | None = None, timeout: float = remote.FETCH_SECONDS) -> None:
    """Updates Librarian's own working copy, if the repository has one, and remembers how that went."""
    if not repository.origin:
        return
    with exclusive_lock(repository.home.path / "locks" / f"fetch+{repository.family}.lock"):
        before, now = last_fetch(repository), time.time()
        try:
            remote.fetch(repository.root, url or repository.origin, timeout)
        except git.GitError as error:
            _remember(repository, Fetch(now, str(error), before.failures + 1, before.failing_since or now))
            raise
        _remember(repository, Fetch(now))


def last_fetch(repository: Repository) -> Fetch:
    try:
        return Fetch(**json.loads((repository.folder / "fetch.json").read_bytes()))
    except (FileNotFoundError, ValueError):
        return Fetch()


def _remember(repository: Repository, outcome: Fetch) -> None:
    if registry.registered(repository.home).get(repository.name) == repository:
        write_atomically(repository.folder / "fetch.json", json.dumps(asdict(outcome)), durable=False)


def forget(repository: Repository, purge: bool = False) -> None:
    """Deletes all that can be rebuilt. The ledger stays unless `purge` is set."""
    with exclusive_lock(repository.lock_file), registry.editing(repository.home) as known:
        family = families(repository.home).get(repository.family) or Family(repository.home, repository.family, [])
        siblings = [other.name for other in family.checkouts if other.name != repository.name]
        if purge and siblings:
            raise BadInput(f"The ledger is shared with {', '.join(siblings)}. Remove those worktrees' indexes first")
        if purge and family.folder.exists():
            shutil.rmtree(family.folder)
        elif not siblings:
            moves.retire(family)
        moves.drop(repository, known)


def prune_worktrees(home: Home) -> list[str]:
    """Forgets the worktrees that git has removed. One whose folder is only missing, as on an unmounted disk, stays."""
    pruned = []
    for repository in registry.registered(home).values():
        record = Path(repository.worktree) if repository.worktree else None
        if record and not repository.root.exists() and _is_removed(record, repository.root):
            forget(repository)
            pruned.append(repository.name)
    return pruned


def _is_removed(record: Path, root: Path) -> bool:
    """Git keeps a record of each worktree, with its place, until it is removed, moved or pruned."""
    try:
        return (record / (record / "gitdir").read_text().strip()).resolve().parent != root
    except FileNotFoundError:
        return record.parents[1].exists()


def _absolute(text: str) -> Path:
    """Path's own methods raise on an unknown `~user` and on a loop of links."""
    return Path(os.path.realpath(os.path.expanduser(text)))


def _folder(text: str) -> Path:
    path = _absolute(text)
    if not os.path.exists(path):
        raise BadInput(f"{mask(text).text} does not exist")
    if not path.is_dir():
        raise BadInput(f"{text} is a file. Give the folder of a repository")
    return path


def _describe(home: Home, folder: Path) -> Repository:
    location = git.locate(folder)
    if location is None:
        return Repository(home, folder.name, folder, _family(folder / ".git"))
    if location.bare:
        return _copy_of(home, _name(location.root.name), str(location.root))
    record = str(location.git_dir) if location.git_dir != location.common_dir else None
    return Repository(home, location.root.name, location.root, _family(location.common_dir), worktree=record)


def _family(common_dir: Path) -> str:
    return registry.family_of(_name(common_dir.name) or common_dir.parent.name, str(common_dir))


def _copy_of(home: Home, name: str, origin: str) -> Repository:
    family = registry.family_of(name, origin)
    return Repository(home, name, home.clones / family, family, origin)


def _name(folder_name: str) -> str:
    return folder_name.removesuffix(".git")


def _registered_as(candidate: Repository, known: dict[str, Repository]) -> Repository | None:
    return next((repository for repository in known.values() if repository.root == candidate.root), None)


def _add(candidate: Repository) -> Repository:
    with registry.editing(candidate.home) as known:
        same = _registered_as(candidate, known)
        repository = replace(candidate, name=same.name if same else registry.free_name(candidate.name, known))
        if not same:
            # Left under this name by a registry that was lost. It must never answer for another repository.
            shutil.rmtree(repository.folder, ignore_errors=True)
        known[repository.name] = repository
        repository.folder.mkdir(parents=True, exist_ok=True)
    return repository
