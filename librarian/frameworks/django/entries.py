"""Management commands, which Django finds by their folder."""

import re
from collections.abc import Iterator

from librarian.frameworks.wiring.entries import EntryPoint
from librarian.frameworks.wiring.lookup import Entity
from librarian.frameworks.wiring.project import Project
from librarian.model.entity import entity_id

_COMMAND = re.compile(r"(?:^|/)management/commands/([^_/][^/]*)\.py$")
_HANDLERS = ("handle", "handle_label", "handle_app_config", "handle_noargs")


def entry_points(project: Project) -> Iterator[EntryPoint]:
    for name, command, handler in commands(project):
        place = (command.path, command.line, command.line)
        yield EntryPoint("command", name, handler.id, *place, False, [handler.id], f"manage.py {name}")


def commands(project: Project) -> Iterator[tuple[str, Entity, Entity]]:
    """Each with its name, its class and what runs: the class itself, if a library's class has the handler."""
    lookup = project.lookup
    paths = (path for path, role in project.paths("management/commands/").items() if role != "test")
    names = {path: found[1] for path in paths if (found := _COMMAND.search(path))}
    lookup.load(set(names))
    for path, name in names.items():
        if command := lookup.entity(entity_id(path, "Command")):
            members = (one for each in lookup.lineage(command.id) for one in lookup.members(each))
            yield name, command, next((one for one in members if one.name in _HANDLERS), command)
