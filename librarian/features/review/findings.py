"""Review findings: their rules, levels and order, shared by every output format."""

from dataclasses import asdict, dataclass
from typing import Literal

from librarian.model.reply import Row

Level = Literal["block", "review", "note"]
LEVELS: tuple[Level, ...] = ("block", "review", "note")

RULES = {
    "broken-reference": "A reference still points at a name that the change removed",
    "missing-name": "Code imports or uses a file or name that is not there",
    "missing-member": "Code uses a member that its type does not have",
    "unfit-call": "A call does not match its function's signature",
    "override": "A method does not match any that it could override",
    "unimplemented": "A required method, or an arm of a match, is missing",
    "duplicate": "A name is defined twice",
    "syntax": "A changed file no longer parses",
    "conflict": "A file has conflict markers",
    "policy": "A policy in librarian.toml is broken",
    "public-api": "The public API changes",
    "rules": "The change edits the rules that changes are judged by",
    "axis": "A required check, such as tests or docs for the changed code, fails",
    "migration": "A table changes, and there is no new migration",
    "changelog": "There is no changelog entry",
    "new-file": "Such a change usually adds a file",
    "generated": "A generated file is out of date",
    "docs": "Untouched documentation names something that changed",
    "co-change": "A file that usually changes too is untouched",
}


@dataclass(frozen=True)
class Finding:
    level: Level
    rule: str  # A key of RULES
    path: str | None
    line: int | None
    message: str
    command: str | None = None  # That mends it.

    def row(self) -> Row:
        return asdict(self)


def in_order(findings: list[Finding]) -> list[Finding]:
    """The gravest first, and otherwise as found."""
    rules = list(RULES)
    return sorted(dict.fromkeys(findings), key=lambda one: (LEVELS.index(one.level), rules.index(one.rule)))
