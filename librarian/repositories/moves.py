"""Keeps each ledger with its repository, when that is moved, cloned again, or replaced by another at its path."""

import shutil
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from librarian.errors import BadInput, LibrarianError
from librarian.progress import Say
from librarian.repositories.ledger_folders import Family, families, source_of
from librarian.repositories.recognition import CheckoutProbe, first_stat
from librarian.store import registry
from librarian.store.cache import copy_cache
from librarian.store.files import exclusive_lock
from librarian.store.home import Home, Repository
from librarian.store.identity import Identity, write_identity
from librarian.store.ledger import NOTE, Ledger
from librarian.store.note_removal import erase_removed
from librarian.text import counted, shared_start


def settle(now: CheckoutProbe, say: Say) -> bool:
    """Gives a checkout its own ledger and no other. Returns whether it set one aside."""
    foreign = None
    if any(_misplaced(now)):
        with _moving(now.repository.home):
            foreign, own = _misplaced(now)  # Again, as another process may have been first.
            if foreign:
                _set_aside(foreign, now.place)
            if own:
                place = own.identity.place or own.id
                _hand_over(own, now)
                say(f"This repository was known at {place}, and keeps its ledger.")
    with suppress(OSError):  # A home that cannot be written still answers.
        _remember(now)
    return bool(foreign)


def has_moved_here(now: CheckoutProbe) -> bool:
    """Whether it is a registered repository, at a new place."""
    own = _misplaced(now)[1]
    return bool(own and own.checkouts)


def stray_ledgers(home: Home) -> list[tuple[Family, dict[str, int] | None]]:
    """Those with entries and no checkout, each with its counts by kind, or None if it cannot be read."""
    found = [(family, _counts(family)) for family in families(home).values() if family.is_stray]
    return [(family, counts) for family, counts in found if counts != {}]


def stray_advice(repository: Repository) -> list[tuple[str, str]]:
    """For each stray ledger that may be this repository's: what it is, and the command that attaches it."""
    strays = [(family, counts) for family, counts in stray_ledgers(repository.home) if family.id != repository.family]
    if not strays:
        return []
    now = CheckoutProbe(repository)
    now.holds(commit for each, _ in strays for commit in (each.identity.early_commit, each.identity.last_commit))
    return [_advice(family, counts, repository) for family, counts in strays if counts and now.is_related(family)]


def left_notes_advice(repository: Repository) -> list[tuple[str, str]]:
    """As `stray_advice`, but only for notes that a clone of the same remote has left. It runs no git."""
    others = families(repository.home)
    own = others.pop(repository.family, None)
    if not (own and own.stored and own.stored.remote):
        return []
    gone = [family for family in others.values() if family.is_stray]
    strays = [(each, _counts(each)) for each in gone if each.stored and each.stored.remote == own.stored.remote]
    return [_advice(family, counts, repository) for family, counts in strays if counts and counts.get(NOTE)]


def _advice(family: Family, counts: dict[str, int], repository: Repository) -> tuple[str, str]:
    moved = " If that checkout has only moved, `librarian refresh` in it finds the ledger." if family.checkouts else ""
    return (
        f"A ledger from {family.identity.place or family.name} has no checkout, and is not in use."
        f" It has {counted(counts.get(NOTE, 0), 'note')} in {counted(sum(counts.values()), 'entry', 'entries')}."
        + moved,
        f"If it is this repository's: librarian repos attach {family.id} --repo {repository.name}",
    )


def attach(wanted: str, repository: Repository) -> dict[str, int]:
    """Merges a stray ledger into the checkout's. Returns its counts by kind."""
    with _moving(repository.home):
        family = _stray(repository.home, wanted)
        if family.id == repository.family:
            raise BadInput(f"{wanted} is already the ledger of {repository.name}")
        counts, now = family.ledger.counts(), CheckoutProbe(repository)
        _hand_over(family, now)
        _remember(now)
    return counts


def purge(home: Home, wanted: str) -> None:
    with _moving(home):
        family = _stray(home, wanted)
        with _locked(family.checkouts), registry.editing(home) as known:
            for checkout in family.checkouts:
                drop(checkout, known)
            shutil.rmtree(family.folder)


def retire(family: Family) -> None:
    """Keeps the ledger, with what its repository can be recognised by, and deletes what can be rebuilt."""
    if not family.ledger.path.exists():
        shutil.rmtree(family.folder, ignore_errors=True)
        return
    write_identity(family.folder, family.identity)
    for path in family.folder.iterdir():
        if not path.name.startswith("ledger"):
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def drop(checkout: Repository, known: dict[str, Repository]) -> None:
    """Takes it out of the registry, with its index and Librarian's own working copy."""
    known.pop(checkout.name, None)
    for path in (checkout.folder, *([checkout.root] if checkout.origin else [])):
        if path.exists():
            shutil.rmtree(path)


def greet_clone(now: CheckoutProbe, say: Say) -> None:
    """A second clone keeps a ledger of its own, and starts with what the first has already parsed."""
    candidate = now.repository
    if candidate.cache_file.exists():
        return
    others = [each for each in families(candidate.home).values() if each.checkouts and each.id != candidate.family]
    first = next(iter(_same(now, [each for each in others if each.checkouts[0].cache_file.exists()])), None)
    if first:
        copy_cache(first.checkouts[0].cache_file, candidate.cache_file)
        if not first.is_stray and (notes := (_counts(first) or {}).get(NOTE)):
            say(f"{first.name} is another clone of this repository, and its own ledger has {counted(notes, 'note')}.")
            say(f"To copy notes: librarian notes export --repo {first.name} --out FILE; librarian notes import FILE")


