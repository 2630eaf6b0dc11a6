"""Puts every training case to an index once, and stores the value of each signal for each candidate.

The cases are those of a benchmark folder, questions.jsonl (model-labelled), and the commits that came after each
checkout that either names. CORPUS holds a full clone of each repository, as owner+name or owner+name/repo.
"""

import argparse
import json
import pickle
import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from librarian.engine.refresh import refresh
from librarian.features.search.embeddings import embed
from librarian.features.search.matches import Filters, Matches
from librarian.features.search.query import parse
from librarian.features.search.signals import ENTITY_SIGNALS, FILE_SIGNALS
from librarian.repositories import checkouts
from librarian.repositories.reading import Reading
from librarian.sources import git, remote
from librarian.store.home import Home
from librarian.store.snapshots import open_snapshot

TASKS = ("locate_issues", "locate_commits", "conventions")
MINED = {"subjects": 30, "messages": 5, "names": 8}  # Of each checkout.
LATER_COMMITS = 600
CODE_NAME = re.compile(r"\b(?:[a-z]\w*[a-z][A-Z]\w+|[A-Z][a-z]+[A-Z]\w+|[A-Za-z]\w*_\w+)\b")
TRAILER = re.compile(r"^(?:[\w-]+-by|PR-URL|Refs|Fixes|Closes):? .*$", re.I | re.M)


def written_cases(folder):
    files = {task: folder / f"{task}.jsonl" for task in TASKS} | {
        "questions": Path(__file__).with_name("questions.jsonl")
    }
    by_checkout = defaultdict(list)
    for task, file in files.items():
        for case in map(json.loads, file.read_text().splitlines()):
            by_checkout[case["repo"], case["commit"]].append(case | {"task": task})
    return by_checkout


def mined_cases(reading, clone, commit, known):
    """The answer is the source files that a commit changed, or with none its tests, docs or settings."""
    roles = dict(reading.db.tuples("SELECT path, if(is_code, role, 'other') FROM files WHERE skipped IS NULL"))
    seen, counts = {*known, *reading.db.column("SELECT subject FROM commits")}, Counter()
    ids = git.run(clone, "rev-list", "--no-merges", "--topo-order", "--reverse", f"{commit}..HEAD").split()
    shown = ("--no-walk=unsorted", "--stdin", "--no-renames", "--name-only", "--format=%x01%H%x02%an%x02%s%x02%b%x02")
    log = git.run(clone, "log", *shown, stdin=b"\n".join(ids[:LATER_COMMITS])).decode(errors="replace") if ids else ""
    for record in log.split("\x01")[1:]:
        later, author, subject, body, listed = record.split("\x02")
        changed = [path for path in listed.split("\n") if path in roles]
        files = [path for path in changed if roles[path] == "source"] or changed
        if (
            "bot" in author
            or subject in seen
            or len(subject.split()) < 4
            or not 1 <= len(files) <= 3
            or len(changed) > 8
        ):
            continue
        seen.add(subject)
        body, names = TRAILER.sub("", body).strip(), CODE_NAME.findall(subject)
        queries = {
            "subjects": subject,
            "messages": len(body) > 200 and roles[files[0]] == "source" and f"{subject}\n{body}",
            "names": names and names[0],
        }
        for task, query in queries.items():
            if query and counts[task] < MINED[task]:
                counts[task] += 1
                entities = changed_entities(reading, clone, later, files) if task != "names" else []
                yield {"task": task, "query": query, "files": files, "entities": entities}


def changed_entities(reading, clone, commit, files):
    """Those that hold a line which the commit removed, and which its file has only once."""
    found = set()
    for path in files:
        diff = git.run(clone, "show", "--format=", "-U0", "--no-ext-diff", commit, "--", path).decode(errors="replace")
        lines = reading.db.value("SELECT text FROM contents WHERE path = $path", path=path).split("\n")
        numbers = [lines.index(old[1:]) + 1 for old in diff.split("\n") if old[:1] == "-" and lines.count(old[1:]) == 1]
        chunks = reading.db.tuples("SELECT entity, start_line, end_line FROM chunks WHERE path = $path", path=path)
        found |= {entity for entity, start, end in chunks if any(start <= number <= end for number in numbers)}
    return sorted(found)


def matrix(matches, signals, is_allowed):
    values = [signal.values(matches) for signal in signals.values()]
    found = {key for scores, signal in zip(values, signals.values(), strict=True) if signal.finds for key in scores}
    keys = sorted(filter(is_allowed, found))
    rows = [[scores.get(key, 0) for scores in values] for key in keys]
    return keys, np.array(rows, np.float32).reshape(len(keys), len(values))


def features(reading, case):
    matches = Matches(reading, parse(case["query"]), Filters())
    paths, values = matrix(matches, FILE_SIGNALS, matches.files.__contains__)
    found = {"kind": str(matches.query.kind), "paths": paths, "values": values}
    if case.get("entities"):
        found["ids"], found["entity_values"] = matrix(matches, ENTITY_SIGNALS, bool)
    return case | found


def indexed(clone, repo, commit, work):
    """It is indexed under LIBRARIAN_HOME, as `librarian index` would."""
    tree = work / f"{repo.replace('/', '-')}-{commit[:7]}"
    if not tree.exists():
        remote.borrow(tree, clone, commit)
    repository = checkouts.register(Home.from_environment(), str(tree))
    refresh(repository, lambda _: None)
    if embed(repository, complete=False, say=lambda _: None).added:
        refresh(repository, lambda _: None)
    return repository


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--cases", type=Path, required=True, help="the benchmark's folder of cases")
    parser.add_argument("--work", type=Path, required=True, help="for working copies and features")
    return parser.parse_args()


def clone_of(corpus, repo):
    folder = corpus / repo.replace("/", "+")
    return folder / "repo" if (folder / "repo").exists() else folder


def main():
    asked = arguments(__doc__)
    for (repo, commit), written in written_cases(asked.cases).items():
        clone = clone_of(asked.corpus, repo)
        repository = indexed(clone, repo, commit, asked.work)
        with open_snapshot(repository) as snapshot:
            reading = Reading(repository, snapshot)
            mined = list(mined_cases(reading, clone, commit, [case["query"] for case in written]))
            cases = [features(reading, case | {"repo": repo}) for case in [*written, *mined]]
        stored = {"signals": list(FILE_SIGNALS), "entity_signals": list(ENTITY_SIGNALS), "cases": cases}
        (asked.work / f"{repository.root.name}.features").write_bytes(pickle.dumps(stored))
        print(repository.name, dict(Counter(case["task"] for case in cases)), flush=True)


if __name__ == "__main__":
    main()
