"""`librarian index`: runs, in this process, the same jobs that the sensors start."""

from collections import Counter
from typing import Any

import dagster as dg

from librarian.engine.observation import Observation
from librarian.model.gap import Gap
from librarian.model.source import Source
from librarian.progress import say
from librarian.store.home import Repository
from librarian.store.snapshots import current_manifest
from librarian_assets.assets import EMBEDDINGS, REPOSITORY, SNAPSHOT, SUMMARIES
from librarian_assets.build import BUILD_OP
from librarian_assets.definitions import definitions
from librarian_assets.instance.home import open_instance
from librarian_assets.slow_steps import ModelUnusable

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
_STORED = (Source.VECTORS, Source.LEDGER)


def run_index(repository: Repository, complete: bool) -> tuple[Counter[str], list[Gap]]:
    """Builds, runs the slow steps, and loads their results. Returns counts of the work done, and any LLM failures."""
    loaded, work, gaps = definitions(repository.home, progress=True), Counter[str](), list[Gap]()
    with open_instance(repository.home) as instance:
        instance.add_dynamic_partitions(REPOSITORY, [repository.name])

        def run(job: str, ops: dict[str, Any], only: list[dg.AssetKey] | None = None) -> None:
            config = _QUIET | {"ops": {name: {"config": values} for name, values in ops.items()}}
            try:
                done = loaded.resolve_job_def(job).execute_in_process(
                    config, instance, repository.name, asset_selection=only
                )
            except dg.DagsterExecutionInterruptedError:
                raise KeyboardInterrupt from None
            except dg.Failure as failure:
                if not isinstance(error := failure.__context__, ModelUnusable):
                    raise error or failure from None
                gaps.extend([error.gap] if error.gap.category == "llm" else [])  # The index lists missing vectors.
                return
            for event in done.get_asset_materialization_events():
                metadata = event.materialization.metadata
                if counts := metadata.get("work"):
                    work.update(counts.value)  # type: ignore[arg-type]
                if action := metadata.get("action"):
                    gaps.append(Gap("llm", "medium", (), str(metadata["gap"].value), str(action.value)))

        already_fetched = {BUILD_OP: {"fetch": False}}
        run("build", already_fetched)
        has_llm = repository.home.settings.llm.enabled
        if not (repository.wants_vectors or has_llm):
            return work, gaps
        say(f"{repository.name} can be queried now")
        if repository.wants_vectors:
            run("embed", {EMBEDDINGS: {"complete": complete}})
        if has_llm:
            run("summarize", {SUMMARIES: {"complete": complete}})
            if complete and not gaps:
                run("narrate", {})
        manifest, now = current_manifest(repository), Observation(repository)
        if manifest and any(manifest.sources[source] != now.digest(source) for source in _STORED):
            run("build", already_fetched, [dg.AssetKey(SNAPSHOT)])
    return work, gaps
