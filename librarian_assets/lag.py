"""Which repositories each asset is behind for. The `behind` checks and the freshness policies both follow from it."""

import math
import time
from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta

from librarian.store.home import Repository
from librarian_assets.assets import DOC_REVIEW, EMBEDDINGS, NARRATIVES, SUMMARIES, domains
from librarian_assets.looks import Look, looks_at


@dataclass(frozen=True)
class Lag:
    repository: str
    age: timedelta
    cause: str


@dataclass(frozen=True)
class Survey:
    built: dict[str, Look]  # By repository, for those that have a usable snapshot.
    lags: dict[str, list[Lag]]  # By asset.
    is_complete: bool  # False if some have changed, and `seconds` did not allow another look at them.


def survey(repositories: Collection[Repository], seconds: float = math.inf) -> Survey:
    looks, lags = looks_at(repositories, True, seconds), {asset: list[Lag]() for asset in domains()}
    now = time.time()
    for repository in repositories:
        look = looks[repository.name]
        for since, cause, assets in [_unbuilt(repository, look.problem, lags)] if look.problem else look.behind:
            lag = Lag(repository.name, timedelta(seconds=max(0.0, now - since)), cause)
            for asset in assets:
                lags[asset].append(lag)
    built = {name: look for name, look in looks.items() if look.published_at and not look.problem}
    return Survey(built, lags, all(look.holds for look in looks.values()))


def _unbuilt(repository: Repository, cause: str, assets: Collection[str]) -> tuple[float, str, list[str]]:
    registered_at = (repository.home.path / "repos.json").stat().st_mtime
    is_on = {EMBEDDINGS: repository.wants_vectors} | dict.fromkeys(
        (SUMMARIES, NARRATIVES, DOC_REVIEW), repository.home.settings.llm.enabled
    )
    return registered_at, cause, [asset for asset in assets if is_on.get(asset, True)]
