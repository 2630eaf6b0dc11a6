"""Steps that look at the graph of files as a whole. Their inputs have no line numbers, so most edits skip them."""

from librarian.analysis.components import Codebase, discover
from librarian.model.source import Source
from librarian.model.staleness import Domain
from librarian.pipeline.context import Context
from librarian.pipeline.step import Stage, step
from librarian.settings import PROJECT_FILE
from librarian.sources.tree import matcher


@step(Stage.INFER, Domain.STRUCTURE, reads=("file_roles", "directories"), sources=(Source.SETTINGS,))
def components(context: Context) -> None:
    """The parts of the system, at most 50, each with its files and how well it holds together."""
    settings, db = context.observed.project.components, context.db
    codebase = Codebase(
        db.column("SELECT path FROM file_roles ORDER BY path"),
        frozenset(db.column("SELECT path FROM file_roles WHERE is_source")),
        frozenset(db.column("SELECT directory FROM directories WHERE manifest IS NOT NULL")),
        [],
    )
    declared, free = {}, set(codebase.paths)
    for name, patterns in settings.paths.items():
        declared[name] = sorted(filter(matcher(patterns, PROJECT_FILE), free))
        free.difference_update(declared[name])
    db.replace("components", discover(codebase, settings.method, declared))
