"""Measures `impact --tests`: is a failing test selected, for faults seeded one at a time in a Python project?

    python benchmarks/seeded_faults.py record CHECKOUT FAULTS.json --python VENV/bin/python --source src --seed 2
    python benchmarks/seeded_faults.py score CHECKOUT FAULTS.json

`record` works on a copy, and runs the whole suite once for each fault. VENV needs the project and its test
dependencies. `score` runs no test, so it is cheap to repeat. It indexes CHECKOUT under LIBRARIAN_HOME.
"""

import argparse
import ast
import json
import os
import random
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

FIRST = 10
HANG_SECONDS = 300
OPPOSITES = {
    ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.Lt: ast.GtE, ast.GtE: ast.Lt, ast.Gt: ast.LtE, ast.LtE: ast.Gt,
    ast.Is: ast.IsNot, ast.IsNot: ast.Is, ast.In: ast.NotIn, ast.NotIn: ast.In,
}  # fmt: skip
# Pytest loads this, since its own summary cannot be parsed where an id holds " - ".
PLUGIN = """
import json, os
seen = {}
def pytest_runtest_logreport(report):
    seen[report.nodeid] = seen.get(report.nodeid) or report.failed
def pytest_collectreport(report):
    if report.failed:
        seen[report.nodeid] = True
def pytest_sessionfinish():
    with open(os.environ["OUTCOMES"], "w") as file:
        json.dump(seen, file)
"""
Function = ast.FunctionDef | ast.AsyncFunctionDef


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    if not isinstance(node, Function | ast.ClassDef):
        yield node
        for child in ast.iter_child_nodes(node):
            yield from own_nodes(child)


def mutations(function: Function) -> Iterator[tuple[ast.expr | ast.stmt, str]]:
    """Each node that can go wrong, with the text to put in its place."""
    for node in (each for statement in function.body for each in own_nodes(statement)):
        match node:
            case ast.If(test=test) | ast.IfExp(test=test):
                yield test, f"(not ({ast.unparse(test)}))"
            case ast.Compare(left=left, ops=[operator], comparators=right):
                yield node, f"({ast.unparse(ast.Compare(left, [OPPOSITES[type(operator)]()], right))})"
            case ast.BoolOp(op=operator, values=values):
                other = ast.Or() if isinstance(operator, ast.And) else ast.And()
                yield node, f"({ast.unparse(ast.BoolOp(other, values))})"
            case ast.Return(value=ast.expr() as value) | ast.Assign(value=value) if ast.unparse(value) != "None":
                yield value, "None"
            case ast.Expr(value=ast.Call()) | ast.Raise() | ast.AugAssign():
                yield node, "pass"


def mutated(text: bytes, node: ast.expr | ast.stmt, replacement: str) -> bytes:
    lines = text.splitlines(keepends=True)
    start = sum(map(len, lines[: node.lineno - 1])) + node.col_offset
    end = sum(map(len, lines[: (node.end_lineno or 0) - 1])) + (node.end_col_offset or 0)
    return text[:start] + replacement.encode() + text[end:]


def outcomes(copy: Path, python: str, source: str) -> dict[str, bool] | None:
    """Whether each case failed. None if the suite hung, or could not start."""
    report = copy.parent / "outcomes.json"
    report.unlink(missing_ok=True)
    env = os.environ | {"PYTHONPATH": f"{copy / source}{os.pathsep}{copy.parent}", "OUTCOMES": str(report)}
    command = [python, "-m", "pytest", "-p", "fault_outcomes", "--tb=no", "--continue-on-collection-errors"]
    try:
        subprocess.run(command, cwd=copy, env=env, capture_output=True, timeout=HANG_SECONDS)
    except subprocess.TimeoutExpired:
        return None
    return json.loads(report.read_text()) if report.exists() else None


