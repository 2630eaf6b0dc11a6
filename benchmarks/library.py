"""How often `library ask` finds what three real documents answer, and says so when they do not.

    python benchmarks/library.py POLICY.epub FHS.pdf GUIDE.md

They are the Debian Policy Manual 4.6.2 and the Filesystem Hierarchy Standard 3.0, both in Debian's `debian-policy`
package, and ripgrep's GUIDE.md. The questions are model-labelled. `answer` is a pattern that a right passage has.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from librarian import api


def main(documents: list[str]) -> None:
    cases = [json.loads(line) for line in Path(__file__).with_name("library_questions.jsonl").read_text().splitlines()]
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "team")
        os.environ |= {"LIBRARIAN_HOME": f"{folder}/home", "LIBRARIAN_VECTORS__ENABLED": "true"}
        subprocess.run(["git", "init", "-q", root], check=True)
        for document in documents:
            adding = ["library", "add", document, "--title", Path(document).stem, "--repo", str(root)]
            subprocess.run([sys.executable, "-m", "librarian", *adding], check=True)
        for vectors in ("true", "false"):
            os.environ["LIBRARIAN_VECTORS__ENABLED"] = vectors
            with api.open(root) as team:
                print(f"Vectors {vectors}: {dict(sorted(score(team, cases).items()))}")


def score(team: api.Repository, cases: list[dict[str, str]]) -> Counter[str]:
    counts = Counter[str]()
    for case in cases:
        reply = team.library_ask(case["question"])
        if not case["answer"]:
            outcome = "unrelated, found" if reply.extra["found"] else "unrelated, not found"
        elif any(re.search(case["answer"], row["text"], re.I) for row in reply.results):
            outcome = "answered, right passage"
        else:
            outcome = "answered, wrong passage" if reply.extra["found"] else "answered, not found"
        counts[outcome] += 1
        if outcome not in ("unrelated, not found", "answered, right passage"):
            print(f"  {outcome}: {case['question']}")
    return counts


if __name__ == "__main__":
    main(sys.argv[1:])
