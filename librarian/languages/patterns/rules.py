"""The rules of `patterns.toml` and `framework.toml`. docs/reference/language-files.md describes the format."""

import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase, translate
from functools import cache
from typing import Any

from librarian.languages.pattern_files import rule_files
from librarian.regex import lazy

_REMEMBERED_WORDS = 200_000  # Bounds a long-running process's memory.
_GLOB = re.compile(r"[*?[]")


@dataclass(frozen=True, eq=False)
class Rule:
    kind: str
    words: tuple[str, ...]  # The last name of what is called or read. Each may be a glob.
    on: re.Pattern[str] | None = None  # What it is called on: by origin, or as written.
    imports: re.Pattern[str] | None = None
    when: re.Pattern[str] | None = None  # Searched for in the arguments.
    unless: re.Pattern[str] | None = None
    use: str = "call"  # call, value, or what a decorator is on: class, function, field, decorator (any of them)
    not_also: str = ""  # A kind that wins over this one.
    category: str = ""
    operation: str = ""  # `@word` is the name that matched, in lower case.
    last: bool = False  # A general rule, tried after those of every other file.
    parts: dict[str, str] = field(default_factory=dict)
    match: dict[str, re.Pattern[str]] = field(default_factory=dict)


class Patterns:
    def __init__(self, documents: list[dict[str, Any]]) -> None:
        document = documents[-1]
        self.loops = frozenset(document.get("loops", "").split())
        self.iterators = frozenset(document.get("iterators", "").split())
        rules = [
            _rule(kind, entry)
            for one in documents
            for kind, entries in one.get("rules", {}).items()
            for entry in entries
        ]
        self.rules = sorted(rules, key=lambda rule: (bool(rule.not_also), rule.last))
        self._places: dict[str, list[int]] = {}  # Of the rules that have each word.
        for place, rule in enumerate(self.rules):
            for word in rule.words:
                self._places.setdefault(word, []).append(place)
        self._globs = list(filter(_GLOB.search, self._places))
        self._any_glob = re.compile("|".join(map(translate, self._globs)))
        self.by_word: dict[bytes, tuple[Rule, ...]] = {}

    def learn(self, word: bytes) -> tuple[Rule, ...]:
        """The rules for a word that is not yet in `by_word`."""
        if len(self.by_word) > _REMEMBERED_WORDS:
            self.by_word.clear()
        name = word.decode(errors="replace")
        words = [one for one in self._globs if fnmatchcase(name, one)] if self._any_glob.match(name) else []
        words += [name] if name in self._places and name not in self._globs else []
        places = sorted({place for one in words for place in self._places[one]}) if words else ()
        found = tuple(map(self.rules.__getitem__, places))
        self.by_word[word] = found
        return found


@cache
def patterns_of(folder: str) -> Patterns | None:
    documents = rule_files(folder)
    return Patterns(documents) if documents else None


def _rule(kind: str, entry: dict[str, Any]) -> Rule:
    fields = dict(entry)
    fields["words"] = tuple(entry["words"].split())
    fields |= {key: lazy(entry[key]) for key in ("on", "imports", "when", "unless") if key in entry}
    fields["match"] = {part: lazy(pattern) for part, pattern in entry.get("match", {}).items()}
    return Rule(kind, **fields)
