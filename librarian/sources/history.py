"""Commits and their changes, from `git log`."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import IO, NamedTuple

from librarian.sources import git
from librarian.sources.objects import Inventory
from librarian.sources.refs import Refs
from librarian.sources.secrets import mask
from librarian.text import decode, decode_path

MESSAGE_CHARACTERS = 20_000  # Longer messages are pasted logs.
_WORTH_STREAMING = 200  # Commits. Git shows fewer in less time than it takes to import GitPython.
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
# The same few come again and again, and it is slow to detect the encoding of a name that is not ASCII.
_signed, _path = lru_cache(maxsize=10_000)(decode), lru_cache(maxsize=10_000)(decode_path)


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


class Logged(NamedTuple):
    """A commit whose only known renames are those that changed nothing, as these need no file's content."""

    commit: Commit
    blobs: list[str]
    movable: list[str]  # The blobs that it added or deleted.


def commit_ids(root: Path, head: str, known: Sequence[str] = ()) -> list[str]:
    """`head`, then its ancestors. `known` is that list for another commit, which saves a walk if it is one of them."""
    if known:
        listing = git.run(root, "rev-list", "--parents", "--ignore-missing", head, f"^{known[0]}", "--")
        new = [line.split() for line in listing.decode().splitlines()]
        if head == known[0] or any(known[0] in line[1:] for line in new):
            return list(dict.fromkeys([*(line[0] for line in new), *known]))
    return git.run(root, "rev-list", head, "--").decode().split()


def unmerged(root: Path, tips: Iterable[str], bases: Iterable[str]) -> dict[str, tuple[int, list[str]]]:
    """The time and parents of each commit that leads to one of `tips` and to none of `bases`."""
    wanted = "".join([*(f"{tip}\n" for tip in tips), *(f"^{base}\n" for base in bases)]).encode()
    listing = git.run(root, "rev-list", "--timestamp", "--parents", "--ignore-missing", "--stdin", stdin=wanted)
    lines = map(str.split, listing.decode().splitlines())
    return {commit: (_seconds(at), parents) for at, commit, *parents in lines}


def log_commits(root: Path, ids: Sequence[str], refs: Refs, treeless: bool = False) -> list[Logged]:
    """A shallow clone's boundary commits have no changes: to git they seem to add every file."""
    boundary = set(refs.boundary)
    compared = [] if treeless else [commit for commit in ids if commit not in boundary]
    found = {each.commit.id: each for each in _readable(root, compared, ["--raw", "-M100%"])}
    failed = set(compared) - found.keys()
    for each in _log(root, [commit for commit in ids if commit not in found], ["--no-patch"]):
        found[each.commit.id] = each
        each.commit.unread.extend(failed & {each.commit.id})
    return [found[commit] for commit in ids]


def with_renames(root: Path, logged: Sequence[Logged], inventory: Inventory) -> list[Commit]:
    """Finds the renames that also edited a file, and the files that git cannot read."""
    lacking = inventory.absent({blob for each in logged for blob in each.blobs})
    moves = {
        commit.id: movable
        for commit, _, movable in logged
        if movable and {change.status for change in commit.changes} >= {"A", "D"} and lacking.isdisjoint(movable)
    }
    renamed = {each.commit.id: each.commit for each in _readable(root, list(moves), ["--raw", "-M50%"])}
    commits = []
    for commit, blobs, _ in logged:
        unread = lacking.intersection(blobs).union(() if commit.id in renamed else moves.get(commit.id, ()))
        found = renamed.get(commit.id, commit)
        commits.append(found._replace(unread=sorted(unread)) if unread else found)
    return commits


def _readable(root: Path, ids: Sequence[str], options: list[str]) -> list[Logged]:
    """Leaves out the commits on which git fails, and finds those by halving."""
    logged: list[Logged] = []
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


def _log(root: Path, ids: Sequence[str], options: list[str]) -> Iterator[Logged]:
    wanted, arguments = "".join(f"{commit}\n" for commit in ids).encode(), ("log", *_OPTIONS, *options)
    if len(ids) >= _WORTH_STREAMING:
        yield from _streamed(root, wanted, arguments)
    elif ids:
        yield from _parse(iter(git.run(root, *arguments, stdin=wanted).split(b"\0")))


def _streamed(root: Path, stdin: bytes, arguments: Sequence[str]) -> Iterator[Logged]:
    from git.cmd import Git

    with tempfile.TemporaryFile() as wanted:
        wanted.write(stdin)
        wanted.seek(0)
        # GitPython adds to the environment that it inherits, so the repository is named outright.
        location = git.locate(root)
        command = git.command(*([f"--git-dir={location.git_dir}"] if location else []), *arguments)
        running = Git(root).execute(command, istream=wanted, as_process=True, env=git.environment())
        process = running.proc  # GitPython ends the process once `running` is dropped.
        assert process and process.stdout and process.stderr
        with process:
            yield from _parse(_tokens(process.stdout))
            stderr = process.stderr.read()
        if process.returncode:
            raise git.failure(root, stderr)


def _tokens(stream: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while block := stream.read(1 << 16):
        *whole, rest = (rest + block).split(b"\0")
        yield from whole


def _parse(tokens: Iterator[bytes]) -> Iterator[Logged]:
    """Fields are counted, never searched for, so no message or path can pass for another field."""
    logged = None
    for token in tokens:
        token = token.lstrip(b"\n")
        if logged and token.startswith(b":"):
            old_mode, new_mode, old_blob, new_blob, scored_status = token[1:].decode().split(" ")
            status = scored_status[0]
            old_path = _path(next(tokens, b"")) if status in "RC" else None
            logged.commit.changes.append(Change(status, _path(next(tokens, b"")), old_path, old_blob != new_blob))
            for mode, blob in (old_mode, old_blob), (new_mode, new_blob):
                if mode not in _NO_BLOB:
                    logged.blobs.append(blob)
                    if status in "AD":
                        logged.movable.append(blob)
        elif token:
            if logged:
                yield logged
            logged = Logged(_header(token, *[next(tokens, b"") for _ in _FIELDS[1:]]), [], [])
    if logged:
        yield logged


def _header(*fields: bytes) -> Commit:
    commit, parents, name, email, authored, committed, message = fields
    subject, _, body = mask(decode(message)).text[:MESSAGE_CHARACTERS].strip().partition("\n")
    times = _seconds(authored), _seconds(committed)
    return Commit(
        commit.decode(), parents.decode().split(), _signed(name), _signed(email), *times, subject, body.strip(), [], []
    )


def _seconds(text: str | bytes) -> int:
    return min(int(text), _LAST_SECOND) if text.isdigit() else 0
