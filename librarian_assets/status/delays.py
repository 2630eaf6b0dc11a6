"""For each asset, the repositories in which it is outdated. The `behind` checks and the `verify` sensor report this."""

import math
import time
from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta

from librarian.store.home import Repository
from librarian_assets.assets import EMBEDDINGS, SLOW, domains
from librarian_assets.status.cache import Status, statuses_of


@dataclass(frozen=True)
class Delay:
    repository: str
    age: timedelta
    cause: str


@dataclass(frozen=True)
class Delays:
    built: dict[str, Status]  # By repository, for those that have a usable snapshot.
    by_asset: dict[str, list[Delay]]
    is_complete: bool  # False if time ran out before every changed repository was inspected.


def find_delays(repositories: Collection[Repository], seconds: float = math.inf) -> Delays:
    statuses, delays = statuses_of(repositories, True, seconds), {asset: list[Delay]() for asset in domains()}
    now = time.time()
    for repository in repositories:
        status = statuses[repository.name]
        for since, cause, assets in [_unbuilt(repository, status.problem)] if status.problem else status.behind:
            delay = Delay(repository.name, timedelta(seconds=max(0.0, now - since)), cause)
            for asset in assets:
                delays[asset].append(delay)
    built = {name: status for name, status in statuses.items() if status.published_at and not status.problem}
    return Delays(built, delays, all(status.is_current for status in statuses.values()))


def _unbuilt(repository: Repository, cause: str) -> tuple[float, str, list[str]]:
    registered_at = (repository.home.path / "repos.json").stat().st_mtime
    is_on = dict.fromkeys(SLOW, repository.home.settings.llm.enabled) | {EMBEDDINGS: repository.wants_vectors}
    return registered_at, cause, [asset for asset in domains() if is_on.get(asset, True)]
