"""Times cold builds, refreshes and searches on one repository, as ratios in one run, and measures memory and disk.

    python benchmarks/refresh.py REPOSITORY [--refreshes 100] [--threads 1 8]

It works on a clone, with a home of its own.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from librarian.analysis import checkouts
from librarian.pipeline.refresh import refresh
from librarian.store.home import Home

REPEATS = 5


class Clone:
    def __init__(self, source: Path, scratch: Path) -> None:
        self.root, self.home = scratch / "clone", scratch / "home"
        subprocess.run(["git", "clone", "--quiet", "--shared", source, self.root], check=True)
        self._env = os.environ | {"LIBRARIAN_HOME": str(self.home)}
        self._edits = 0

    def output(self, *arguments: str) -> str:
        command = ["librarian", *arguments]
        return subprocess.run(command, cwd=self.root, env=self._env, capture_output=True, text=True, check=True).stdout

    def seconds(self, *arguments: str) -> float:
        started = time.perf_counter()
        self.output(*arguments)
        return time.perf_counter() - started

    def cold_build(self) -> tuple[float, int]:
        """Seconds, and the peak memory of all its processes together, in MB."""
        started, peak = time.perf_counter(), 0
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "start_new_session": True}
        build = subprocess.Popen(["librarian", "index", "--no-vectors"], cwd=self.root, env=self._env, **quiet)
        while build.poll() is None:
            rows = map(str.split, subprocess.check_output(["ps", "-axo", "pgid=,rss="], text=True).splitlines())
            peak = max(peak, sum(int(rss) for group, rss in rows if int(group) == build.pid))
            time.sleep(0.5)
        if build.returncode:
            raise SystemExit("librarian index failed")
        return time.perf_counter() - started, peak // 1024

    def edit_one_function(self) -> None:
        """Adds a call before a `return`, in the next function each time."""
        self._edits += 1
        query = """
            SELECT path, end_line FROM entities JOIN files USING (path) JOIN contents USING (path)
            WHERE kind = 'function' AND role = 'source' AND files.lines < 3000
                AND starts_with(ltrim(string_split(text, chr(10))[end_line]), 'return ')
            ORDER BY md5(id)"""
        places = json.loads(self.output("sql", query, "--json"))["results"]
        place = places[self._edits % len(places)]
        file = self.root / place["path"]
        lines = file.read_text().split("\n")
        indent = lines[place["end_line"] - 1].partition("return")[0]
        lines.insert(place["end_line"] - 1, f"{indent}print({self._edits});")
        file.write_text("\n".join(lines))

    def refresh_after_edit(self) -> float:
        self.edit_one_function()
        return self.seconds("refresh")

    def megabytes(self) -> int:
        return int(subprocess.check_output(["du", "-sk", self.home]).split()[0]) // 1024


def compare_threads(root: Path, scratch: Path, counts: list[int]) -> None:
    versions = []
    for count in counts:
        repository = checkouts.register(Home(scratch / f"threads-{count}"), str(root), vectors=False)
        steps = refresh(repository, lambda _: None, threads=count).manifest.steps
        versions.append({name: step.version for name, step in steps.items()})
    differing = [name for name in versions[0] if len({each[name] for each in versions}) > 1]
    print(f"steps that differ at {counts} threads: {differing or 'none'}, of {len(versions[0])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--refreshes", type=int, default=REPEATS, help="how many one-function edits to refresh")
    parser.add_argument("--threads", type=int, nargs="+", help="only compare fresh builds at these thread counts")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        clone = Clone(args.repository.resolve(), Path(scratch))
        if args.threads:
            return compare_threads(clone.root, Path(scratch), args.threads)
        cold, memory = clone.cold_build()
        built = clone.megabytes()
        print(f"cold index --no-vectors   {cold:7.1f} s, {memory:,} MB of memory, {built:,} MB of disk")
        pairs = [(clone.seconds("search", "read the settings"), clone.seconds("refresh")) for _ in range(REPEATS)]
        search, idle = map(median, zip(*pairs, strict=True))
        print(f"search                    {search:7.2f} s")
        print(f"refresh, nothing changed  {idle:7.2f} s = {idle / search:.2f} searches")
        edited = median(clone.refresh_after_edit() for _ in range(args.refreshes))
        print(f"refresh, one function     {edited:7.2f} s = {edited / cold:.3f} of the cold build")
        print(f"{args.refreshes} refreshes added {clone.megabytes() - built:,} MB")
        return None


if __name__ == "__main__":
    main()
