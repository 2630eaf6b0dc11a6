"""Normalises the different URLs of one remote repository to a single name."""

import os
import re
from pathlib import Path

_URL = re.compile(r"\w+://(?:[^/]*@)?(\[[^\]]*\]|[^/:]*)(?::\d*)?(.*)", re.S)
_SCP = re.compile(r"(?:[^/]*@)?([^/:]+):(.*)", re.S)  # To git, a colon before any slash means SSH.
_HOST_ALIAS = re.compile(r"^(?:www|ssh|altssh)\.(?=.*\.)")
_ONE_SCHEME_ONLY = re.compile(r"^(?:v3|scm)/|(?<=/)_git/")  # Azure DevOps and Bitbucket Server add these.


def remote_name(url: str, root: Path) -> str:
    """Without scheme, user, port, letter case or `.git`. For a local one, its whole path, which may be from `root`."""
    host, path = _parts(url)
    if not host:
        return os.path.realpath(root / path).removesuffix(".git").rstrip("/") if path else ""
    return f"{_HOST_ALIAS.sub('', host.lower())}/{_ONE_SCHEME_ONLY.sub('', path.lower())}"


def usual_urls(url: str) -> list[str]:
    """It and its common other spellings, without `.git`."""
    host, path = _parts(url)
    starts = (f"https://{host}/", f"http://{host}/", f"git@{host}:", f"ssh://git@{host}/", f"git://{host}/")
    return [url.rstrip("/").removesuffix(".git"), *(start + path for start in starts if host)] if url else []


def _parts(url: str) -> tuple[str, str]:
    found = _URL.fullmatch(url) or _SCP.fullmatch(url)
    if not found or not found[1]:
        return "", found[2] if found else url
    return found[1], found[2].partition("?")[0].strip("/").removesuffix(".git")
