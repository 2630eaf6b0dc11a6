"""Running git so that neither the repository's settings nor the user's can run code or change the output."""

import os
import re
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from librarian.errors import LibrarianError
from librarian.sources.secrets import mask

LEAST_VERSION = (2, 34)  # Ubuntu 22.04 has it, and it is the oldest that has been tried.
_SETTINGS = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "core.attributesFile": os.devnull,
    "core.quotePath": "false",
    "core.untrackedCache": "false",
    "color.ui": "false",
    "log.showSignature": "false",
    "gc.auto": "0",
    "maintenance.auto": "false",
    "protocol.ext.allow": "never",
    "submodule.recurse": "false",
    "init.defaultObjectFormat": "sha1",
    "init.defaultRefFormat": "files",
}
# For `git log`. Each undoes a setting that would change the output or run a program.
PLAIN_LOG = ("--encoding=UTF-8", "--no-color", "--no-ext-diff", "--no-textconv", "--no-notes", "--no-relative")
_VARIABLES = {
    "LC_ALL": "C",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_LITERAL_PATHSPECS": "1",
}
# Git sets these for its hooks. Inherited, they would point every command at the hook's repository.
_REDIRECTS = frozenset(
    {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"}
)
_NEW_REPOSITORY_FORMATS = frozenset({"GIT_DEFAULT_HASH", "GIT_DEFAULT_REF_FORMAT"})
# Older gits ignore GIT_NO_LAZY_FETCH. With no protocol allowed, they cannot fetch what a partial clone lacks either.
_OFFLINE = {"GIT_ALLOW_PROTOCOL": ""}


class GitError(LibrarianError):
    output = b""  # What git wrote before it failed.


@cache
def _require_version() -> None:
    try:
        said = subprocess.run(["git", "--version"], env=environment(), stdin=subprocess.DEVNULL, capture_output=True)
    except FileNotFoundError as error:
        raise LibrarianError("git is not installed, or not on PATH") from error
    found = re.search(rb"(\d+)\.(\d+)[.\d]*", said.stdout)
    if found and (int(found[1]), int(found[2])) < LEAST_VERSION:
        least = ".".join(map(str, LEAST_VERSION))
        raise LibrarianError(f"Librarian needs git {least} or later, and the git on PATH is {found[0].decode()}")


def command(*arguments: str) -> list[str]:
    _require_version()
    return ["git", *(part for key, value in _SETTINGS.items() for part in ("-c", f"{key}={value}")), *arguments]


def environment(may_fetch: bool = False) -> dict[str, str]:
    dropped = _REDIRECTS | _NEW_REPOSITORY_FORMATS
    inherited = (name for name in os.environ if name not in dropped and not name.startswith("ANTHROPIC_"))
    return {**{name: os.environ[name] for name in inherited}, **_VARIABLES, **({} if may_fetch else _OFFLINE)}


def failure(folder: Path, stderr: bytes) -> GitError:
    said = stderr.decode(errors="replace").replace("\n\t", " ")  # An indented line ends the one above it.
    lines = [line for line in said.splitlines() if line.strip()]
    cause = next(
        (line for line in lines if line.startswith(("fatal:", "error:"))), lines[-1] if lines else "no message"
    )
    return GitError(f"git failed in {folder}: {mask(cause).text}")


def run(
    folder: Path, *arguments: str, stdin: bytes = b"", timeout: float | None = None, index: Path | None = None
) -> bytes:
    variables = environment(may_fetch=arguments[0] == "fetch") | ({"GIT_INDEX_FILE": str(index)} if index else {})
    try:
        done = subprocess.run(
            command(*_at(folder), *arguments), env=variables, input=stdin, capture_output=True, timeout=timeout
        )
    except FileNotFoundError as error:
        raise LibrarianError("git is not installed, or not on PATH") from error
    except subprocess.TimeoutExpired:
        # Its message quotes the command, and so any password in a URL.
        raise GitError(f"git {arguments[0]} did not finish in {timeout:.0f} s") from None
    if done.returncode:
        failed = failure(folder, done.stderr)
        failed.output = done.stdout
        raise failed
    return done.stdout


@dataclass(frozen=True)
class Location:
    root: Path
    git_dir: Path
    common_dir: Path  # The same for all worktrees of a repository.
    bare: bool


def locate(folder: Path) -> Location | None:
    """The repository that holds a folder, or None outside any."""
    asked = ("--path-format=absolute", "--is-inside-work-tree", "--git-dir", "--git-common-dir", "--show-cdup")
    try:
        described = run(folder, "rev-parse", *asked)
    except GitError as error:
        if "not a git repository" in str(error):
            return None
        if "cannot use bare repository" in str(error):
            return _locate_from_inside(folder)
        raise
    inside, git_dir, common_dir, *upward = os.fsdecode(described).removesuffix("\n").split("\n")
    if inside == "true":
        return Location((folder / upward[0]).resolve(), Path(git_dir), Path(common_dir), bare=False)
    if run(folder, "rev-parse", "--is-bare-repository").strip() == b"false" and Path(git_dir).name == ".git":
        return locate(Path(git_dir).parent)
    return Location(Path(git_dir), Path(git_dir), Path(common_dir), bare=True)


def _at(folder: Path) -> list[str]:
    """A bare repository is named as one, which `safe.bareRepository=explicit` requires."""
    return ["-C", str(folder), *(["--bare"] if folder.name != ".git" and _is_git_dir(folder) else [])]


def _is_git_dir(folder: Path) -> bool:
    return all(os.path.exists(folder / name) for name in ("HEAD", "objects", "refs")) and not (folder / ".git").exists()


def _locate_from_inside(folder: Path) -> Location | None:
    """Under `safe.bareRepository=explicit`, git does not look upward from inside a git directory."""
    git_dir = next(filter(_is_git_dir, (folder.resolve(), *folder.resolve().parents)), None)
    return locate(git_dir.parent if git_dir.name == ".git" else git_dir) if git_dir else None
