"""Finds the code in the frameworks' folders by file and function name, so that adding one edits no list."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from librarian.languages.pattern_files import FRAMEWORKS, framework_files


@cache
def hooks(module: str, function: str) -> dict[str, Callable[..., Any]]:
    """By folder, each framework's `function` in its `module`.py."""
    names = [name for name in framework_files() if (FRAMEWORKS / name / f"{module}.py").exists()]
    modules = {name: import_module(f"librarian.frameworks.{name}.{module}") for name in names}
    return {name: getattr(one, function) for name, one in modules.items() if hasattr(one, function)}
