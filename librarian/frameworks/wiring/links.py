"""Collects the edges that frameworks make by name or convention: to templates, tasks, receivers and hooks."""

from enum import StrEnum
from typing import NamedTuple

from librarian.frameworks.wiring.hooks import found_by
from librarian.frameworks.wiring.project import Project


class LinkRule(StrEnum):
    TEMPLATE = "template"  # Renders, includes or extends a template.
    IN_TEMPLATE = "in_template"  # A template uses a filter, a tag, or a member of a known type.
    TEMPLATE_NAME = "template_name"  # A template uses a member of that name, on a value of unknown type. A guess.
    TASK = "task"  # Queues a task, or starts a command by its name.
    SIGNAL = "signal"  # Sends a signal or an event that the target receives.
    HOOK = "hook"  # Uses a class whose method the framework then calls, such as a form's validation.


class Link(NamedTuple):
    """The source makes the target run."""

    path: str
    line: int
    source: str
    target: str
    rule: LinkRule


def rows(project: Project) -> list[tuple[object, ...]]:
    return [(*link[:-1], link.rule.value) for link in sorted(set(found_by("links", "links", project)))]
