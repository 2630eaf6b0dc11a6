"""Links the code that adds a job to the worker that takes it."""

from collections import defaultdict
from collections.abc import Iterator

from librarian.frameworks.bullmq.queues import Queues
from librarian.frameworks.wiring.links import Link, LinkRule
from librarian.frameworks.wiring.project import Project


def links(project: Project) -> Iterator[Link]:
    if not project.sites("queue_worker"):
        return
    queues, workers = Queues(project), defaultdict(list)
    for worker in queues.workers():
        workers[worker.queue].append(worker)
    for job in (one for one in queues.added() if one.queue and "${" not in one.queue):
        for worker in workers[job.queue]:
            if worker.name in ("", job.name) or not job.name:
                yield Link(*job.place[:2], job.entity, worker.entity, LinkRule.TASK)
