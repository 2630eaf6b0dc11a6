"""Steps that find what frameworks make of the code: routes, their clients, entry points, links, tables and settings.

Most edits change none of these. So a step's rows are kept, and the code that finds them is imported only to run.
"""

from importlib import import_module

from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.frameworks.wiring.memory import Memory, Reads
from librarian.model.staleness import Domain

_READS = ("sites", "files", "contents", "entities", "imports", "resolutions", "manifests")


@step(Stage.INFER, Domain.RELATIONSHIPS, reads=(*_READS, "declared_sites"))
def route_search(context: Context) -> None:
    """The rows of `routes`, and one for each place where the search for them stopped early."""
    _write(context, "route_search", "routes")


@step(Stage.INFER, Domain.RELATIONSHIPS, reads=(*_READS, "routes"))
def route_clients(context: Context) -> None:
    """Each HTTP request made in code, in any language, with the route that serves it."""
    _write(context, "route_clients", "clients")


@step(Stage.INFER, Domain.SEMANTICS, reads=(*_READS, "routes"))
def entry_points(context: Context) -> None:
    """Where execution starts: routes, commands, programs, workers, scheduled tasks and threads."""
    _write(context, "entry_points", "entries")


@step(Stage.INFER, Domain.RELATIONSHIPS, reads=_READS)
def framework_links(context: Context) -> None:
    """What code makes a framework run, by name or by convention: templates, tasks, receivers of signals and hooks."""
    _write(context, "framework_links", "links")


@step(Stage.INFER, Domain.STRUCTURE, reads=(*_READS, "declared_sites"))
def setting_places(context: Context) -> None:
    """Each place where a known setting is defined, read, overridden or mentioned."""
    _write(context, "setting_places", "settings")


@step(Stage.INFER, Domain.STRUCTURE, reads=(*_READS, "declared_sites"))
def models(context: Context) -> None:
    """Each database table, with its columns, keys and migrations, and each use of it or of a column."""
    _write(context, "models", "tables.rows")


def _write(context: Context, table: str, module: str) -> None:
    """With the `rows` of a module in `frameworks/wiring`. They are plain values, which need no import to load."""
    memory = Memory(context, table)

    def find(reads: Reads) -> list[tuple[object, ...]]:
        from librarian.frameworks.wiring.project import Project

        return list(map(tuple, import_module(f"librarian.frameworks.wiring.{module}").rows(Project(memory, reads))))

    context.db.replace(table, memory.whole(find))
