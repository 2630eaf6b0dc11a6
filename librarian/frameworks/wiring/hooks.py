"""Finds the code in the frameworks' folders by file and function name, so that adding one edits no list."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import import_module
from typing import Any

from librarian.frameworks.wiring.project import Project
from librarian.shipped import PACKAGE


@cache
def frameworks_with(module: str) -> list[str]:
    files = sorted((PACKAGE / "frameworks").glob("*/framework.toml"))
    return [file.parent.name for file in files if file.with_name(f"{module}.py").exists()]


def hook(framework: str, module: str, function: str) -> Any:
    """None if the framework's `module`.py has no such function."""
    return getattr(import_module(f"librarian.frameworks.{framework}.{module}"), function, None)


def hooks(module: str, function: str) -> dict[str, Callable[..., Any]]:
    """By folder, each framework's `function` in its `module`.py."""
    return {name: found for name in frameworks_with(module) if (found := hook(name, module, function))}


def found_by(module: str, function: str, project: Project) -> Iterator[Any]:
    """What each framework's `function` finds. Its code is imported only if something that it read has changed."""

    def find(framework: str, own: Project) -> list[Any]:
        return list(found(own)) if (found := hook(framework, module, function)) else []

    for name in frameworks_with(module):
        yield from project.part((name, function), partial(find, name))
