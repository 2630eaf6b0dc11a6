"""The service that every map is tested on: a Python API, a TypeScript client and a Go worker, with a history.

`tests/service/tree/` is the working tree at the head of `main`. To add a file, drop it in: it joins the first commit.
The reports name lines, so leave the existing lines of source files where they are.

To add a commit, drop `YYYY-MM-DD-name.toml` into `tests/service/history/`. It says what the commit did, and earlier
trees are found by undoing that, so `tree/` must hold the result. Only `author` and `message` are required:

    author = "Author One <one@example.com>"
    message = "This reverts commit {2023-06-05-round-up}."  # An earlier commit's name stands for its id
    tag = "v1.0.0"
    branch = "topic"  # Made on that branch, from the head of main. `tree/` does not hold its result
    added = ["a.py", "folder/"]
    renamed = { "old.py" = "new.py" }
    removed = { "gone.py" = "its last text" }
    edited = [{ path = "new.py", before = "x = 1", after = "x = 2" }]  # Each text occurs once in its version

Each file in `tests/service/reports/` is imported as a report on the head. They were written on this tree by
coverage.py, pytest, ruff, py-spy, the OpenTelemetry SDK (less stack traces), c8, Node's test runner, `go test`,
gotestsum and osv-scanner (from a database of one invented advisory). The issues and pulls copy the form of gh's.

Since others add to the service, assert the rows that your test is about, and not totals.
"""

import argparse
import os
import re
import tomllib
from pathlib import Path

from tests.harness import Project

SERVICE = Path(__file__).parent / "service"
FIRST = {"author": "Author One <one@example.com>", "message": "Start the shop", "name": "2023-01-09-start"}


def create_service(folder):
    """The repository, not yet indexed."""
    project = Project.create(folder / "shop", folder / "home")
    files = sorted(file for file in (SERVICE / "tree").rglob("*") if file.is_file() and "__pycache__" not in file.parts)
    head = {file.relative_to(SERVICE / "tree").as_posix(): file.read_bytes() for file in files}
    described = sorted((SERVICE / "history").glob("*.toml"))
    commits = [FIRST, *(tomllib.loads(file.read_text(encoding="utf-8")) | {"name": file.stem} for file in described)]
    on_main = [commit for commit in commits if "branch" not in commit]

    trees = [head]
    for commit in reversed(on_main[1:]):
        trees.insert(0, _undone(trees[0], commit))
    ids = {}
    for commit, before, after in zip(on_main, [{}, *trees], trees, strict=False):
        changed = {path: after.get(path) for path in before | after if before.get(path) != after.get(path)}
        _commit(project, commit, changed, ids)

    for commit in commits:
        if branch := commit.get("branch"):
            project.git("switch", "-q", *([] if project.git("branch", "--list", branch) else ["-c"]), branch)
            for edit in commit["edited"]:
                file = project.root / edit["path"]
                file.write_bytes(_swapped(file.read_bytes(), edit["before"], edit["after"], commit))
            _commit(project, commit, {}, ids)
            project.git("switch", "-q", "main")
    return project


def import_reports(project):
    """Builds the index too."""
    return project.json("ingest", *sorted((SERVICE / "reports").iterdir()), "--commit", "HEAD")


def _commit(project, commit, files, ids):
    message = re.sub(r"\{(\d{4}-[\w-]+)\}", lambda name: ids[name[1]], commit["message"])
    who = {"author": commit["author"], "date": f"{commit['name'][:10]}T12:00:00Z"}
    ids[commit["name"]] = project.commit(files, message, **who)
    if "tag" in commit:
        project.git("tag", "-a", commit["tag"], "-m", f"Release {commit['tag']}", **who)


def _undone(tree, commit):
    tree = dict(tree)
    for edit in reversed(commit.get("edited", [])):
        tree[edit["path"]] = _swapped(tree[edit["path"]], edit["after"], edit["before"], commit)
    for old, new in commit.get("renamed", {}).items():
        tree[old] = tree.pop(new)
    for added in commit.get("added", []):
        paths = [path for path in tree if path == added or (added.endswith("/") and path.startswith(added))]
        assert paths, f"{commit['name']} adds {added}, which is not in the tree"
        for path in paths:
            del tree[path]
    return tree | {path: text.encode() for path, text in commit.get("removed", {}).items()}


def _swapped(data, old, new, commit):
    assert data.count(old.encode()) == 1, f"{commit['name']}: {old!r} must occur exactly once"
    return data.replace(old.encode(), new.encode())


def main():
    parser = argparse.ArgumentParser(description="Makes the repository that docs/guides/tour.md uses, as FOLDER/shop.")
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    folder = parser.parse_args().folder
    os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}  # No signing, and none of your hooks.
    try:
        print(create_service(folder).root)
    except FileExistsError as error:
        parser.exit(2, f"error: {error.filename} already exists. Go on with it, or delete it to start again.\n")
    except OSError as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    main()
