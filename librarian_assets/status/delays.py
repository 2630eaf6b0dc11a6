"""For each asset, the repositories in which it is outdated. The `behind` checks and the `verify` sensor report this."""

import math
import time
from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta

from librarian.store.home import Repository
from librarian_assets.assets import SLOW, domains
from librarian_assets.slow_steps import why_off
from librarian_assets.status.cache import UNBUILT, Status, statuses_of


@dataclass(frozen=True)
class Delay:
    repository: str
    age: timedelta
    cause: str
    is_stuck: bool = False  # No build can succeed until someone acts.


@dataclass(frozen=True)
class Delays:
    built: dict[str, Status]  # By repository, for those that have a usable snapshot.
    by_asset: dict[str, list[Delay]]
    off: dict[str, str]  # For the slow steps that are off in every repository, how to turn them on.
    is_complete: bool  # False if time ran out before every changed repository was inspected.


def find_delays(repositories: Collection[Repository], seconds: float = math.inf) -> Delays:
    statuses, delays = statuses_of(repositories, True, seconds), {asset: list[Delay]() for asset in domains()}
    now = time.time()
    for repository in repositories:
        status = statuses[repository.name]
        unbuilt = [(status.problem_since, status.problem, _turned_on(repository))] if status.problem else []
        for since, cause, assets in unbuilt or status.behind:
            age, is_stuck = timedelta(seconds=max(0.0, now - since)), status.problem not in (None, UNBUILT)
            for asset in assets:
                delays[asset].append(Delay(repository.name, age, cause, is_stuck))
    built = {name: status for name, status in statuses.items() if status.published_at and not status.problem}
    reasons = {asset: [why_off(asset, each.home.settings, each) for each in repositories] for asset in SLOW}
    off = {asset: why[0] for asset, why in reasons.items() if why and why[0] and all(why)}
    return Delays(built, delays, off, all(status.is_current for status in statuses.values()))


def _turned_on(repository: Repository) -> list[str]:
    return [
        asset for asset in domains() if not (asset in SLOW and why_off(asset, repository.home.settings, repository))
    ]
