"""`librarian index`: the same jobs that the sensors start, run in this process."""

from collections import Counter

import dagster as dg
from dagster._core.errors import DagsterAssetCheckFailedError

from librarian.engine import graph
from librarian.engine.builder import Builder
from librarian.engine.observation import Observation
from librarian.errors import LibrarianError
from librarian.model.gap import Gap
from librarian.model.source import Source
from librarian.store.snapshots import current_manifest
from librarian_assets.assets import PARTITIONS, SNAPSHOT
from librarian_assets.definitions import definitions
from librarian_assets.instance import open_instance
from librarian_resources.embeddings import COMPLETE_TAG
from librarian_resources.store import following

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
_STORED = frozenset({Source.VECTORS, Source.LEDGER})


def run_index(builder: Builder, complete: bool) -> tuple[Counter[str], list[Gap]]:
    """Builds, runs the slow steps, and takes in their results. Returns the work done, and why the model stopped."""
    repository = builder.repository
    loaded, work = definitions(repository.home, progress=True), Counter[str]()
    gaps: list[Gap] = []
    with open_instance(repository.home) as instance:
        instance.add_dynamic_partitions(PARTITIONS.name or "", [repository.name])

        def run(job: str, assets: list[str] | None = None) -> None:
            try:
                result = loaded.resolve_job_def(job).execute_in_process(
                    _QUIET,
                    instance,
                    repository.name,
                    asset_selection=[dg.AssetKey(name) for name in assets] if assets else None,
                    tags={COMPLETE_TAG: "true"} if complete else None,
                )
            except DagsterAssetCheckFailedError as error:
                raise LibrarianError(f"The last snapshot of {repository.name} stays. {error}") from error
            for event in result.get_asset_materialization_events():
                metadata = event.materialization.metadata
                if done := metadata.get("work"):
                    work.update(done.value)  # type: ignore[arg-type]
                if action := metadata.get("action"):
                    gaps.append(Gap("llm", "medium", (), str(metadata["gap"].value), str(action.value)))

        with following(builder):
            run("build")
        if repository.wants_vectors:
            run("embed")
        if asks_model := repository.home.settings.llm.enabled:
            run("summarize")
            if complete and not gaps:
                run("narrate")
        if repository.wants_vectors or asks_model:
            manifest, now = current_manifest(repository), Observation(repository)
            if manifest and any(manifest.sources[source] != now.digest(source) for source in _STORED):
                run("build", [*(name for name in graph.steps() if graph.sources_of(name) & _STORED), SNAPSHOT])
    return work, gaps
