"""Finds the code that takes jobs from each queue, and the code that adds them."""

from collections.abc import Iterator
from typing import NamedTuple

from librarian.frameworks.javascript.program import Program
from librarian.frameworks.javascript.sources import wrapped
from librarian.frameworks.javascript.values import Call, Class, Place, Thing, Value, is_record, items, settled, things
from librarian.frameworks.nest import decorators
from librarian.frameworks.wiring.project import Project

_QUEUES = ("bullmq.Queue()", "bull()", "bull.Queue()")


class Job(NamedTuple):
    queue: str
    name: str  # Empty for every job of the queue.
    place: Place
    entity: str


class Queues:
    def __init__(self, project: Project) -> None:
        self._project, self._program = project, Program(project, self._watch)
        self._workers: list[Job] = []
        self._added: list[Job] = []

    def workers(self) -> list[Job]:
        self._program.explore_sites(self._project.sites("queue_worker"))
        return list(dict.fromkeys([*self._workers, *self.processors()]))

    def added(self) -> list[Job]:
        self._program.explore_sites(self._project.sites("queue_add", with_tests=True))
        return list(dict.fromkeys(self._added))

    def processors(self) -> Iterator[Job]:
        """The methods of NestJS's `@Processor` classes."""
        paths = dict.fromkeys(site.path for site in self._project.sites("queue_worker") if "decorates" in site.parts)
        return (job for path in paths for type in self._program.classes(path) for job in self._of_class(type))

    def _of_class(self, type: Class) -> Iterator[Job]:
        for given in decorators.arguments(decorators.of_class(self._program, type), "Processor")[:1]:
            for owner, member, own in decorators.of_methods(self._program, type):
                place = Place(owner.scope.path, member.value[1].line, member.value[1].end_line)
                for named in decorators.arguments(own, "Process") or ([[]] if member.name == "process" else []):
                    yield Job(
                        self._name(given), self._name(named).strip("*"), place, self._program.sources.owner(place)
                    )

    def _name(self, given: list[Value]) -> str:
        first = next(iter(given), None)
        found = settled(self._program.field(first, "name") if is_record(first) else first)
        return found[0] if len(found) == 1 else ""

    def _watch(self, callee: Thing, call: Call) -> Value:
        sources, holder = self._program.sources, callee.holder
        if callee.origin == "bullmq.Worker":
            self._add_worker(self._name(call.arguments), "", call.argument(1), call)
        elif holder and holder.origin in _QUEUES:
            injected = decorators.arguments(things(holder.decorators), "InjectQueue")
            queue = self._name(injected[0] if injected else holder.made.arguments if holder.made else [])
            first = call.argument(0)
            if call.name == "process":
                self._add_worker(
                    queue,
                    first.strip("*") if isinstance(first, str) and not first.isdecimal() else "",
                    next(reversed(call.arguments), None),
                    call,
                )
            elif call.name in ("add", "addBulk", "upsertJobScheduler"):
                jobs = (
                    items(first)
                    if call.name == "addBulk"
                    else [first]
                    if isinstance(first, str) and call.name == "add"
                    else []
                )
                names = [self._name([one]) for one in jobs] or [""]
                self._added += [
                    Job(queue, "" if "${" in one else one, call.place, sources.owner(call.place)) for one in names
                ]
        return None

    def _add_worker(self, queue: str, name: str, function: Value, call: Call) -> None:
        entity = self._program.sources.entity_of(wrapped(function)[0])
        self._workers.append(
            Job(queue, name, call.place, entity.id if entity else self._program.sources.owner(call.place))
        )
