"""URL templates for commits and files on the repository's hosting service, such as GitHub."""

import re
from dataclasses import dataclass

_REMOTE = re.compile(
    r"(?:(?P<url>(?P<scheme>https?)://|(?:ssh|git)://)|(?=[^/]+@[^/]+:))(?:[^/@]*@)?"
    r"(?P<host>[A-Za-z0-9.-]+)(?(url)(?P<port>:\d+)?/|:)(?P<project>[\w.~/-]+?)(?:\.git)?/*",
    re.ASCII,
)


@dataclass(frozen=True)
class Forge:
    """The page puts the encoded `{path}`, `{line}`, `{end}` and `{commit}` into these."""

    file: str
    lines: str
    commit: str


def forge_of(remote: str, commit: str) -> Forge | None:
    """A host that does not name its software is taken for GitHub Enterprise."""
    found = _REMOTE.fullmatch(remote)
    if not found or "." not in found["host"]:
        return None
    host = found["host"].lower()
    port = (found["scheme"] and found["port"]) or ""  # An SSH port says nothing of the web server's.
    site = f"{found['scheme'] or 'https'}://{host}{port}/{found['project'].strip('/')}"
    if host.endswith(("dev.azure.com", "visualstudio.com")):
        return None
    if "gitlab" in host:
        return Forge(f"{site}/-/blob/{commit}/{{path}}", "#L{line}-{end}", f"{site}/-/commit/{{commit}}")
    if host == "bitbucket.org":
        return Forge(f"{site}/src/{commit}/{{path}}", "#lines-{line}:{end}", f"{site}/commits/{{commit}}")
    folder = "src/commit" if any(name in host for name in ("codeberg", "gitea", "forgejo")) else "blob"
    return Forge(f"{site}/{folder}/{commit}/{{path}}", "#L{line}-L{end}", f"{site}/commit/{{commit}}")
