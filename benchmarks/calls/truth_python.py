"""Writes a truth file from a traced run of a project's own tests, for the functions under FOLDER.

    cd CHECKOUT && python truth_python.py OWNER/NAME FOLDER truth.json [PYTEST ARGUMENTS]

An edge counts only if the calling line names its callee, so operators, properties and callbacks are left out. A caller
is judged if every line with a call in it ran.
"""

import ast
import contextlib
import importlib
import json
import os
import pkgutil
import sys
from collections import defaultdict
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

import pytest

Place = tuple[str, int]


class Functions:
    def __init__(self, folder: Path) -> None:
        self.rows: list[tuple[str, str, int, int]] = []
        self.starting_at: dict[Place, int] = {}
        self.calls_at: dict[Place, set[tuple[int, str]]] = defaultdict(set)
        self.call_places: dict[int, set[Place]] = defaultdict(set)
        for path in sorted(folder.rglob("*.py")):
            if "tests" not in path.parts:
                self._collect(ast.parse(path.read_bytes()), path, None)

    def _collect(self, node: ast.AST, path: Path, caller: int | None) -> None:
        file = os.path.abspath(path)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            caller = len(self.rows)
            self.rows.append((path.as_posix(), node.name, node.lineno, node.end_lineno or node.lineno))
            self.starting_at[file, min(one.lineno for one in [node, *node.decorator_list])] = caller
        if isinstance(node, ast.Call) and caller is not None:
            name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
            self.call_places[caller].add((file, node.lineno))
            for line in range(node.lineno, (node.end_lineno or node.lineno) + 1):
                self.calls_at[file, line].add((caller, name))
        for child in ast.iter_child_nodes(node):
            self._collect(child, path, caller)

    def number(self, code: CodeType | None) -> int | None:
        return self.starting_at.get((code.co_filename, code.co_firstlineno)) if code else None


class Tracer:
    def __init__(self, functions: Functions) -> None:
        self.functions = functions
        self.files = {file for file, _ in functions.starting_at}
        self.ran: set[Place] = set()
        self.seen: set[tuple[str, int, CodeType, type]] = set()

    def __call__(self, frame: FrameType, event: str, _: object) -> Any:
        code = frame.f_code
        if code.co_filename not in self.files:
            return None
        if event == "line":
            self.ran.add((code.co_filename, frame.f_lineno))
        elif event == "call" and (back := frame.f_back):
            while back.f_back and back.f_code.co_name in ("wrapper", "wrapped", "inner"):  # A decorator's.
                back = back.f_back
            first = frame.f_locals.get(code.co_varnames[0]) if code.co_argcount else None
            receiver = first if issubclass(type(first), type) else type(first)
            self.seen.add((back.f_code.co_filename, back.f_lineno, code, receiver))  # type: ignore[arg-type]
        return self

    def edges(self) -> tuple[set[tuple[int, int]], set[tuple[int, int]]]:
        edges, allowed = set(), set()
        for file, line, code, receiver in self.seen:
            callee, is_constructor = self.functions.number(code), code.co_name in ("__init__", "__new__")
            names = {code.co_name, *((receiver.__name__, "cls") if is_constructor else ())}
            callers = {caller for caller, name in self.functions.calls_at.get((file, line), ()) if name in names}
            if callee is not None and callers:
                edges |= {(caller, callee) for caller in callers}
                allowed |= {(caller, other) for other in self._family(receiver, code.co_name) for caller in callers}
        return edges, allowed

    def _family(self, receiver: type, name: str) -> set[int]:
        """The methods that the one that ran overrides, and all that override those."""
        classes = [one for one in type.mro(receiver) if name in vars(one) and one is not object]
        for one in classes if name not in ("__init__", "__new__") else ():
            classes += [heir for heir in type.__subclasses__(one) if heir not in classes]
        methods = [getattr(vars(one).get(name), "__func__", vars(one).get(name)) for one in classes]
        codes = [getattr(getattr(method, "__wrapped__", method), "__code__", None) for method in methods]
        return {number for number in map(self.functions.number, codes) if number is not None}


def main() -> None:
    repo, folder, output, *arguments = sys.argv[1:]
    sys.path.insert(0, str(Path(folder).absolute().parent))
    functions = Functions(Path(folder))
    tracer = Tracer(functions)
    sys.settrace(tracer)
    pytest.main(arguments)
    sys.settrace(None)
    for module in pkgutil.walk_packages([folder], f"{Path(folder).name}."):  # So that every subclass is known.
        if "__main__" not in module.name:
            with contextlib.suppress(ImportError):
                importlib.import_module(module.name)
    edges, allowed = tracer.edges()
    judged = [caller for caller, places in functions.call_places.items() if places <= tracer.ran]
    pairs = {"edges": sorted(edges), "allowed": sorted(allowed), "signatures": []}
    Path(output).write_text(
        json.dumps({"repo": repo, "language": "python", "functions": functions.rows, "judged": judged, **pairs})
    )


if __name__ == "__main__":
    main()
