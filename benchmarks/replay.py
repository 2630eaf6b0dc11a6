"""Puts a repository's last commits through `check`, one at a time, and counts the verdicts.

    python benchmarks/replay.py REPOSITORY [--commits 100] [--out replies.jsonl]

The clone that it works in stays at the commit before the oldest, so no verdict draws on later history.
Merges are left out.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median

from librarian.features.review.changes.revisions import Wanted
from librarian.features.review.gate import check_change
from librarian.features.review.opening import open_comparison
from librarian.progress import say
from librarian.repositories.opening import Reader, find_or_register
from librarian.store.home import Home


def git(folder: Path, *arguments: str) -> str:
    return subprocess.run(["git", "-C", str(folder), *arguments], check=True, capture_output=True, text=True).stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--out", type=Path, help="Where to keep each whole reply.")
    options = parser.parse_args()
    log = git(options.repository, "log", "--min-parents=1", "--no-merges", f"-{options.commits}", "--format=%H %s")
    commits = [line.partition(" ")[::2] for line in reversed(log.splitlines())]
    verdicts, of_source, rules, seconds = Counter[str](), Counter[str](), Counter[str](), []
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        out = stack.enter_context((options.out or folder / "replies.jsonl").open("w", buffering=1))
        clone, home = folder / "clone", Home(folder / "home")
        git(folder, "clone", "--quiet", str(options.repository.resolve()), str(clone))
        git(clone, "checkout", "--quiet", f"{commits[0][0]}~")
        reader = stack.enter_context(closing(Reader(find_or_register(home, str(clone), say), say)))
        for commit, subject in commits:
            started = time.process_time()
            with open_comparison(reader, Wanted(f"{commit}~..{commit}"), check_change) as comparison:
                reply = check_change(comparison, limit=1000).to_json()
                of_source[reply["verdict"]] += bool(comparison.own_entities)
            seconds.append(time.process_time() - started)
            found = sorted({f"{row['level']} {row['rule']}" for row in reply["results"]})
            verdicts[reply["verdict"]] += 1
            rules.update(found)
            print(json.dumps(reply | {"subject": subject}), file=out)
            print(f"{commit[:8]} {reply['verdict']:<8}{subject[:60]:<62}{', '.join(found)}", flush=True)
    print(f"Verdicts: {dict(verdicts)}. Of commits that change a definition in source: {dict(of_source)}")
    print(f"Commits with each finding: {dict(rules.most_common())}")
    print(f"Median CPU time: {median(seconds):.1f} s")


if __name__ == "__main__":
    main()
