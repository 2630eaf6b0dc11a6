"""Finds Artisan's commands, what the schedule starts, and queued jobs."""

from collections.abc import Iterator

from librarian.frameworks.laravel.application import Application
from librarian.frameworks.laravel.commands import Commands
from librarian.frameworks.wiring.entries import EntryPoint
from librarian.frameworks.wiring.lookup import Entity, inside
from librarian.frameworks.wiring.project import Project


def entry_points(project: Project) -> Iterator[EntryPoint]:
    application, lookup = Application(project), project.lookup
    commands = Commands(application)
    yield from (_of("command", name, method) for name, method in commands.handlers.items())
    for site in (one for one in project.sites("laravel_artisan") if one.operation == "scheduled"):
        method = commands.started_by(site)
        used = sorted({use.target for use in lookup.uses_in(site) if use.kind == "call"})
        name = (
            inside(site.name).removeprefix("new ").partition("::class")[0].partition("(")[0]
            or f"{site.path}:{site.line}"
        )
        place = (site.path, site.line, site.end_line, not method)
        yield EntryPoint(
            "scheduled", name, method.id if method else site.owner, *place, [method.id] if method else used, site.code
        )
    queued = application.holding(r"implements [^{]*ShouldQueue")
    lookup.load(set(queued))
    for holder in (one for path in queued for one in lookup.members(path) if one.kind == "class"):
        if method := application.methods(holder.id).get("handle"):
            yield _of("worker", holder.name, method)


def _of(kind: str, name: str, method: Entity) -> EntryPoint:
    return EntryPoint(kind, name, method.id, method.path, method.line, method.end_line, False, [method.id], "")
