"""Which repositories each asset is behind for. The `behind` checks and the freshness policies both follow from it."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from librarian.analysis.drift import measure_drift
from librarian.errors import LibrarianError
from librarian.model.source import Source
from librarian.pipeline import describing, embeddings
from librarian.shipped import code_version
from librarian.store.home import Repository
from librarian.store.snapshots import Manifest, current_manifest, published_at
from librarian_assets.assets import DOC_REVIEW, EMBEDDINGS, NARRATIVES, SNAPSHOT, SUMMARIES, domains


@dataclass(frozen=True)
class Lag:
    repository: str
    age: timedelta
    cause: str


@dataclass(frozen=True)
class Survey:
    manifests: dict[str, Manifest]  # By repository, for those that have a usable snapshot.
    lags: dict[str, list[Lag]]  # By asset.


def survey(repositories: Iterable[Repository]) -> Survey:
    found = Survey({}, {asset: [] for asset in domains()})
    for repository in repositories:
        try:
            manifest = current_manifest(repository)
            if manifest and manifest.code == code_version():
                lags = _lags(repository, manifest)
                found.manifests[repository.name] = manifest
            else:
                lags = _unbuilt(repository, "it has no snapshot from this version")
        except (LibrarianError, OSError) as error:  # One repository's trouble must not hide the others' state.
            lags = _unbuilt(repository, str(error))
        for asset, lag in lags.items():
            found.lags[asset].append(lag)
    return found


def _lags(repository: Repository, manifest: Manifest) -> dict[str, Lag]:
    drift, lags = measure_drift(repository, manifest), {}
    for asset, sources in (
        {name: step.sources for name, step in manifest.steps.items()} | {SNAPSHOT: [*Source]}
    ).items():
        if (age := drift.age(sources)) is not None:
            changed = ", ".join(source for source in sources if source in drift.since)
            lags[asset] = Lag(repository.name, age, drift.problem or f"changed: {changed}")
    if embeddings.is_due(repository):
        lags[EMBEDDINGS] = Lag(repository.name, drift.age_from(published_at(repository)), "texts are waiting")
    if describing.is_due(repository):
        lags[SUMMARIES] = Lag(repository.name, drift.age_from(published_at(repository)), "summaries are waiting")
    return lags


def _unbuilt(repository: Repository, cause: str) -> dict[str, Lag]:
    registered_at = (repository.home.path / "repos.json").stat().st_mtime
    lag = Lag(repository.name, timedelta(seconds=max(0.0, time.time() - registered_at)), cause)
    is_on = {EMBEDDINGS: repository.wants_vectors} | dict.fromkeys(
        (SUMMARIES, NARRATIVES, DOC_REVIEW), repository.home.settings.llm.enabled
    )
    return {asset: lag for asset in domains() if is_on.get(asset, True)}
