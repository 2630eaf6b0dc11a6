"""Loads a language's `patterns.toml`."""

import re
import tomllib
from dataclasses import dataclass, field
from fnmatch import translate
from functools import cache
from typing import Any

from librarian.languages.catalog import FOLDER

_REMEMBERED_WORDS = 200_000  # Bounds a long-running process's memory.


@dataclass(frozen=True, eq=False)
class Rule:
    kind: str
    words: re.Pattern[str]  # The last name of what is called or read.
    on: re.Pattern[str] | None = None  # What it is called on: by origin, or as written.
    imports: re.Pattern[str] | None = None
    when: re.Pattern[str] | None = None  # Searched for in the arguments.
    unless: re.Pattern[str] | None = None
    use: str = "call"  # call, value, or what a decorator is on: class, function, field, decorator (any of them)
    not_also: str = ""  # A kind that wins over this one.
    category: str = ""
    operation: str = ""  # `@word` is the name that matched, in lower case.
    branch: bool = False  # A router under the one that it is called on.
    encloses: bool = False  # A router whose block, callback or class holds its routes.
    nested: bool = False  # It counts only inside such a router.
    parts: dict[str, str] = field(default_factory=dict)
    match: dict[str, re.Pattern[str]] = field(default_factory=dict)


class Patterns:
    def __init__(self, document: dict[str, Any]) -> None:
        self.loops = frozenset(document.get("loops", "").split())
        self.iterators = frozenset(document.get("iterators", "").split())
        self.router_types = re.compile(document["router_types"]) if "router_types" in document else None
        self.rules = [_rule(kind, entry) for kind, entries in document["rules"].items() for entry in entries]
        self._any = re.compile("|".join(rule.words.pattern for rule in self.rules))
        self.by_word: dict[bytes, tuple[Rule, ...]] = {}

    def learn(self, word: bytes) -> tuple[Rule, ...]:
        """The rules for a word that is not yet in `by_word`."""
        if len(self.by_word) > _REMEMBERED_WORDS:
            self.by_word.clear()
        name = word.decode(errors="replace")
        found = tuple(rule for rule in self.rules if rule.words.match(name)) if self._any.match(name) else ()
        self.by_word[word] = found
        return found


@cache
def patterns_of(folder: str) -> Patterns | None:
    file = FOLDER / folder / "patterns.toml"
    if not file.exists():
        return None
    document = tomllib.loads(file.read_text(encoding="utf-8"))
    return patterns_of(document["like"]) if "like" in document else Patterns(document)


def _rule(kind: str, entry: dict[str, Any]) -> Rule:
    fields = dict(entry)
    fields["words"] = re.compile("|".join(map(translate, entry["words"].split())))
    fields |= {key: re.compile(entry[key]) for key in ("on", "imports", "when", "unless") if key in entry}
    fields["match"] = {part: re.compile(pattern) for part, pattern in entry.get("match", {}).items()}
    return Rule(kind, **fields)
