"""Links the code that queues a task to the task."""

from collections.abc import Iterator

from librarian.frameworks.wiring.links import Link, LinkRule
from librarian.frameworks.wiring.lookup import Entity, Site, inside
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.python.names import DottedNames, method_calls
from librarian.languages.facts import FUNCTION_KINDS
from librarian.languages.semantics import words

# Too common to say anything unless they are called on a known task.
_STARTS = words("s si signature subtask apply map starmap chunks send send_with_options message schedule enqueue defer")


def links(project: Project) -> Iterator[Link]:
    for site, task in queued(project):
        yield Link(site.path, site.line, site.owner, task.id, LinkRule.TASK)
    for found in method_calls(project, {site.owner for site in _tasks(project)}, _STARTS):
        yield Link(*found, LinkRule.TASK)


def _tasks(project: Project) -> list[Site]:
    return [site for site in project.sites("task") if "decorates" in site.parts and site.path.endswith(".py")]


def queued(project: Project) -> Iterator[tuple[Site, Entity]]:
    """Each place that queues a function, given as a value, by its task's name or by its dotted name."""
    sites = [site for site in project.sites("queued", with_tests=True) if site.path.endswith(".py")]
    if not sites:
        return
    lookup, dotted = project.lookup, DottedNames(project)
    lookup.load({site.path for site in sites})
    by_name = {project.strings.one(site): site.owner for site in _tasks(project)}
    for site in sites:
        task = lookup.named(site, inside(site.part("target"))) if site.part("target").startswith("${") else None
        if task and task.kind in FUNCTION_KINDS:
            yield site, task
            continue
        for one in project.strings.follow(site, "target"):
            for name in one.parts["target"]:
                task = lookup.entity(by_name[name]) if name in by_name else dotted.entity(name, site.path)
                if task and task.kind in FUNCTION_KINDS:
                    yield site._replace(path=one.path, line=one.line, end_line=one.line, owner=one.owner), task
