"""Measures `--all` on the repositories of LIBRARIAN_HOME.

    python benchmarks/across.py ranking
    python benchmarks/across.py speed NAME COPIES

`ranking` needs the repositories that across_questions.jsonl names. The questions are model-labelled. `speed` registers
one repository's index many times over in a scratch home, with vectors off, and times whole commands.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import median

from librarian import api
from librarian.store import registry
from librarian.store.home import Home

COMMAND = [sys.executable, "-P", "-m", "librarian"]
OWN_NAMES = """
SELECT repo, name FROM entities JOIN files USING (repo, path) WHERE role = 'source' AND kind IN ('class', 'function')
    AND name IN (SELECT name FROM entities GROUP BY name HAVING count(DISTINCT repo) = 1)
    AND regexp_full_match(name, '\\w+')
QUALIFY row_number() OVER (PARTITION BY repo ORDER BY md5(id)) <= 3
"""


def ranking() -> None:
    cases = [json.loads(line) for line in Path(__file__).with_name("across_questions.jsonl").read_text().splitlines()]
    together = [api.search_all(case["query"], limit=1).results[0]["repo"] for case in cases]
    alone: list[dict[str, float]] = [{} for _ in cases]
    for name in api.repositories():
        with api.open(name) as repo:
            for case, best in zip(cases, alone, strict=True):
                best[name] = max((hit["score"] for hit in repo.search(case["query"], limit=1).results), default=0)
    merged = [max(best, key=best.__getitem__) for best in alone]
    for label, firsts in (("search --all", together), ("each repository's own scores, merged", merged)):
        right = sum(case["repo"] == first for case, first in zip(cases, firsts, strict=True))
        print(f"Questions, {label}: {right} of {len(cases)} put their repository first")
    for case, first in zip(cases, together, strict=True):
        if case["repo"] != first:
            print(f"  {first} came before {case['repo']}: {case['query']}")
    names = api.sql_all(OWN_NAMES).results
    right = sum(api.search_all(row["name"], limit=1).results[0]["repo"] == row["repo"] for row in names)
    print(f"Names that one repository defines: {right} of {len(names)}")


def speed(name: str, copies: int) -> None:
    home = Home.from_environment()
    original = registry.registered(home)[name]
    with api.open(name) as repo:
        [called] = repo.sql("SELECT mode(target) AS id FROM calls WHERE confident").results
    commands = [
        ["search", called["id"].rpartition(":")[2]],
        ["search", "read the value and check for errors"],
        ["sql", "SELECT language, sum(lines) FROM files GROUP BY ALL"],
        ["sql", "SELECT repo, count(DISTINCT target) FROM calls GROUP BY ALL"],
        ["sql", "FROM repo_dependencies"],
    ]
    with tempfile.TemporaryDirectory(dir=home.path.parent) as scratch:
        with registry.editing(Home(Path(scratch))) as known:
            for copy in (f"{name}-{number}" for number in range(copies)):
                known[copy] = replace(original, home=Home(Path(scratch)), name=copy, family=copy)
                shutil.copytree(original.folder, known[copy].folder, copy_function=os.link)
        env = os.environ | {"LIBRARIAN_HOME": scratch, "LIBRARIAN_VECTORS__ENABLED": "false"}
        for words in commands:
            wall, cpu, megabytes = map(median, zip(*(_timed(words, env, copies) for _ in range(3)), strict=True))
            print(f"{wall:5.1f} s, {cpu:5.1f} s of CPU, {megabytes:4.0f} MB  {' '.join(words)}", flush=True)


def _timed(words: list[str], env: dict[str, str], copies: int) -> tuple[float, float, float]:
    started = time.perf_counter()
    process = subprocess.Popen([*COMMAND, *words, "--all", "--json"], env=env, stdout=subprocess.PIPE)
    out = process.stdout.read() if process.stdout else b""
    usage = os.wait4(process.pid, 0)[2]
    if json.loads(out)["repositories"] != copies:
        sys.exit(f"Not every repository answered: {out[-500:]!r}")
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["ranking"]:
            ranking()
        case ["speed", name, copies]:
            speed(name, int(copies))
        case _:
            sys.exit(__doc__)
