"""Builds one repository afresh at each of some thread counts, and names the steps whose output differs.

python benchmarks/threads.py REPOSITORY 1 8
"""

import argparse
import tempfile
from pathlib import Path

from librarian.engine.refresh import refresh
from librarian.repositories import checkouts
from librarian.store.home import Home


def versions(repository: str, threads: int) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as scratch:
        registered = checkouts.register(Home(Path(scratch)), repository, vectors=False)
        steps = refresh(registered, lambda _: None, threads=threads).manifest.steps
    return {name: step.version for name, step in steps.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository")
    parser.add_argument("threads", type=int, nargs="+")
    args = parser.parse_args()
    built = [versions(args.repository, count) for count in args.threads]
    differing = [name for name in built[0] if len({each[name] for each in built}) > 1]
    print(f"steps that differ at {args.threads} threads: {differing or 'none'}, of {len(built[0])}")


if __name__ == "__main__":
    main()
