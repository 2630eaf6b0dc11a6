"""The methods of NestJS's queue processors are workers."""

from collections.abc import Iterator

from librarian.frameworks.bullmq.queues import Queues
from librarian.frameworks.wiring.entries import EntryPoint
from librarian.frameworks.wiring.project import Project


def entry_points(project: Project) -> Iterator[EntryPoint]:
    for job in Queues(project).processors() if project.sites("queue_worker") else ():
        yield EntryPoint("worker", f"{job.queue} {job.name}".strip(), job.entity, *job.place, False, [job.entity], "")
