"""Running git so that neither the repository's settings nor the user's can run code or change the output."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from librarian.errors import LibrarianError
from librarian.sources.secrets import mask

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
}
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


class GitError(LibrarianError):
    pass


def command(*arguments: str) -> list[str]:
    return ["git", *(part for key, value in _SETTINGS.items() for part in ("-c", f"{key}={value}")), *arguments]


def environment() -> dict[str, str]:
    inherited = (name for name in os.environ if name not in _REDIRECTS and not name.startswith("ANTHROPIC_"))
    return {**{name: os.environ[name] for name in inherited}, **_VARIABLES}


def failure(folder: Path, stderr: bytes) -> GitError:
    lines = [line for line in stderr.decode(errors="replace").splitlines() if line.strip()]
    cause = next(
        (line for line in lines if line.startswith(("fatal:", "error:"))), lines[-1] if lines else "no message"
    )
    return GitError(f"git failed in {folder}: {mask(cause).text}")


def run(
    folder: Path, *arguments: str, stdin: bytes = b"", timeout: float | None = None, index: Path | None = None
) -> bytes:
    variables = environment() | ({"GIT_INDEX_FILE": str(index)} if index else {})
    try:
        done = subprocess.run(
            command("-C", str(folder), *arguments), env=variables, input=stdin, capture_output=True, timeout=timeout
        )
    except FileNotFoundError as error:
        raise LibrarianError("git is not installed, or not on PATH") from error
    except subprocess.TimeoutExpired:
        # Its message quotes the command, and so any password in a URL.
        raise GitError(f"git {arguments[0]} did not finish in {timeout:.0f} s") from None
    if done.returncode:
        raise failure(folder, done.stderr)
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
        raise
    inside, git_dir, common_dir, *upward = os.fsdecode(described).removesuffix("\n").split("\n")
    if inside == "true":
        return Location((folder / upward[0]).resolve(), Path(git_dir), Path(common_dir), bare=False)
    if run(folder, "rev-parse", "--is-bare-repository").strip() == b"false" and Path(git_dir).name == ".git":
        return locate(Path(git_dir).parent)
    return Location(Path(git_dir), Path(git_dir), Path(common_dir), bare=True)
