"""Scores routes, tables, settings and test links on real applications, and with --write ships the counts.

    python benchmarks/applications.py --bench BENCH --corpus CORPUS [--cases FOLDER] [--only NAME] [--show] [--write]

It uses the comparisons of BENCH/apps.py, and credits each application to the framework that most of its rows are of.
--write replaces the counts of the applications that were scored, and keeps the others.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from librarian.frameworks.wiring.catalog import SCORES

_LANGUAGE = "SELECT mode(language ORDER BY language) AS name FROM files WHERE is_code AND role = 'source'"
_FRAMEWORK = {
    "routes": "SELECT mode(framework ORDER BY framework) AS name FROM routes",
    "tables": "SELECT mode(framework ORDER BY framework) AS name FROM models",
    "settings": _LANGUAGE,
    "tested": _LANGUAGE,
}


def score(truth: dict[str, Any], args: argparse.Namespace) -> Iterator[tuple[str, str | None, list[int]]]:
    apps = import_module("apps")
    checkout = apps.tip(apps.checkout(args.corpus, truth["repo"], truth["commit"]))
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | {"LIBRARIAN_HOME": str(args.home or home), "LIBRARIAN_VECTORS__ENABLED": "false"}

        def run(*command: str) -> list[Any]:
            done = subprocess.run(["librarian", *command], cwd=checkout, env=env, capture_output=True, check=True)
            return [json.loads(line) for line in done.stdout.splitlines()]

        run("refresh", "--json")
        for subject, (said, real, wrong, missed) in apps.comparisons(truth, lambda table: run("export", table)):
            unjudged = {one for one in wrong if any(re.search(each, str(one)) for each in truth.get("unjudged", []))}
            if args.show:
                print(*(f"  wrong  {one}" for one in sorted(wrong - unjudged)), sep="\n")
                print(*(f"  missed {one}" for one in sorted(missed)), sep="\n")
            # The truth leaves out some settings, so only their recall counts.
            precision = [0, 0] if subject == "settings" else [len(said - wrong), len(said - unjudged)]
            framework = run("sql", _FRAMEWORK[subject], "--json")[0]["results"][0]["name"]
            yield subject, framework, [*precision, len(real - missed), len(real)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("bench", "corpus"):
        parser.add_argument(f"--{name}", type=Path, required=True)
    parser.add_argument("--cases", type=Path, help="truth files. By default BENCH/cases/apps")
    parser.add_argument("--home", type=Path, help="keep the indexes here")
    parser.add_argument("--only", default="")
    parser.add_argument("--show", action="store_true", help="list what is wrong and what is missed")
    parser.add_argument("--write", action="store_true")
    args = parser.parse_args()
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(args.bench))
    scores = json.loads(SCORES.read_text(encoding="utf-8"))
    files = (args.cases or args.bench / "cases/apps").glob("*.json")
    for file in sorted(file for file in files if args.only in file.name):
        truth = json.loads(file.read_text(encoding="utf-8"))
        for subject, framework, counts in score(truth, args):
            print(
                "{:36} {:9} {!s:14} right {} of {}, found {} of {}".format(truth["repo"], subject, framework, *counts)
            )
            for known in scores.setdefault(subject, {}).values():
                known.pop(truth["repo"], None)
            if framework:
                scores[subject].setdefault(framework, {})[truth["repo"]] = counts
    if args.write:
        text = re.sub(r"\s+(?=[\d\]])", "", json.dumps(scores, indent=2, sort_keys=True))
        SCORES.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
