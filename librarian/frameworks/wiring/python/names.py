"""Finds the Python code that a dotted name in a string stands for, and what is done with a function or a signal."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property

from librarian.frameworks.wiring.lookup import Entity, nearness
from librarian.frameworks.wiring.project import Project
from librarian.model.entity import entity_id
from librarian.shipped import sql

_MAX_MEMBERS = 2  # After the module, as in `shop.mail.Sender.send`.


class DottedNames:
    def __init__(self, project: Project) -> None:
        self._project = project

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        """By each name that a file can be imported by: those that start above its outermost package."""
        found, roles = defaultdict(list), self._project.roles
        for path in self._project.paths(r"\.py$"):
            words = path.removesuffix(".py").removesuffix("/__init__").split("/")
            for start in range(len(words)):
                if not start or "/".join([*words[:start], "__init__.py"]) not in roles or words[start - 1] == "src":
                    found[".".join(words[start:])].append(path)
        return found

    def place(self, dotted: str, near: str) -> tuple[str, str] | None:
        """The file, and the name within it."""
        words = dotted.replace(":", ".").split(".")
        for members in range(1, min(_MAX_MEMBERS + 1, len(words))):
            if paths := self._modules.get(".".join(words[:-members])):
                return max(paths, key=lambda one: nearness(one, near)), ".".join(words[-members:])
        return None

    def entity(self, dotted: str, near: str) -> Entity | None:
        place = self.place(dotted, near)
        return self._project.lookup.entity(entity_id(*place)) or self._passed_on(*place) if place else None

    def _passed_on(self, path: str, name: str) -> Entity | None:
        lookup = self._project.lookup
        targets = (use.target for use in lookup.uses_by(path) if use.kind == "import" and use.name == name)
        return next(map(lookup.entity, targets), None)


def method_calls(
    project: Project, ids: Collection[str], methods: Collection[str]
) -> Iterator[tuple[str, int, str, str]]:
    """Where one of `methods` is called on one of the entities: the file, line, caller and entity."""
    uses = project.db.tuples(sql("queries/maps/python_values"), ids=sorted(ids)) if ids else []
    project.strings.load({path for path, *_ in uses})
    for path, line, source, target in uses:
        if any(call.holder and call.name in methods for call in project.strings.calls_at(path, line)):
            yield path, line, source, target


def uses_framework(project: Project) -> bool:
    """Whether the repository is, or is for, a Python web application."""
    packages = ("django*", "flask*", "fastapi*", "starlette", "quart", "jinja2", "celery")
    return bool(project.sites("wiring renders")) or any(map(project.folders_using, packages))


def owner_at(project: Project, path: str, line: int) -> str:
    """The innermost entity round a line."""
    owner = path
    while inner := [one for one in project.lookup.members(owner) if one.line <= line <= one.end_line]:
        if inner[-1].kind == "field" and inner[0].kind != "field":
            return inner[0].id  # A field that a method assigns to does not own that method's code.
        owner = inner[-1].id
    return owner
