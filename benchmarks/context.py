"""Measures how often `librarian context` puts the right source in front of a reader.

    python benchmarks/context.py CASES CHECKOUTS [--budget 8000] [--strategy balanced]

CASES has one JSON object a line: `repo` (owner/name), `commit`, `query`, and the `files` that the fix changed.
CHECKOUTS has a working copy for each commit, named `owner-name-abc1234`. The `librarian` on PATH is run in each, with
the query on standard input. Index them first for a figure with vectors: a missing index is built here without.

A case passes if the reply is within its budget, has source from at most ten files, and holds every line of a function
that is defined in one of the case's files. The lines are compared with the working copy.
"""

import argparse
import functools
import json
import subprocess
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean
from typing import Any

MOST_FILES = 10


def librarian(checkout: Path, *arguments: str, stdin: str = "") -> str:
    done = subprocess.run(["librarian", *arguments], cwd=checkout, input=stdin, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{done.stderr[-2000:]}\nlibrarian {arguments[0]} failed in {checkout}")
    return done.stdout


@functools.cache
def functions_in(checkout: Path) -> dict[str, list[tuple[int, int]]]:
    """Each file's functions and methods, by their first and last lines."""
    librarian(checkout, "refresh")
    found = defaultdict(list)
    for entity in map(json.loads, librarian(checkout, "export", "entities").splitlines()):
        if entity["kind"] in ("function", "method"):
            found[entity["path"]].append((entity["line"], entity["end_line"]))
    return found


def has_whole_function(checkout: Path, row: dict[str, Any]) -> bool:
    lines = (checkout / row["path"]).read_text(encoding="utf-8", errors="replace").split("\n")
    return any(
        row["start_line"] <= first and last <= row["end_line"] and "\n".join(lines[first - 1 : last]) in row["text"]
        for first, last in functions_in(checkout)[row["path"]]
    )


def judge(checkout: Path, case: dict[str, Any], budget: int, strategy: str) -> tuple[bool, int, int]:
    """Whether it passes, the number of files with source, and the tokens."""
    functions_in(checkout)
    options = ("--budget", str(budget), "--strategy", strategy, "--json")
    rows = json.loads(librarian(checkout, "context", "-", *options, stdin=case["query"]))["results"]
    source = [row for row in rows if row["level"] == 3]
    files, tokens = len({row["path"] for row in source}), sum((len(row["text"]) + 3) // 4 for row in rows)
    is_found = any(row["path"] in case["files"] and has_whole_function(checkout, row) for row in source)
    return is_found and files <= MOST_FILES and tokens <= budget, files, tokens


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", type=Path)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("--budget", type=int, default=8000)
    parser.add_argument("--strategy", default="balanced")
    parser.add_argument("--jobs", type=int, default=2, help="working copies at a time")
    options = parser.parse_args()
    cases = defaultdict(list)
    for case in map(json.loads, options.cases.read_text(encoding="utf-8").splitlines()):
        cases[f"{case['repo'].replace('/', '-')}-{case['commit'][:7]}"].append(case)

    def judge_all(name: str) -> list[tuple[bool, int, int]]:
        return [judge(options.checkouts / name, case, options.budget, options.strategy) for case in cases[name]]

    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = dict(zip(cases, pool.map(judge_all, cases), strict=True))
    outcomes["all"] = [row for rows in outcomes.values() for row in rows]
    for name, rows in outcomes.items():
        passed, files, tokens = zip(*rows, strict=True)
        sizes = f"files: mean {mean(files):.1f}, most {max(files)}  tokens: mean {mean(tokens):.0f}, most {max(tokens)}"
        print(f"{name:26} {sum(passed)} of {len(rows)} ({mean(passed):.1%})  {sizes}")


if __name__ == "__main__":
    main()