def record(options: argparse.Namespace) -> None:
    chance = random.Random(options.seed)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copytree(options.checkout, Path(folder, "copy"), ignore=shutil.ignore_patterns(".git")))
        Path(folder, "fault_outcomes.py").write_text(PLUGIN)
        if not (before := outcomes(copy, options.python, options.source)):
            raise SystemExit("The suite does not run without a fault")
        functions = [
            (path, node)
            for path in sorted((copy / options.source).rglob("*.py"))
            for node in ast.walk(ast.parse(path.read_bytes()))
            if isinstance(node, Function) and any(mutations(node))
        ]
        faults = []
        for path, function in chance.sample(functions, options.faults):
            node, replacement = chance.choice(list(mutations(function)))
            text = path.read_bytes()
            path.write_bytes(mutated(text, node, replacement))
            after = outcomes(copy, options.python, options.source)
            path.write_bytes(text)
            failing = after and [case for case, failed in after.items() if failed and not before.get(case)]
            target = f"{path.relative_to(copy).as_posix()}:{node.lineno}"
            faults.append({"target": target, "function": function.name, "becomes": replacement, "failing": failing})
            options.file.write_text(json.dumps({"seed": options.seed, "cases": list(before), "faults": faults}))
            print(target, function.name, "no verdict" if failing is None else f"{len(failing)} fail", flush=True)


def runs(chosen: str, case: str) -> bool:
    """Whether pytest, given the one id, runs the other. A file that fails to load fails any test in it."""
    return (
        chosen in (case, ".")
        or case.startswith((f"{chosen}::", f"{chosen}[", f"{chosen}/"))
        or chosen.startswith(f"{case}::")
    )


def score(options: argparse.Namespace) -> None:
    from librarian.engine.refresh import refresh
    from librarian.features.test_selection.answer import select_for_targets
    from librarian.repositories import checkouts
    from librarian.repositories.opening import open_reading
    from librarian.store.home import Home

    recorded, home = json.loads(options.file.read_text()), Home.from_environment()
    refresh(checkouts.register(home, str(options.checkout), vectors=False), print)
    rows: list[dict[str, Any]] = []
    with open_reading(home, str(options.checkout), print) as reading:
        for fault in recorded["faults"]:
            selection = select_for_targets(reading, [fault["target"]], None)
            at_root = {n: project for n, project in enumerate(selection.projects) if project["folder"] == "."}
            chosen = [row["id"] for row in selection.tests if row["project"] in at_root]
            given = [each for project in at_root.values() for each in project["ids"] or ["."]]
            share, run = (
                statistics.fmean(any(runs(each, case) for each in ids) for case in recorded["cases"])
                for ids in (chosen, given)
            )
            failing = fault["failing"] or []
            rank = next((n for n, each in enumerate(chosen, 1) if any(runs(each, case) for case in failing)), None)
            found = sum(any(runs(each, case) for each in chosen) for case in failing)
            rows.append(fault | {"selected": share, "run by the command": run, "rank": rank, "found": found})
            print(f"{fault['target']:<36}{fault['function']:<34}{found:>4} of {len(failing):<4}{share:5.0%}  {rank}")
    caught = [row for row in rows if row["failing"]]
    print(
        f"{len(rows)} faults, seed {recorded['seed']}, {len(recorded['cases'])} cases. The suite catches {len(caught)}"
    )
    print(f"No verdict, as the suite hung or did not start: {sum(row['failing'] is None for row in rows)}")
    print(f"A failing test is selected: {sum(row['rank'] is not None for row in caught)}")
    print(f"A failing test is in the first {FIRST}: {sum((row['rank'] or FIRST + 1) <= FIRST for row in caught)}")
    print(f"Every failing test is selected: {sum(row['found'] == len(row['failing']) for row in caught)}")
    for measure in ("selected", "run by the command"):
        shares = [row[measure] for row in rows]
        print(
            f"Share of the suite {measure}: mean {statistics.fmean(shares):.1%}, median {statistics.median(shares):.1%}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["record", "score"])
    parser.add_argument("checkout", type=Path)
    parser.add_argument("file", type=Path)
    parser.add_argument("--python", default="python", help="The interpreter that runs the suite")
    parser.add_argument("--source", default="src", help="The folder that holds the packages")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--faults", type=int, default=50)
    options = parser.parse_args()
    (record if options.action == "record" else score)(options)


if __name__ == "__main__":
    main()
