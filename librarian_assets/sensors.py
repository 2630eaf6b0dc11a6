"""Sensors that start runs. They share one policy: wait for a change to settle, run once, and back off on failure."""

import json
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import dagster as dg

from librarian.analysis import checkouts
from librarian.analysis.observation import Observation
from librarian.digest import digest
from librarian.errors import LibrarianError
from librarian.model.source import Source
from librarian.pipeline import describing, embeddings
from librarian.shipped import code_version
from librarian.sources.git import GitError
from librarian.store.home import Repository
from librarian.store.snapshots import Manifest, current_manifest
from librarian_assets import jobs
from librarian_assets.assets import PARTITIONS
from librarian_assets.runs import busy_repositories
from librarian_resources.llm import SECONDS_TAG
from librarian_resources.repositories import Repositories
from librarian_resources.store import FETCH_TAG

TICK_SECONDS = 5  # The shortest interval that Dagster's daemon keeps.
SETTLE_SECONDS = 4  # Just under a tick: a change has settled once two ticks in a row have seen it the same.
UNSETTLED_SECONDS = 120  # A file that never stops changing must not hold up the rest for ever.
FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 30, 3600
FETCH_EVERY_SECONDS = 60
FETCH_SECONDS = 20  # For one fetch, and for starting more: Dagster ends a tick after 60 s. A run does longer ones.
MODEL_SECONDS = 30  # A repository has one run at a time, so the model works in goes, and builds get their turn.
_HISTORY = (Source.GIT, Source.REFS)


@dataclass(frozen=True)
class Cause:
    state: str  # Changes when there is something new to build, which ends any back-off.
    tags: dict[str, str] = field(default_factory=dict)


class Pending(NamedTuple):
    state: str
    first_seen: float
    due: float
    attempts: int = 0


def back_off(attempts: int) -> float:
    return float(min(LONGEST_RETRY_SECONDS, FIRST_RETRY_SECONDS * 2 ** min(attempts - 1, 20)))


def advance(pending: Pending | None, state: str, now: float) -> tuple[Pending, bool]:
    """What to remember of a repository that is behind, and whether to start a run for it now."""
    if pending is None or (pending.state != state and pending.attempts):
        pending = Pending(state, now, now + SETTLE_SECONDS)
    elif pending.state != state:
        pending = Pending(state, pending.first_seen, min(now + SETTLE_SECONDS, pending.first_seen + UNSETTLED_SECONDS))
    if now < pending.due:
        return pending, False
    return pending._replace(due=now + back_off(pending.attempts + 1), attempts=pending.attempts + 1), True


