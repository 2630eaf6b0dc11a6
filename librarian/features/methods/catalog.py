"""Loads the method packs in `packs/`, and picks the one that fits a task."""

import difflib
import functools
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from librarian.errors import BadInput

SECTIONS = ("prerequisites", "steps", "evidence", "pitfalls", "done")
_TASK_CHARACTERS = 300  # A report's title says what the task is. Its body can mention anything.


@dataclass(frozen=True)
class Item:
    section: str
    text: str
    show: tuple[str, ...]  # Kinds of statement, or `PURPOSE_commands`.
    run: tuple[str, ...]  # Librarian's commands. They can hold {target}, {path} and {definition}.


@dataclass(frozen=True)
class Pack:
    name: str
    title: str
    cues: tuple[re.Pattern[str], ...]
    is_general: bool  # Its cues, such as "fix" and "add", also start tasks that have a pack of their own.
    items: tuple[Item, ...]


@functools.cache
def packs() -> dict[str, Pack]:
    return {file.stem: _read(file) for file in sorted((Path(__file__).parent / "packs").glob("*.toml"))}


def pack_named(name: str) -> Pack:
    if pack := packs().get(name):
        return pack
    near = fitting_pack(name.replace("-", " ")) or next(iter(difflib.get_close_matches(name, packs(), n=1)), None)
    advice = f"Did you mean {near}?" if near else "See: librarian method"
    raise BadInput(f"There is no method {name[:80]}. {advice}")


def fitting_pack(task: str) -> str | None:
    """The name of the pack for a task in words, or None if it names no kind of work."""
    title = task.strip().partition("\n")[0][:_TASK_CHARACTERS]
    fits = []
    for pack in packs().values():
        if starts := [found.start() for cue in pack.cues if (found := cue.search(title))]:
            fits.append((pack.is_general, -len(starts), min(starts), pack.name))
    return min(fits)[-1] if fits else None


def _read(file: Path) -> Pack:
    data = tomllib.loads(file.read_text(encoding="utf-8"))
    items = tuple(
        Item(section, item["text"], tuple(item.get("show", ())), tuple(item.get("run", ())))
        for section in SECTIONS
        for item in data[section]
    )
    cues = tuple(re.compile(rf"\b(?:{cue})\b", re.I) for cue in data["cues"])
    return Pack(file.stem, data["title"], cues, data.get("general", False), items)
