"""The code location: every asset, check, job, sensor, schedule and resource that Dagster loads."""

import dagster as dg

from librarian.store.home import Home
from librarian_assets import jobs
from librarian_assets.build import build_index
from librarian_assets.checks import behind, llm_mandate
from librarian_assets.evaluation import evaluation
from librarian_assets.sensors.changes import SENSORS
from librarian_assets.sensors.recalibration import recalibration
from librarian_assets.sensors.verification import verify
from librarian_assets.slow_steps import slow_assets
from librarian_resources.embeddings import Embeddings
from librarian_resources.llm import Llm
from librarian_resources.repositories import Repositories
from librarian_resources.store import Store


def definitions(home: Home, progress: bool = False) -> dg.Definitions:
    repositories = Repositories(home=str(home.path))
    return dg.Definitions(
        assets=[build_index, *slow_assets(home.settings), evaluation],
        asset_checks=[behind, llm_mandate],
        jobs=jobs.JOBS,
        sensors=[*SENSORS, verify, recalibration],
        schedules=[jobs.nightly_schedule(home.settings.nightly.hour)],
        resources={
            "repositories": repositories,
            "store": Store(repositories=repositories, progress=progress),
            "embedder": Embeddings(),
            "llm": Llm(),
        },
        executor=dg.in_process_executor,  # With a process for each op, each would have to import Dagster.
    )


@dg.definitions
def defs() -> dg.Definitions:
    return definitions(Home.from_environment())