def _misplaced(now: CheckoutProbe) -> tuple[Family | None, Family | None]:
    """Another repository's ledger that is in its place, and its own that is elsewhere."""
    others = families(now.repository.home)
    here = others.pop(now.repository.family, None)
    foreign = here if here and not now.is_same(here) else None
    found = _same(now, [family for family in others.values() if _is_free(family, now)])
    if here and not foreign and here.ledger.counts():  # Only a person merges the ledgers of two clones.
        found = [family for family in found if now.has_git_dir_of(family) or now.is_at_place_of(family)]

    def nearness(family: Family) -> tuple[bool, int]:
        """Of two clones in a folder that was copied elsewhere, each has kept the end of its path."""
        shared = shared_start(Path(family.identity.place).parts[::-1], Path(now.place).parts[::-1])
        return now.has_git_dir_of(family), shared

    best = [family for family in found if nearness(family) == max(map(nearness, found))]
    return foreign, best[0] if len(best) == 1 else None


def _is_free(family: Family, now: CheckoutProbe) -> bool:
    """Its checkout is gone, or is the one at hand: moved, or registered by another spelling of its URL."""
    if family.is_stray:
        return True
    if now.has_git_dir_of(family):
        return first_stat(family.checkouts[0]) not in now.stats or bool(family.checkouts[0].worktree)
    return not (source_of(now.repository) or source_of(family.checkouts[0]))


def _same(now: CheckoutProbe, candidates: list[Family]) -> list[Family]:
    """A ledger that cannot be read is no reason to refuse another repository."""
    now.holds(
        each.identity.last_commit for each in candidates if not (each.stored and each.stored.remote and now.remote)
    )
    found = []
    for family in candidates:
        with suppress(LibrarianError):
            found += [family] if now.is_same(family) else []
    return found


def _set_aside(family: Family, place: str) -> None:
    """Its checkouts stay registered, for the repository that is there now, and lose their indexes."""
    identity = replace(family.identity, place=family.identity.place or place)
    aside = Family(family.home, registry.family_of(family.name, f"{family.id} {time.time_ns()}"), [])
    with _locked(family.checkouts):
        if family.folder.exists():
            write_identity(family.folder, identity)
        for checkout in family.checkouts:
            shutil.rmtree(checkout.folder, ignore_errors=True)
            checkout.folder.mkdir(parents=True, exist_ok=True)
        if family.folder.exists():
            family.folder.rename(aside.folder)
            retire(aside)


def _hand_over(family: Family, now: CheckoutProbe) -> None:
    """A checkout that is not registered takes over the name and the index too."""
    target, identity = now.repository, family.identity
    main = replace(target, root=Path(now.place), worktree=None) if target.worktree else target
    with _locked(family.checkouts), registry.editing(target.home) as known:
        if family.folder.exists() and not target.family_folder.exists():
            write_identity(family.folder, replace(identity, stats=now.stats, remote=now.remote or identity.remote))
            family.folder.rename(target.family_folder)
        elif family.ledger.path.exists():
            Ledger(target).take_in(family.ledger)
        shutil.rmtree(family.folder, ignore_errors=True)
        is_new = (main.root / ".git").exists() or not target.worktree
        is_new &= all(each.root != main.root for each in known.values())
        for checkout in family.checkouts:
            if checkout.worktree and now.git_dir:
                record = now.git_dir / "worktrees" / Path(checkout.worktree).name
                known[checkout.name] = replace(checkout, family=target.family, worktree=str(record))
            elif is_new:
                known[checkout.name] = replace(main, name=checkout.name, vectors=checkout.vectors)
                if checkout.origin:
                    shutil.rmtree(checkout.root, ignore_errors=True)
            else:
                drop(checkout, known)
    erase_removed(target)


def _remember(now: CheckoutProbe) -> None:
    repository = now.repository
    repository.home.create()
    before = Family(repository.home, repository.family, []).stored or Identity()
    write_identity(repository.family_folder, now.identity(before))


def _stray(home: Home, wanted: str) -> Family:
    strays = [family for family, _ in stray_ledgers(home)]
    named = [each for each in strays if each.id == wanted] or [each for each in strays if each.name == wanted]
    if len(named) > 1:
        raise BadInput(f"{len(named)} ledgers are called {wanted}. Give one of: {', '.join(each.id for each in named)}")
    if not named:
        raise BadInput(f"{wanted[:80]!r} is not one of the ledgers with no checkout. See: librarian repos")
    return named[0]


def _counts(family: Family) -> dict[str, int] | None:
    try:
        return family.ledger.counts()
    except LibrarianError:
        return None


def _moving(home: Home) -> AbstractContextManager[None]:
    """Taken before any checkout's lock, and that before the registry's."""
    return exclusive_lock(home.path / "locks" / "ledgers+.lock")


@contextmanager
def _locked(checkouts: list[Repository]) -> Iterator[None]:
    with ExitStack() as stack:
        for checkout in sorted(checkouts, key=lambda each: each.name):
            stack.enter_context(exclusive_lock(checkout.lock_file))
        yield
