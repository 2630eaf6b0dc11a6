"""Tells the web frameworks and ORMs among a manifest's dependencies, and which of them have a folder here."""

import tomllib
from fnmatch import fnmatchcase
from functools import cache

from librarian.languages.pattern_files import FRAMEWORKS, framework_files

SCORES = FRAMEWORKS / "scores.json"  # Written by benchmarks/applications.py.


def classify(ecosystem: str, package: str) -> tuple[str, bool] | None:
    """Its kind, `framework` or `orm`, and whether it is understood. None for any other package."""
    kind = next((kind for kind, globs in _usual().items() if _fits(package, globs.get(ecosystem, ""))), None)
    return (kind, any(_fits(package, one.get("packages", "")) for one in framework_files().values())) if kind else None


def _fits(package: str, globs: str) -> bool:
    return any(fnmatchcase(package.lower(), glob) for glob in globs.split())


@cache
def _usual() -> dict[str, dict[str, str]]:
    return tomllib.loads((FRAMEWORKS / "packages.toml").read_text(encoding="utf-8"))