def _watch(
    cause_of: Callable[[Repository], Cause | None],
    job: Any,
    prepare: Callable[[Iterable[Repository]], None] | None = None,
) -> dg.SensorDefinition:
    @dg.sensor(
        name=cause_of.__name__,
        description=cause_of.__doc__,
        job=job,
        minimum_interval_seconds=TICK_SECONDS,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def watch(context: dg.SensorEvaluationContext, repositories: Repositories) -> dg.SensorResult:
        before = {name: Pending(*row) for name, row in json.loads(context.cursor or "{}").items()}
        busy = busy_repositories(context.instance, repositories.open_home())
        partitions = set(context.instance.get_dynamic_partitions(PARTITIONS.name or ""))
        idle = [each for name, each in repositories.all().items() if name in partitions and name not in busy]
        if prepare:
            prepare(idle)
        pending, requests = {name: row for name, row in before.items() if name in busy}, []
        for repository in idle:
            try:
                cause = cause_of(repository)
            except (LibrarianError, OSError) as error:
                # A run will meet the same error, and fail where it can be seen. One sensor's run is enough.
                cause = Cause(digest(str(error))) if cause_of is new_commits else None
            if cause:
                pending[repository.name], is_due = advance(before.get(repository.name), cause.state, time.time())
                if is_due:
                    requests.append(dg.RunRequest(partition_key=repository.name, tags=cause.tags))
        return dg.SensorResult(requests, cursor=json.dumps(pending))

    return watch


def new_commits(repository: Repository) -> Cause | None:
    """Builds a repository whose refs have moved, or that has no snapshot. Fetches those registered by URL."""
    if repository.origin and checkouts.last_fetch(repository).error:
        return Cause("fetch", {FETCH_TAG: "true"})
    observed = Observation(repository)
    return None if _at_head(observed) else Cause(digest([observed.digest(source) for source in _HISTORY]))


def settled_edits(repository: Repository) -> Cause | None:
    """Builds a repository whose working tree, tags or branches have changed, once they have been still for a tick."""
    return _changed(repository, Source.TREE, Source.SETTINGS, Source.DOCUMENTS)


def stored_changes(repository: Repository) -> Cause | None:
    """Builds a repository whose ledger or stored vectors have changed."""
    return _changed(repository, Source.LEDGER, Source.VECTORS)


def waiting_texts(repository: Repository) -> Cause | None:
    """Embeds what a commit has added. Uncommitted edits wait for their commit, or for the night."""
    manifest = _at_head(Observation(repository))
    return Cause(str(manifest.commit)) if manifest and embeddings.is_due(repository) else None


def waiting_summaries(repository: Repository) -> Cause | None:
    """Asks the model, if it is on, about what a commit has changed. No uncommitted edit starts it."""
    if not (describing.is_due(repository) and (manifest := _at_head(Observation(repository)))):
        return None
    return Cause(digest(manifest.commit, describing.headway(repository)), {SECONDS_TAG: str(MODEL_SECONDS)})


def _at_head(observed: Observation) -> Manifest | None:
    """The snapshot's manifest, unless building is up to `new_commits`."""
    manifest = current_manifest(observed.repository)
    if not manifest or manifest.code != code_version():
        return None
    return manifest if all(manifest.sources[source] == observed.digest(source) for source in _HISTORY) else None


def _changed(repository: Repository, *sources: Source) -> Cause | None:
    observed = Observation(repository)
    if not (manifest := _at_head(observed)):
        return None
    try:
        now = [observed.digest(source) for source in sources]
    except LibrarianError as error:  # Such as a broken .librarianignore. The run shows it.
        return Cause(digest(str(error)))
    return Cause(digest(now)) if now != [manifest.sources[source] for source in sources] else None


def _fetch_due(repositories: Iterable[Repository]) -> None:
    """The longest unfetched first. After a failure, runs retry the fetch."""
    started = time.time()
    fetched = [(checkouts.last_fetch(each), each) for each in repositories if each.origin]
    for last, repository in sorted(fetched, key=lambda pair: pair[0].at):
        if not last.error and started - last.at >= FETCH_EVERY_SECONDS and time.time() - started < FETCH_SECONDS:
            with suppress(GitError):  # It is recorded, and `new_commits` acts on it.
                checkouts.fetch(repository, timeout=FETCH_SECONDS)


@dg.sensor(minimum_interval_seconds=TICK_SECONDS, default_status=dg.DefaultSensorStatus.RUNNING)
def registered_repositories(context: dg.SensorEvaluationContext, repositories: Repositories) -> dg.SensorResult:
    """Keeps the partitions equal to the registered repositories, and prunes the indexes of removed worktrees."""
    checkouts.prune_worktrees(repositories.open_home())
    partitions = set(context.instance.get_dynamic_partitions(PARTITIONS.name or ""))
    names = set(repositories.all())
    requests: list[Any] = []
    if added := sorted(names - partitions):
        requests.append(PARTITIONS.build_add_request(added))
    if removed := sorted(partitions - names):
        requests.append(PARTITIONS.build_delete_request(removed))
    return dg.SensorResult(dynamic_partitions_requests=requests)


SENSORS = [
    registered_repositories,
    _watch(new_commits, jobs.build, prepare=_fetch_due),
    _watch(settled_edits, jobs.build),
    _watch(stored_changes, jobs.build),
    _watch(waiting_texts, jobs.embed),
    _watch(waiting_summaries, jobs.summarize),
]
