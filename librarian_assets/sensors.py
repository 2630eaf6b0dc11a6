"""Sensors that start runs. They share one policy: wait for a change to settle, run once, and back off on failure."""

import json
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

import dagster as dg

from librarian.repositories import checkouts
from librarian_assets import jobs
from librarian_assets.assets import PARTITIONS
from librarian_assets.fetching import fetch_due
from librarian_assets.looks import LOOK_SECONDS, Need, looks_at
from librarian_assets.runs import busy_repositories
from librarian_resources.llm import SECONDS_TAG
from librarian_resources.repositories import Repositories
from librarian_resources.store import FETCH_TAG

# The daemon goes round every 5 s. With an interval of just that, a tick that began late would miss the next round.
TICK_SECONDS = 3
SETTLE_SECONDS = 4  # Just under a tick: a change has settled once two ticks in a row have seen it the same.
UNSETTLED_SECONDS = 120  # A file that never stops changing must not hold up the rest for ever.
FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 30, 3600
MODEL_SECONDS = 30  # A repository has one run at a time, so the model works in goes, and builds get their turn.
RUNS_A_TICK = 2  # The daemon creates them within the tick, and benchmarks/fleet.py shows what each costs.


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


def _watch(name: str, job: Any, needs: Mapping[Need, dict[str, str]], description: str) -> dg.SensorDefinition:
    """`needs` are those that this sensor meets, the most urgent first, each with the tags of its run."""

    @dg.sensor(
        name=name,
        description=description,
        job=job,
        minimum_interval_seconds=TICK_SECONDS,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def watch(context: dg.SensorEvaluationContext, repositories: Repositories) -> dg.SensorResult:
        pending = {name: Pending(*row) for name, row in json.loads(context.cursor or "{}").items()}
        busy = busy_repositories(context.instance, repositories.open_home())
        partitions = set(context.instance.get_dynamic_partitions(PARTITIONS.name or ""))
        pending = {name: row for name, row in pending.items() if name in partitions}
        idle = [each for name, each in repositories.all().items() if name in partitions and name not in busy]
        if Need.FETCH in needs:
            fetch_due(idle)
        due, now = [], time.time()
        for name, look in looks_at(idle, Need.EDITS in needs, LOOK_SECONDS).items():
            if not look.holds:
                continue
            if need := next((need for need in needs if need in look.needs), None):
                after, is_due = advance(pending.get(name), look.needs[need], now)
                if is_due:
                    due.append((after.attempts, after.first_seen, name, after, needs[need]))
                else:
                    pending[name] = after
            else:
                pending.pop(name, None)
        requests = []
        for _, _, name, after, tags in sorted(due)[:RUNS_A_TICK]:  # The rest stay due. Failing ones go last.
            pending[name] = after
            requests.append(dg.RunRequest(partition_key=name, tags=tags))
        return dg.SensorResult(requests, cursor=json.dumps(pending))

    return watch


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
    _watch(
        "new_commits",
        jobs.build,
        {Need.FETCH: {FETCH_TAG: "true"}, Need.COMMITS: {}},
        "Builds a repository whose refs have moved, or that has no snapshot. Fetches those registered by URL.",
    ),
    _watch(
        "settled_edits",
        jobs.build,
        {Need.EDITS: {}},
        "Builds a repository whose working tree or documents have changed, once they have been still for a tick.",
    ),
    _watch(
        "stored_changes",
        jobs.build,
        {Need.STORED: {}},
        "Builds a repository whose ledger or stored vectors have changed.",
    ),
    _watch(
        "waiting_texts",
        jobs.embed,
        {Need.TEXTS: {}},
        "Embeds what a commit has added. Uncommitted edits wait for their commit, or for the night.",
    ),
    _watch(
        "waiting_summaries",
        jobs.summarize,
        {Need.SUMMARIES: {SECONDS_TAG: str(MODEL_SECONDS)}},
        "Asks the model, if it is on, about what a commit has changed. No uncommitted edit starts it.",
    ),
]
