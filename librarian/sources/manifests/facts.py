"""The types for a parsed manifest or lock file. Paths in it are relative to its folder."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from packaging.utils import canonicalize_name

# `managed` only sets a version for other manifests. `indirect` is needed by another dependency.
Scope = Literal["runtime", "optional", "peer", "dev", "build", "indirect", "managed"]


class Dependency(NamedTuple):
    name: str
    range: str  # Empty if any version will do, or if a workspace manages it.
    scope: Scope
    line: int
    alias: str = ""  # What the code or another manifest calls it, if not its name.


class Locked(NamedTuple):
    name: str
    version: str
    # Where a lock file has several versions of a name: the folder, or the range, that this one is for.
    chosen_for: str = ""
    license: str = ""


class EntryPoint(NamedTuple):
    name: str
    candidates: list[str]  # The first that exists is its file.
    line: int
    is_program: bool = True  # Otherwise it is what importing the package loads.


@dataclass
class Manifest:
    is_package: bool = False  # Its folder is something that can be built or published.
    name: str = ""
    version: str = ""
    license: str = ""
    members: list[str] = field(default_factory=list)  # Globs of a workspace's folders. `!` excludes.
    entry_points: list[EntryPoint] = field(default_factory=list)
    dependencies: list[Dependency] = field(default_factory=list)
    locked: list[Locked] = field(default_factory=list)
    problem: str = ""  # Why the above may be incomplete.
    is_private: bool = False  # It says that it is never published.


def naming_line(text: str, name: str) -> int | None:
    """Where a manifest gives its own name. Of Maven's `group:artifact`, the artifact is written apart."""
    written = re.escape(name.rpartition(":")[2])
    found = name and re.search(rf"(?i:name|module|id|project|new)\b[^\w\n]{{1,20}}{written}(?![\w.-])", text)
    return text.count("\n", 0, found.start()) + 1 if found else None


def canonical(ecosystem: str, name: str) -> str:
    """The spelling under which the ecosystem's registry compares names."""
    if ecosystem == "pypi":
        return canonicalize_name(name)
    return name.lower() if ecosystem in ("nuget", "composer") else name
