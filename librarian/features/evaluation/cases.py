"""Evaluation cases (queries with known answers), made from a repository's commits or read from a user's file."""

import json
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from librarian.errors import BadInput
from librarian.features.search.query import QUERY_CHARACTERS
from librarian.repositories.reading import Reading
from librarian.shipped import sql
from librarian.sources import git
from librarian.text import decode, lines_of

FILE_BYTES = 50_000_000
MOST_COMMITS = 20  # Each is an index to build.
_MOST_FILES = 5  # In a larger commit, the subject does not describe each file.
_FEWEST_WORDS = 3


@dataclass(frozen=True)
class Case:
    query: str
    files: tuple[str, ...]
    commit: str | None = None  # It is asked of the repository as it was then, or else of today's index.


@dataclass(frozen=True)
class Change:
    """A small commit by a person. Its files are named as they were before it."""

    commit: str
    subject: str
    body: str
    files: tuple[str, ...]


@dataclass(frozen=True)
class Split:
    """History cut in two: a commit, and changes that nothing reachable from it can know of."""

    base: str
    later: list[Change]


def split_history(reading: Reading, most: int) -> Split | None:
    """Goes back along the main line until there are `most` changes, and never further than half of it."""
    head = reading.snapshot.manifest.commit
    parents = dict(reading.db.tuples("SELECT id, parents FROM commits"))
    rows = reading.db.tuples(
        sql("queries/evaluation/small_changes"), most_files=_MOST_FILES, fewest_words=_FEWEST_WORDS
    )
    changes = {commit: Change(commit, subject, body, tuple(files)) for commit, subject, body, files in rows}
    landings = _landings(head, parents) if head else []
    base, later = None, list[Change]()
    for at in range(len(landings) - 1, (len(landings) - 1) // 2, -1):
        if len(later) >= most:
            break
        base = landings[at - 1][0]
        later += [changes[commit] for commit in landings[at] if commit in changes]
    return Split(base, later[-most:]) if base and later else None


def _landings(head: str, parents: Mapping[str, Sequence[str]]) -> list[list[str]]:
    """Each commit of the main line, the oldest first, followed by those that it merged. Dates play no part."""
    line = [head]
    while (above := parents[line[-1]]) and above[0] in parents:
        line.append(above[0])
    seen, landings = set[str](), []
    for tip in reversed(line):
        landed, waiting = [], [tip]
        while waiting:
            if (commit := waiting.pop()) in parents and commit not in seen:
                seen.add(commit)
                landed.append(commit)
                waiting += parents[commit]
        landings.append(landed)
    return landings


def search_cases(past: Reading, changes: Sequence[Change]) -> list[Case]:
    """A commit's subject should find the source files that it changed, of those that were there to find."""
    source = set(past.db.column("SELECT path FROM files WHERE skipped IS NULL AND role = 'source' AND is_code"))
    cases = (Case(change.subject, tuple(path for path in change.files if path in source)) for change in changes)
    return [case for case in cases if case.files]


def impact_cases(past: Reading, changes: Sequence[Change]) -> list[Case]:
    """A commit's first source file should lead to its other files, if it spread to other code."""
    known = dict(past.db.tuples("SELECT path, is_code FROM files WHERE skipped IS NULL"))
    source = set(past.db.column("SELECT path FROM file_roles WHERE is_source"))
    cases = []
    for change in changes:
        files = [path for path in change.files if path in known]
        if (asked := next((path for path in files if path in source), None)) and sum(map(known.__getitem__, files)) > 1:
            cases.append(Case(asked, tuple(path for path in files if path != asked)))
    return cases


def json_lines(file: Path) -> Iterator[tuple[str, object]]:
    """Each line that is not blank, after its place."""
    try:
        with open(file, "rb") as opened:
            data = opened.read(FILE_BYTES + 1)
    except OSError as error:
        raise BadInput(f"{file} cannot be read: {error.strerror}") from error
    if len(data) > FILE_BYTES:
        raise BadInput(f"{file} is over {FILE_BYTES:,} bytes")
    for number, line in enumerate(lines_of(decode(data)), 1):
        if line.strip():
            try:
                fields = json.loads(line)
                json.dumps(fields, ensure_ascii=False).encode()  # Refuses half a surrogate pair.
            except (ValueError, RecursionError) as error:
                raise BadInput(f"{file}:{number} is not valid JSON. Each line must be one whole case") from error
            yield f"{file}:{number}", fields


def read_cases(file: Path, root: Path) -> list[Case]:
    """JSON lines, each with `query`, `files`, and optionally `commit`."""
    cases = [_case(fields, place) for place, fields in json_lines(file)]
    if not cases:
        raise BadInput(f'{file} has no cases. Each line is one, such as {{"query": "…", "files": ["src/a.py"]}}')
    named = sorted({case.commit for case in cases if case.commit})
    if len(named) > MOST_COMMITS:
        raise BadInput(f"{file} names {len(named)} commits, and each needs its own index. The limit is {MOST_COMMITS}")
    ids = {name: _commit_id(root, name, file) for name in named}
    return [Case(case.query, case.files, ids.get(case.commit or "")) for case in cases]


def _case(fields: object, place: str) -> Case:
    if not isinstance(fields, dict):
        raise BadInput(f"{place} must be an object with query and files")
    query, files, commit = fields.get("query"), fields.get("files"), fields.get("commit")
    if not (isinstance(query, str) and 0 < len(query.strip()) <= QUERY_CHARACTERS):
        raise BadInput(f"{place}: query must be text, of 1 to {QUERY_CHARACTERS:,} characters")
    if not (isinstance(files, list) and files and all(isinstance(path, str) and path for path in files)):
        raise BadInput(f"{place}: files must be a list of one or more paths")
    if not (commit is None or (isinstance(commit, str) and commit and commit.isprintable())):
        raise BadInput(f"{place}: commit must be a commit id, a tag or a branch")
    return Case(query, tuple(dict.fromkeys(map(posixpath.normpath, files))), commit)


def _commit_id(root: Path, name: str, file: Path) -> str:
    try:
        return git.run(root, "rev-parse", "--verify", "--end-of-options", f"{name[:500]}^{{commit}}").decode().strip()
    except git.GitError as error:
        raise BadInput(f"{file} names the commit {name[:80]}, which this repository does not have") from error
