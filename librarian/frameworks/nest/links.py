"""Links the code that emits an event to the methods that `@OnEvent` subscribes to it."""

from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase

from librarian.frameworks.javascript.program import Program
from librarian.frameworks.javascript.values import Call, Place, Thing, Value, settled
from librarian.frameworks.nest import decorators
from librarian.frameworks.wiring.links import Link, LinkRule
from librarian.frameworks.wiring.project import Project


def links(project: Project) -> Iterator[Link]:
    paths = dict.fromkeys(site.path for site in project.sites("nest_listener"))
    if not paths:
        return
    emitted: dict[tuple[str, Place], None] = {}

    def watch(callee: Thing, call: Call) -> Value:
        if ".EventEmitter2().emit" in callee.origin:
            emitted.update({(name, call.place): None for name in settled(call.argument(0)) if "${" not in name})
        return None

    program, listeners = Program(project, watch), defaultdict(list)
    for type in (one for path in paths for one in program.classes(path)):
        for owner, member, own in decorators.of_methods(program, type):
            method = program.sources.owner(Place(owner.scope.path, member.value[1].line, 0))
            for name in settled([given[0] for given in decorators.arguments(own, "OnEvent") if given]):
                listeners[name].append(method)
    program.explore_sites(project.sites("nest_emit", with_tests=True))
    patterns = [one for one in listeners if "*" in one]
    for name, place in emitted:
        for wanted in [name, *(one for one in patterns if fnmatchcase(name, one))]:
            for method in listeners[wanted]:
                yield Link(*place[:2], program.sources.owner(place), method, LinkRule.SIGNAL)
