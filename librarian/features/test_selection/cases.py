"""Finds the tests of each language, by the rules of its runners. Helpers are left out."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from librarian.features.test_selection.code import Code
from librarian.features.test_selection.file_cases import dotnet_cases, file_cases
from librarian.features.test_selection.go_cases import go_cases
from librarian.features.test_selection.jvm_cases import jvm_cases
from librarian.features.test_selection.python_cases import python_cases
from librarian.features.test_selection.rust_cases import rust_cases
from librarian.features.test_selection.script_cases import script_cases
from librarian.features.test_selection.suites import Case

_FINDERS = {
    "python": python_cases,
    "javascript": script_cases,
    "typescript": script_cases,
    "tsx": script_cases,
    "go": go_cases,
    "java": jvm_cases,
    "kotlin": jvm_cases,
    "rust": rust_cases,
    "csharp": dotnet_cases,
}


def find_cases(code: Code) -> list[Case]:
    paths: dict[Callable[[Code, list[str]], Iterator[Case]], list[str]] = defaultdict(list)
    for path, file in code.files.items():
        if file.is_code and file.role != "vendored" and "/testdata/" not in f"/{path}":
            paths[_FINDERS.get(file.language, file_cases)].append(path)
    return [case for find, held in paths.items() for case in find(code, held)]
