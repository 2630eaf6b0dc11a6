"""Times Librarian and CodeGraph turn by turn on clones of one repository, and prints ratios, memory and each step.

    npm install --prefix PEER @colbymchenry/codegraph
    python benchmarks/speed.py REPOSITORY --peer PEER/node_modules/.bin/codegraph [--reports CASES.jsonl]

Bug reports are the `query` of each line of the cases that names this repository. Without those, long commit messages
stand in. CodeGraph runs with its telemetry, downloads and daemon off.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import Any

from measuring import Cost, Librarian, Server, Tool, clone, disk_megabytes, edit

TURNS = 7
STEPS_SHOWN = 12
_OFFLINE = dict.fromkeys(
    ("DO_NOT_TRACK", "CODEGRAPH_NO_DOWNLOAD", "CODEGRAPH_NO_UPDATE_CHECK", "CODEGRAPH_NO_DAEMON"), "1"
)
_MESSAGES = f"""
    SELECT subject || chr(10) || body AS text FROM commits WHERE length(body) BETWEEN 500 AND 3000
    ORDER BY committed_at DESC LIMIT {TURNS}"""


def show(what: str, ours: float, theirs: float, unit: str = "s") -> None:
    digits = 2 if unit == "s" else 0
    print(f"{what:<44}{ours:>9,.{digits}f} {unit:<2}{theirs:>9,.{digits}f} {unit:<2}{ours / theirs:>8.2f}", flush=True)


def in_turns(what: str, items: Iterable[Any], ours: Callable[[Any], float], theirs: Callable[[Any], float]) -> None:
    show(what, *map(median, zip(*[(ours(item), theirs(item)) for item in items], strict=True)))


def cold_build(librarian: Librarian, *command: str) -> tuple[Cost, float]:
    """Also how long it was until `search` and `callers` worked."""
    with ThreadPoolExecutor() as pool:
        building, started = pool.submit(librarian.cost, *command), time.perf_counter()
        while not (building.done() or any(librarian.home.glob("checkouts/*/current"))):
            time.sleep(0.02)
        published = time.perf_counter() - started
    return building.result(), published


def after_commit(tool: Tool, command: str) -> float:
    """The commit holds only what the tool has already seen on disk."""
    who = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")
    subprocess.run(["git", *who, "commit", "-qam", "Add calls", "--allow-empty"], cwd=tool.root, check=True)
    return tool.seconds(command)


def reports_of(cases: Path | None, repository: Path, librarian: Librarian) -> list[str]:
    if cases is None:
        return [row["text"] for row in librarian.rows(_MESSAGES)]
    found = (json.loads(line) for line in cases.read_text(encoding="utf-8").splitlines())
    reports = [case["query"] for case in found if case["repo"].rpartition("/")[2] in repository.name]
    return reports[:: max(1, len(reports) // TURNS)][:TURNS]


def show_steps(title: str, seconds: dict[str, float], most: int | None) -> None:
    print(f"\n{title}: {len(seconds)} steps. They overlap, so their times add up to more than the whole.")
    for step in sorted(seconds, key=seconds.__getitem__, reverse=True)[:most]:
        print(f"  {step:<28}{seconds[step]:7.2f} s")


def compare(librarian: Librarian, peer: Tool, args: argparse.Namespace) -> None:
    print(f"{'':<44}{'Librarian':>12}{'CodeGraph ' + peer.output('--version').strip():>16}   ratio")
    first = ("index", "--no-vectors") if args.first == "index" else ("refresh",)
    (ours, usable), theirs = cold_build(librarian, *first), peer.cost("init", "--yes")
    show(f"{' '.join(first)} / init", ours.seconds, theirs.seconds)
    show("  until queries work", usable, theirs.seconds)
    show("  peak memory", ours.megabytes, theirs.megabytes, "MB")
    show("  disk", disk_megabytes(librarian.home), disk_megabytes(peer.root / ".codegraph"), "MB")
    cold_steps, refreshed = librarian.step_seconds(), {}

    names = librarian.called_names(TURNS)
    for command in ("callers", "search"):
        ask = lambda name, command=command: librarian.seconds(command, name)  # noqa: E731
        in_turns(f"{command} NAME / query", names, ask, lambda name: peer.seconds("query", name))

    def refresh(function: dict[str, Any]) -> float:
        edit(librarian.root, function)
        started = time.perf_counter()
        reply = json.loads(librarian.output("refresh", "--json"))
        refreshed.update({row["step"]: row["seconds"] for row in reply["results"]})
        return time.perf_counter() - started

    def sync(function: dict[str, Any]) -> float:
        edit(peer.root, function)
        return peer.seconds("sync")

    def sync_and_ask(function: dict[str, Any]) -> float:
        return sync(function) + peer.seconds("callers", function["name"])

    functions = librarian.functions_to_edit()
    in_turns("refresh / sync, one function edited", functions[: args.edits], refresh, sync)
    edited = functions[args.edits : 2 * args.edits]
    in_turns("edit, callers / sync, callers", edited, librarian.edit_and_ask, sync_and_ask)
    with closing(Server(librarian)) as server:
        edited = functions[2 * args.edits : 3 * args.edits]
        in_turns("  through a running MCP server", edited, server.edit_and_ask, sync_and_ask)
    librarian.output("refresh")
    in_turns(
        "refresh after a commit / sync",
        range(3),
        lambda _: after_commit(librarian, "refresh"),
        lambda _: after_commit(peer, "sync"),
    )
    show(
        f"  disk after {3 * args.edits} edits",
        disk_megabytes(librarian.home),
        disk_megabytes(peer.root / ".codegraph"),
        "MB",
    )
    in_turns(
        "refresh / sync, nothing changed", names, lambda _: librarian.seconds("refresh"), lambda _: peer.seconds("sync")
    )

    if not args.no_vectors:
        with_vectors(librarian, peer, args, names)
    show_steps("The cold build", cold_steps, None if args.all_steps else STEPS_SHOWN)
    show_steps("The refreshes, at each step's last run", refreshed, None if args.all_steps else STEPS_SHOWN)


def with_vectors(librarian: Librarian, peer: Tool, args: argparse.Namespace, names: list[str]) -> None:
    librarian.output("index")
    if not librarian.rows("SELECT len(text_hashes) AS stored FROM vectors")[0]["stored"]:
        raise SystemExit("No vectors were made. See: librarian status")
    in_turns(
        "search REPORT, with vectors / context",
        reports_of(args.reports, args.repository, librarian),
        lambda report: librarian.seconds("search", "--", report),
        lambda report: peer.seconds("context", "--", report),
    )
    ask = lambda name: librarian.seconds("search", name)  # noqa: E731
    in_turns("search NAME, with vectors / query", names, ask, lambda name: peer.seconds("query", name))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--peer", default="codegraph", help="CodeGraph's command")
    parser.add_argument("--reports", type=Path, help="JSON lines, each with `repo` and `query`")
    parser.add_argument("--edits", type=int, default=TURNS, help="how many one-function edits to refresh")
    parser.add_argument("--no-vectors", action="store_true", help="leave out the searches that need vectors")
    parser.add_argument("--first", choices=("index", "refresh"), default="index", help="what makes the first build")
    parser.add_argument("--all-steps", action="store_true", help="list every step, not only the slowest")
    args = parser.parse_args()
    if not (program := shutil.which(args.peer)):
        raise SystemExit(f"{args.peer} was not found. Install @colbymchenry/codegraph with npm, and give --peer")
    args.repository = args.repository.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        librarian = Librarian(clone(args.repository, Path(scratch, "ours")), Path(scratch, "home"))
        variables = _OFFLINE | {"CODEGRAPH_TELEMETRY": "0"}
        compare(
            librarian,
            Tool(str(Path(program).absolute()), clone(args.repository, Path(scratch, "peer")), variables),
            args,
        )


if __name__ == "__main__":
    main()
