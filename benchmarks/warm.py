"""Times a warm MCP call against the one-shot command, turn by turn in one run.

    python benchmarks/warm.py INDEXED_REPOSITORY

The questions come from the repository: its most called functions, their files, and its latest commit subjects.
"""

import os
import subprocess
import sys
import time
from statistics import median
from typing import Any

import anyio
from mcp import Client, StdioServerParameters

from librarian import api

COMMAND = [sys.executable, "-P", "-m", "librarian"]
TURNS = 7  # Each asks something new, so that no cache of answers could help.
CALLED = """
SELECT target FROM calls WHERE confident GROUP BY target ORDER BY count(DISTINCT source) DESC, target
LIMIT $most OFFSET 200
"""
SUBJECTS = (
    "SELECT subject FROM commits WHERE len(parents) = 1 AND length(subject) > 30 ORDER BY committed_at DESC LIMIT $most"
)


def questions(root: str) -> dict[str, list[tuple[list[str], str, dict[str, Any]]]]:
    with api.open(root) as repo:
        ids = list(repo.sql_frame(CALLED, most=TURNS + 1).target)
        subjects = list(repo.sql_frame(SUBJECTS, most=TURNS + 1).subject)
    names, paths = [each.rpartition(":")[2] for each in ids], [each.partition("::")[0] for each in ids]
    return {
        "search for a name": [(["search", name], "find", {"query": name}) for name in names],
        "search for a phrase": [(["search", text], "find", {"query": text}) for text in subjects],
        "impact of a function": [(["impact", each], "impact", {"targets": [each]}) for each in ids],
        "impact of a file": [(["impact", path], "impact", {"targets": [path]}) for path in paths],
    }


async def main(root: str) -> None:
    server = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp"], cwd=root, env=dict(os.environ))
    async with Client(server) as client:
        for label, asked in questions(root).items():
            cold, warm = [], []
            for words, tool, arguments in asked:
                started = time.perf_counter()
                subprocess.run([*COMMAND, *words], cwd=root, check=True, capture_output=True)
                between = time.perf_counter()
                if (result := await client.call_tool(tool, arguments)).is_error:
                    sys.exit(str(result.content))
                cold.append(between - started)
                warm.append(time.perf_counter() - between)
            one_shot, call = median(cold[1:]), median(warm[1:])  # The first turn warms the server.
            print(f"{label:<22} one-shot {one_shot:.2f} s, warm {call:.3f} s, ratio {call / one_shot:.2f}")


if __name__ == "__main__":
    anyio.run(main, sys.argv[1])
