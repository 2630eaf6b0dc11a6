"""Commits, from one streamed `git log`."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, NamedTuple

from git.cmd import Git

from librarian.sources import git
from librarian.sources.objects import absent, readable_ancestors
from librarian.sources.refs import Refs
from librarian.sources.secrets import mask
from librarian.text import decode, decode_path

MESSAGE_CHARACTERS = 20_000  # Longer messages are pasted logs.
_FIELDS = ("%H", "%P", "%an", "%ae", "%at", "%ct", "%B")
_LAST_SECOND = 253_402_300_799  # Of the year 9999. Git accepts later dates, and Python does not.
_NO_BLOB = ("000000", "160000")  # The modes of no file, and of a submodule.
_OPTIONS = (
    "--no-walk=unsorted",
    "--stdin",
    "-z",
    f"--format={'%x00'.join(_FIELDS)}",
    "--no-abbrev",
    "--root",
    "--diff-merges=off",
    "-l1000",
    # Each of these undoes a setting that would change the output or run a program.
    *git.PLAIN_LOG,
    "--ignore-submodules=none",
    f"-O{os.devnull}",
)


class Change(NamedTuple):
    status: str  # Git's letter: A, M, D, R or T.
    path: str
    old_path: str | None
    is_edit: bool  # False where only the name or the mode changed.


class Commit(NamedTuple):
    id: str
    parents: list[str]
    author_name: str
    author_email: str
    authored_at: int
    committed_at: int
    subject: str
    body: str
    changes: list[Change]
    unread: list[str]  # The objects that it needs and git cannot read. Its own id, if its changes are unknown.


class _Blob(NamedTuple):
    id: str
    is_added_or_deleted: bool


_Logged = tuple[Commit, list[_Blob]]


def commit_ids(root: Path, refs: Refs) -> list[str]:
    if not refs.head:
        return []
    try:
        return git.run(root, "rev-list", refs.head, "--").decode().split()
    except git.GitError:
        return readable_ancestors(root, refs.head, refs.boundary)


def unmerged(root: Path, tips: Iterable[str], bases: Iterable[str]) -> dict[str, tuple[int, list[str]]]:
    """The time and parents of each commit that leads to one of `tips` and to none of `bases`."""
    wanted = "".join([*(f"{tip}\n" for tip in tips), *(f"^{base}\n" for base in bases)]).encode()
    listing = git.run(root, "rev-list", "--timestamp", "--parents", "--ignore-missing", "--stdin", stdin=wanted)
    lines = map(str.split, listing.decode().splitlines())
    return {commit: (_seconds(at), parents) for at, commit, *parents in lines}


def paths_at(root: Path, commit: str | None) -> list[str]:
    listing = git.run(root, "ls-tree", "-r", "-z", "--name-only", commit) if commit else b""
    return [decode_path(raw) for raw in listing.split(b"\0")[:-1]]


def read_commits(root: Path, ids: Sequence[str], refs: Refs, treeless: bool = False) -> list[Commit]:
    """A shallow clone's boundary commits have no changes: to git they seem to add every file."""
    compared = [] if treeless else [commit for commit in ids if commit not in refs.boundary]
    # A rename that changed nothing can be seen without reading any file.
    logged = {commit.id: (commit, blobs) for commit, blobs in _readable(root, compared, ["--raw", "-M100%"])}
    lacking = absent(root, {blob.id for _, blobs in logged.values() for blob in blobs}, bool(refs.filtered_packs))
    moves = {
        commit.id: candidates
        for commit, blobs in logged.values()
        if {change.status for change in commit.changes} >= {"A", "D"}
        and lacking.isdisjoint(candidates := {blob.id for blob in blobs if blob.is_added_or_deleted})
    }
    renamed = {commit.id: commit for commit, _ in _readable(root, list(moves), ["--raw", "-M50%"])}
    found = {}
    for commit, blobs in logged.values():
        damaged = set() if commit.id in renamed else moves.get(commit.id, set())
        unread = sorted(damaged.union(blob.id for blob in blobs if blob.id in lacking))
        found[commit.id] = renamed.get(commit.id, commit)._replace(unread=unread)
    failed = set(compared) - found.keys()
    for commit, _ in _log(root, [commit for commit in ids if commit not in found], ["--no-patch"]):
        found[commit.id] = commit._replace(unread=[commit.id] if commit.id in failed else [])
    return [found[commit] for commit in ids]


def _readable(root: Path, ids: Sequence[str], options: list[str]) -> list[_Logged]:
    """Leaves out the commits on which git fails, and finds those by halving."""
    logged: list[_Logged] = []
    try:
        for each in _log(root, ids, options):
            logged.append(each)
    except git.GitError:
        if not logged:
            list(_log(root, ids[:1], ["--no-patch"]))  # Raises if no object is at fault, as with a bad setting.
        del logged[-1:]  # It may have been cut short.
        if len(rest := ids[len(logged) :]) > 1:
            half = len(rest) // 2
            logged += _readable(root, rest[:half], options) + _readable(root, rest[half:], options)
        elif logged:
            logged += _readable(root, rest, options)
    return logged


def _log(root: Path, ids: Sequence[str], options: list[str]) -> Iterator[_Logged]:
    with tempfile.TemporaryFile() as wanted:
        wanted.write("".join(f"{commit}\n" for commit in ids).encode())
        if not wanted.tell():
            return
        wanted.seek(0)
        # GitPython adds to the environment that it inherits, so the repository is named outright.
        location = git.locate(root)
        git_dir = [f"--git-dir={location.git_dir}"] if location else []
        arguments = git.command(*git_dir, "log", *_OPTIONS, *options)
        running = Git(root).execute(arguments, istream=wanted, as_process=True, env=git.environment())
        process = running.proc  # GitPython ends the process once `running` is dropped.
        assert process and process.stdout and process.stderr
        with process:
            yield from _parse(_tokens(process.stdout))
            stderr = process.stderr.read()
        if process.returncode:
            raise git.failure(root, stderr)


def _tokens(stream: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while block := stream.read(1 << 20):
        *whole, rest = (rest + block).split(b"\0")
        yield from whole


def _parse(tokens: Iterator[bytes]) -> Iterator[_Logged]:
    """Fields are counted, never searched for, so no message or path can pass for another field."""
    commit, blobs = None, list[_Blob]()
    for token in tokens:
        token = token.lstrip(b"\n")
        if commit and token.startswith(b":"):
            old_mode, new_mode, old_blob, new_blob, scored_status = token[1:].decode().split(" ")
            status = scored_status[0]
            old_path = decode_path(next(tokens, b"")) if status in "RC" else None
            commit.changes.append(Change(status, decode_path(next(tokens, b"")), old_path, old_blob != new_blob))
            sides = (old_mode, old_blob), (new_mode, new_blob)
            blobs += (_Blob(blob, status in "AD") for mode, blob in sides if mode not in _NO_BLOB)
        elif token:
            if commit:
                yield commit, blobs
            commit, blobs = _header(token, *(next(tokens, b"") for _ in _FIELDS[1:])), []
    if commit:
        yield commit, blobs


def _header(*fields: bytes) -> Commit:
    commit, parents, name, email, authored, committed, message = map(decode, fields)
    subject, _, body = mask(message).text[:MESSAGE_CHARACTERS].strip().partition("\n")
    return Commit(
        commit, parents.split(), name, email, _seconds(authored), _seconds(committed), subject, body.strip(), [], []
    )


def _seconds(text: str) -> int:
    return min(int(text), _LAST_SECOND) if text.isdigit() else 0
