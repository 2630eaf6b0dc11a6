"""`librarian index`: runs, in this process, the same jobs that the sensors start."""

from collections import Counter

import dagster as dg

from librarian.engine import graph
from librarian.engine.builder import Builder
from librarian.engine.observation import Observation
from librarian.errors import LibrarianError
from librarian.model.gap import Gap
from librarian.model.source import Source
from librarian.store.snapshots import current_manifest
from librarian_assets.assets import REPOSITORY, SNAPSHOT
from librarian_assets.definitions import definitions
from librarian_assets.instance.home import open_instance
from librarian_assets.instance.internals import DagsterAssetCheckFailedError
from librarian_resources.store import COMPLETE_TAG, using_builder

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
_STORED = frozenset({Source.VECTORS, Source.LEDGER})


def run_index(builder: Builder, complete: bool) -> tuple[Counter[str], list[Gap]]:
    """Builds, runs the slow steps, and loads their results. Returns counts of the work done, and any LLM failures."""
    repository = builder.repository
    loaded, work = definitions(repository.home, progress=True), Counter[str]()
    gaps: list[Gap] = []
    with open_instance(repository.home) as instance:
        instance.add_dynamic_partitions(REPOSITORY, [repository.name])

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
                raise LibrarianError(f"{repository.name} keeps its previous snapshot. {error}") from error
            for event in result.get_asset_materialization_events():
                metadata = event.materialization.metadata
                if done := metadata.get("work"):
                    work.update(done.value)  # type: ignore[arg-type]
                if action := metadata.get("action"):
                    gaps.append(Gap("llm", "medium", (), str(metadata["gap"].value), str(action.value)))

        with using_builder(builder):
            run("build")
        if repository.wants_vectors:
            run("embed")
        if has_llm := repository.home.settings.llm.enabled:
            run("summarize")
            if complete and not gaps:
                run("narrate")
        if repository.wants_vectors or has_llm:
            manifest, now = current_manifest(repository), Observation(repository)
            if manifest and any(manifest.sources[source] != now.digest(source) for source in _STORED):
                run("build", [*(name for name in graph.steps() if graph.sources_of(name) & _STORED), SNAPSHOT])
    return work, gaps
