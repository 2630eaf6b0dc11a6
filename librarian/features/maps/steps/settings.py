"""The step that finds settings."""

from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.frameworks.wiring.project import READS, Project
from librarian.frameworks.wiring.settings import find_places
from librarian.model.staleness import Domain


@step(Stage.INFER, Domain.STRUCTURE, reads=(*READS, "declared_sites"))
def setting_places(context: Context) -> None:
    """Each place where a known setting is defined, read, overridden or mentioned."""
    context.db.replace("setting_places", find_places(Project(context)))
