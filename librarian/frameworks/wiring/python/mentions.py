"""Finds the strings in a Python file that look like a file's name or a dotted name."""

import re

from librarian.frameworks.wiring.project import Project

_STRING = re.compile(r"""(["'])([A-Za-z_][\w/-]{0,150}(?:[.:][\w-]{1,80}){1,12})\1""")
_MAY_HAVE_ONE = r"""["'][A-Za-z_][^\s"'.:]*[.:][^\s"']+["']"""  # For RE2.
_LONGEST_LINE = 1000


def mentions(language: str, text: str) -> list[tuple[int, str]]:
    lines = ((number, one[:_LONGEST_LINE]) for number, one in enumerate(text.split("\n"), 1) if "." in one)
    code = ((number, one) for number, one in lines if not one.lstrip().startswith(("#", ">>>")))
    return [(number, found[2]) for number, one in code for found in _STRING.finditer(one)]


def mentioned(project: Project) -> dict[str, list[tuple[int, str]]]:
    """By file. A test names what it mocks or expects, and a migration what once was, so they are left out."""
    found = project.scan("files_matching", endings=r"\.py$", pattern=_MAY_HAVE_ONE)
    paths = (path for path, is_test in found if not is_test and "/migrations/" not in path)
    return project.lookup.read_each(mentions, paths)
