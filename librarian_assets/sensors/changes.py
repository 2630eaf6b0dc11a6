"""Sensors that start a run when a repository changes. Each waits for the change to settle, and backs off on failure."""

import json
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

import dagster as dg

from librarian.repositories import checkouts
from librarian_assets import jobs
from librarian_assets.assets import PARTITIONS, REPOSITORY, SUMMARIES
from librarian_assets.build import BUILD_OP
from librarian_assets.runs import busy_repositories, failed_builds
from librarian_assets.sensors.fetching import fetch_due
from librarian_assets.status.cache import INSPECT_SECONDS, Need, statuses_of
from librarian_resources.repositories import Repositories

POLL_SECONDS = 5  # The daemon starts ticks only this often.
SETTLE_SECONDS = 4  # Just under one poll, so a change has settled once two ticks in a row see the same state.
UNSETTLED_SECONDS = 120  # Build after this long anyway, so that a file that keeps changing cannot block builds.
FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 30, 3600
LLM_SECONDS = 30  # The length of one LLM run. A repository has one run at a time, so a long one would block builds.
RUNS_A_POLL = 2  # Creating a run lengthens the tick. benchmarks/fleet.py measures by how much.
_BUILT_FOR = {Need.FETCH, Need.COMMITS, Need.EDITS, Need.STORED}
_SETTLED = {Need.TEXTS, Need.SUMMARIES}  # These follow from a snapshot, which no longer changes.
_NO_FETCH = {BUILD_OP: {"config": {"fetch": False}}}


class Pending(NamedTuple):
    state: str
    first_seen: float
    due: float
    attempts: int = 0


def every(polls: int) -> int:
    """A sensor's interval. It is a little short, or a tick that began late would miss its next poll.

    Even a tick that finds nothing costs Dagster tens of milliseconds, so only commits and edits get every poll.
    """
    return polls * POLL_SECONDS - 2


def back_off(attempts: int) -> float:
    return float(min(LONGEST_RETRY_SECONDS, FIRST_RETRY_SECONDS * 2 ** min(attempts - 1, 20)))


def advance(pending: Pending | None, state: str, now: float, settle: float = SETTLE_SECONDS) -> tuple[Pending, bool]:
    """Returns the new cursor entry of a repository that is behind, and whether to start a run for it now."""
    if pending is None or (pending.state != state and pending.attempts):
        pending = Pending(state, now, now + settle)
    elif pending.state != state:
        pending = Pending(state, pending.first_seen, min(now + settle, pending.first_seen + UNSETTLED_SECONDS))
    if now < pending.due:
        return pending, False
    return pending._replace(due=now + back_off(pending.attempts + 1), attempts=pending.attempts + 1), True


def _watch(
    name: str, targets: list[Any], needs: Mapping[Need, dict[str, Any]], description: str, polls: int = 1
) -> dg.SensorDefinition:
    """`needs` maps each need that the sensor handles, most urgent first, to the config of its run's ops."""

    @dg.sensor(
        name=name,
        description=description,
        jobs=targets,
        minimum_interval_seconds=every(polls),
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def watch(context: dg.SensorEvaluationContext, repositories: Repositories) -> dg.SensorResult:
        pending = {name: Pending(*row) for name, row in json.loads(context.cursor or "{}").items()}
        busy = busy_repositories(context.instance, repositories.open_home())
        partitions = set(context.instance.get_dynamic_partitions(REPOSITORY))
        pending = {name: row for name, row in pending.items() if name in partitions}
        idle = [each for name, each in repositories.all().items() if name in partitions and name not in busy]
        if Need.FETCH in needs:
            fetch_due(idle)
        due, now, failed = [], time.time(), failed_builds(context.instance) if Need.FAILED in needs else {}
        for name, status in statuses_of(idle, Need.EDITS in needs, INSPECT_SECONDS).items():
            if not status.is_current:
                continue
            found = status.needs
            if name in failed and not found.keys() & _BUILT_FOR:  # The cause has passed, and left nothing to build.
                found = {Need.FAILED: failed[name]}
            if need := next((need for need in needs if need in found), None):
                after, is_due = advance(pending.get(name), found[need], now, 0 if need in _SETTLED else SETTLE_SECONDS)
                if is_due:
                    due.append((after.attempts, after.first_seen, name, after, need))
                else:
                    pending[name] = after
            else:
                pending.pop(name, None)
        requests = []
        for _, _, name, after, need in sorted(due)[: RUNS_A_POLL * polls]:  # Retries sort last. The rest stay due.
            pending[name] = after
            job = failed[name] if need == Need.FAILED else targets[0].name
            requests.append(dg.RunRequest(job_name=job, partition_key=name, run_config={"ops": needs[need]}))
        return dg.SensorResult(requests, cursor=json.dumps(pending))

    return watch


@dg.sensor(
    description="Keeps one partition for each registered repository, and deletes the indexes of removed worktrees.",
    minimum_interval_seconds=every(polls=2),
    default_status=dg.DefaultSensorStatus.RUNNING,
)
def registered_repositories(context: dg.SensorEvaluationContext, repositories: Repositories) -> dg.SensorResult:
    checkouts.prune_worktrees(repositories.open_home())
    partitions = set(context.instance.get_dynamic_partitions(REPOSITORY))
    names = set(repositories.all())
    requests: list[Any] = []
    if added := sorted(names - partitions):
        requests.append(PARTITIONS.build_add_request(added))
    if removed := sorted(partitions - names):
        requests.append(PARTITIONS.build_delete_request(removed))
    return dg.SensorResult(dynamic_partitions_requests=requests)


SENSORS = [
    registered_repositories,
    _watch(
        "new_commits",
        [jobs.build, jobs.rebuild],
        {Need.FETCH: {}, Need.COMMITS: _NO_FETCH, Need.FAILED: _NO_FETCH},
        "Builds a repository when HEAD, a branch or a tag moves, it has no snapshot, or its last build failed."
        " Also fetches registered URLs.",
    ),
    _watch(
        "settled_edits",
        [jobs.build],
        {Need.EDITS: _NO_FETCH},
        "Builds a repository after its working tree or documents change, once two ticks in a row see the same state.",
    ),
    _watch(
        "stored_changes",
        [jobs.build],
        {Need.STORED: _NO_FETCH},
        "Builds a repository after its ledger (notes, reports, LLM results) or its stored vectors change.",
        polls=2,
    ),
    _watch(
        "waiting_texts",
        [jobs.embed],
        {Need.TEXTS: {}},
        "Embeds the texts that a commit added. Uncommitted edits wait for a commit or for the nightly rebuild.",
        polls=3,
    ),
    _watch(
        "waiting_summaries",
        [jobs.summarize],
        {Need.SUMMARIES: {SUMMARIES: {"config": {"seconds": LLM_SECONDS}}}},
        "If the LLM is enabled, has it summarize what a commit changed. Uncommitted edits do not start it.",
        polls=3,
    ),
]
