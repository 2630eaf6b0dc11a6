"""Finds the pattern files of a language: those of its frameworks, and then its own."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from librarian.languages.catalog import FOLDER

FRAMEWORKS = FOLDER.parent / "frameworks"


@cache
def framework_files() -> dict[str, dict[str, Any]]:
    """Each framework's `framework.toml`, by the name of its folder."""
    return {file.parent.name: _read(file) for file in sorted(FRAMEWORKS.glob("*/framework.toml"))}


def rule_files(folder: str) -> list[dict[str, Any]]:
    file = FOLDER / folder / "patterns.toml"
    if not file.exists():
        return []
    own = _read(file)
    if "like" in own:
        return rule_files(own["like"])
    return [*(one for one in framework_files().values() if one["language"] == folder), own]


def shape_files(folder: str) -> list[Path]:
    names = (name for name, one in framework_files().items() if one["language"] == folder)
    return [*(FRAMEWORKS / name / "patterns.scm" for name in names), FOLDER / folder / "patterns.scm"]


def _read(file: Path) -> dict[str, Any]:
    return tomllib.loads(file.read_text(encoding="utf-8"))
