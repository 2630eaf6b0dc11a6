"""The tasks that a schedule starts, and the plain functions that are put on a queue."""

from collections.abc import Iterator

from librarian.frameworks.celery.links import queued
from librarian.frameworks.wiring.entries import EntryPoint
from librarian.frameworks.wiring.project import Project


def entry_points(project: Project) -> Iterator[EntryPoint]:
    known = {site.owner for site in project.sites("task")}
    for site, task in queued(project):
        if project.roles.get(site.path) == "test":
            continue
        if site.operation == "scheduled":
            place = (site.path, site.line, site.end_line)
            yield EntryPoint("scheduled", task.name, task.id, *place, False, [task.id], site.code)
        elif task.id not in known and "add_task" not in site.code:
            known.add(task.id)
            yield EntryPoint("worker", task.name, task.id, task.path, task.line, task.line, False, [task.id], site.code)
