"""Creates local working copies of remote URLs and bare repositories."""

import os
import re
import shutil
from pathlib import Path

from librarian.sources import git

FETCH_SECONDS = 3600  # For a first fetch. Long enough for the largest repositories, and still an end to a hung server.

_URL = re.compile(r"(?:https?|ssh|git|file)://.+|[\w.-]+@[\w.-]+:.+")
_WEB_LOGIN = re.compile(r"^(https?://)[^/]*@")
_PASSWORD = re.compile(r"^(\w+://[^/:@]*):[^/]*@")
# What git says over protocol 2, and over protocol 0.
_OTHER_OBJECT_FORMAT = re.compile("mismatched algorithms|does not support this repository's object format")
_TIP = "refs/remotes/origin/HEAD"


def is_url(text: str) -> bool:
    return bool(_URL.fullmatch(text))


def without_credentials(url: str) -> str:
    """Over HTTP the user name is often a token. Over SSH it is part of the address."""
    return _PASSWORD.sub(r"\1@", _WEB_LOGIN.sub(r"\1", url))


def origin_of(root: Path) -> str:
    """The URL of the checkout's `origin` remote, or else of its first remote, or nothing."""
    listed = git.run(root, "config", "--local", "--list", "-z").decode(errors="replace")
    settings = (each.partition("\n") for each in listed.split("\0"))
    urls = {name: value for name, _, value in settings if name.startswith("remote.") and name.endswith(".url")}
    return without_credentials(urls.get("remote.origin.url", next(iter(urls.values()), "")).strip())


def fetch(clone: Path, url: str, timeout: float = FETCH_SECONDS) -> None:
    """Makes `clone` a working copy of the default branch at `url`, which is not stored. The caller holds its lock."""
    _create(clone)
    try:
        _fetch(clone, url, timeout)
    except git.GitError as error:
        if not _OTHER_OBJECT_FORMAT.search(str(error)):
            raise
        tried = git.run(clone, "rev-parse", "--show-object-format").strip()
        shutil.rmtree(clone)
        _create(clone, f"--object-format={'sha256' if tried == b'sha1' else 'sha1'}")
        _fetch(clone, url, timeout)
    git.run(clone, "reset", "--quiet", "--hard", _TIP)


def _fetch(clone: Path, url: str, timeout: float) -> None:
    git_dir = clone / ".git"
    for left_by_a_kill in (*git_dir.glob("*.lock"), *git_dir.glob("ref*/**/*.lock")):
        left_by_a_kill.unlink()
    options = ("--quiet", "--prune", "--update-shallow", "--no-write-fetch-head")
    try:
        git.run(clone, "fetch", *options, "--", url, f"+HEAD:{_TIP}", "+refs/tags/*:refs/tags/*", timeout=timeout)
    except git.GitError as error:
        if "couldn't find remote ref HEAD" not in str(error):
            raise
        advice = "Push one, or choose another branch there: git symbolic-ref HEAD refs/heads/NAME"
        raise git.GitError(f"git found nothing to fetch: its default branch has no commit. {advice}") from error


def borrow(clone: Path, source: Path, commit: str) -> None:
    """Makes `clone` a working copy whose only branch ends at `commit`. It reads the objects of `source` in place."""
    asked = ("--show-object-format", "--path-format=absolute", "--git-common-dir")
    object_format, _, common = os.fsdecode(git.run(source, "rev-parse", *asked)).removesuffix("\n").partition("\n")
    _create(clone, f"--object-format={object_format}")
    (clone / ".git/objects/info/alternates").write_bytes(os.fsencode(Path(common) / "objects") + b"\n")
    if (shallow := Path(common) / "shallow").exists():
        shutil.copyfile(shallow, clone / ".git/shallow")
    git.run(clone, "reset", "--quiet", "--hard", commit)


def _create(clone: Path, *options: str) -> None:
    if not (clone / ".git" / "info" / "attributes").exists():
        clone.mkdir(parents=True, exist_ok=True)
        git.run(clone, "init", "--quiet", "--template=", *options)
        git.run(clone, "config", "core.logAllRefUpdates", "false")
        (clone / ".git" / "info").mkdir(exist_ok=True)
        # Outranks the repository's .gitattributes, so that a checkout runs no filter.
        (clone / ".git" / "info" / "attributes").write_text("* -filter\n")
