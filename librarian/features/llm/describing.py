"""Slow steps that generate LLM summaries. They read a snapshot, hold no build lock, and save to the ledger."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from librarian.digest import digest
from librarian.features.llm.asking import Asker
from librarian.features.llm.client import Client
from librarian.features.llm.plan import Plan
from librarian.features.llm.replies import version
from librarian.features.llm.results import Kind
from librarian.features.llm.subjects import Subject
from librarian.model.gap import Gap
from librarian.model.staleness import Domain
from librarian.progress import Say
from librarian.store.files import exclusive_lock, write_atomically
from librarian.store.home import Repository
from librarian.store.snapshots import current_manifest, open_snapshot

DOMAIN = Domain.SEMANTICS
MARKER = "summarized"


@dataclass(frozen=True)
class Described:
    added: int = 0
    rejected: int = 0  # Statements, in this run.
    stored: int = 0
    version: str = "none"
    gap: Gap | None = None  # Why subjects are still waiting.
    is_finished: bool = True


def summarize(
    repository: Repository, complete: bool, say: Say, again: bool = False, seconds: float = math.inf
) -> Described:
    """Core entities, components, the system and outlines, and with `complete` all entities.

    `again` also asks about what got no usable reply before. `seconds` bounds one go.
    """
    manifest = current_manifest(repository)
    done = _run(repository, lambda plan: plan.summaries(complete), say, again, seconds)
    if manifest and repository.home.settings.llm.enabled and (done.is_finished or done.added):
        reached = _quota(repository, manifest.commit) if done.is_finished else done.version
        write_atomically(repository.folder / MARKER, reached, durable=False)
    return done


def narrate(repository: Repository, say: Say, again: bool = False) -> Described:
    return _run(repository, lambda plan: plan.narratives(), say, again, math.inf)


def is_due(repository: Repository) -> bool:
    """It is settled once for each commit, so an uncommitted edit starts nothing."""
    manifest = current_manifest(repository) if repository.home.settings.llm.enabled else None
    return manifest is not None and headway(repository) != _quota(repository, manifest.commit)


def headway(repository: Repository) -> str:
    """Changes with each go that achieved something, so that only the others need to back off."""
    marker = repository.folder / MARKER
    return marker.read_text() if marker.exists() else ""


def _run(
    repository: Repository, stages: Callable[[Plan], Iterator[list[Subject]]], say: Say, again: bool, seconds: float
) -> Described:
    if not repository.home.settings.llm.enabled:
        return Described()
    with (
        # Worktrees share a ledger, and would pay twice for what both lack.
        exclusive_lock(repository.family_folder / "llm.lock", on_wait=lambda: say("Waiting for another LLM run")),
        open_snapshot(repository) as snapshot,
        Client(repository) as client,
    ):
        plan = Plan(repository, snapshot, again)
        asker = Asker(client, plan.knowledge, say, seconds)
        for subjects in stages(plan):
            asker.ask(subjects)
            if asker.is_cut_short:
                break
    keys = sorted((*about, result.key) for about, results in plan.knowledge.results.items() for result in results)
    gap = asker.failure.gap() if asker.failure else None
    stored = len(plan.knowledge.results)
    return Described(asker.described, asker.rejected, stored, digest(keys), gap, not asker.is_cut_short)


def _quota(repository: Repository, commit: str | None) -> str:
    llm = repository.home.settings.llm
    return digest(commit, llm.small_model, llm.large_model, llm.second_model, list(map(version, Kind)))
