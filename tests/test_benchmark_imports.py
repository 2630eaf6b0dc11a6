"""No other check runs the benchmarks, so a name that only they use can look unused and be deleted."""

import ast
from pkgutil import resolve_name

from librarian.shipped import ROOT


def exists(module, name):
    try:
        resolve_name(f"{module}.{name}")
    except (ImportError, AttributeError):
        return False
    return True


def test_all_that_the_benchmarks_import_from_librarian_exists():
    imported = [
        (file.name, node.module, alias.name)
        for file in ROOT.glob("benchmarks/**/*.py")
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("librarian")
        for alias in node.names
    ]
    assert imported
    assert [(file, module, name) for file, module, name in imported if not exists(module, name)] == []
