"""CODEOWNERS, as GitHub and GitLab read it. Its patterns look like those of .gitignore, and differ in each."""

import fnmatch
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")  # The first found is read.
LONGEST_PATTERN = 1000
_SECTION = re.compile(r"\^?\[([^\]]+)\](?:\[\d*\])?(?:\s+(.*))?")
_RULE = re.compile(r"((?:\\.|\S)+)(.*)")
_OWNER = re.compile(r"@@?[\w.\[\]-]+(?:/[\w.-]+)*|[^@\s]+@[^@\s]+")
_COMMENT = re.compile(r"(?:^|\s)#")

_Segment = Callable[[str], object] | None  # None stands for any number of folders.


class Rule(NamedTuple):
    line: int
    section: str
    owners: tuple[str, ...]
    is_exclusion: bool
    segments: tuple[_Segment, ...]


class CodeOwners:
    def __init__(self, place: str, text: str, has_gitlab_ci: bool = False) -> None:
        lines = [line.strip() for line in text.split("\n")]
        self.is_gitlab = place != PLACES[0] and (
            place == PLACES[-1] or has_gitlab_ci or any(map(_SECTION.fullmatch, lines))
        )
        self.problems: list[tuple[int, str]] = []  # The lines that the forge skips, each with why.
        # By a name that a path must hold, so that thousands of rules are not each tried on every file.
        self._rules: dict[str | None, list[Rule]] = defaultdict(list)
        section, defaults = "", tuple[str, ...]()
        for number, line in enumerate(lines, 1):
            if self.is_gitlab and (header := _SECTION.fullmatch(line)):
                section, defaults = header[1].lower(), tuple(filter(_OWNER.fullmatch, (header[2] or "").split()))
            elif (rule := _RULE.match(line)) and not line.startswith("#"):
                # GitLab has no comments at the end of a line: it takes any owner that it finds there.
                words = (re.sub("[#,]", " ", rule[2]) if self.is_gitlab else _COMMENT.split(rule[2])[0]).split()
                if problem := self._problem(rule[1], words):
                    self.problems.append((number, problem))
                else:
                    self._add(number, section, rule[1], tuple(filter(_OWNER.fullmatch, words)) or defaults)

    def rules_for(self, path: str) -> list[Rule]:
        """The last that matches in each section. One with no owners leaves the file unowned there."""
        parts = path.split("/")
        candidates = (rule for name in {None, *parts} for rule in self._rules.get(name, ()))
        deciding: dict[str, Rule] = {}
        for rule in sorted(candidates, key=lambda rule: (rule.is_exclusion, rule.line), reverse=True):
            if rule.section not in deciding and _matches(rule.segments, parts):
                deciding[rule.section] = rule
        return sorted(deciding.values(), key=lambda rule: rule.line)

    def _problem(self, pattern: str, words: list[str]) -> str | None:
        if len(pattern) > LONGEST_PATTERN:
            return f"its pattern is over {LONGEST_PATTERN:,} characters"
        if self.is_gitlab:
            return None
        if pattern.startswith(("!", "\\#")) or re.search(r"(?<!\\)\[", pattern):
            return "GitHub supports none of !, \\# and [ ] in a pattern"
        return None if all(map(_OWNER.fullmatch, words)) else "an owner is neither an @name nor an address"

    def _add(self, line: int, section: str, pattern: str, owners: tuple[str, ...]) -> None:
        is_exclusion, pattern = pattern.startswith("!"), pattern.removeprefix("!")
        names = [name for name in pattern.split("/") if name]
        is_anchored = pattern.startswith("/") or (len(names) > 1 and not self.is_gitlab)
        segments = [*([] if is_anchored else [None]), *(None if name == "**" else _segment(name) for name in names)]
        if pattern.endswith("/"):
            segments += [_segment("*"), None]
        elif names[-1:] == ["**"]:
            # GitLab's matcher gives `**` its meaning only before a slash.
            segments[-1:] = [_segment("*")] if self.is_gitlab else [_segment("*"), None]
        elif not self.is_gitlab and names[-1:] != ["*"]:
            segments.append(None)  # On GitHub a name may be a folder's, but `docs/*` stops at the files in docs.
        key = next((name for name in reversed(names) if not re.search(r"[*?\[\\]", name)), None)
        self._rules[key].append(Rule(line, section, () if is_exclusion else owners, is_exclusion, tuple(segments)))


def _segment(name: str) -> _Segment:
    unescaped = re.sub(r"\\(.)", lambda match: f"[{match[1]}]" if match[1] in "*?[" else match[1], name)
    return re.compile(fnmatch.translate(unescaped)).match  # Its expressions never backtrack without bound.


def _matches(segments: Iterable[_Segment], parts: list[str]) -> bool:
    reached = {0}  # How many of the path's parts the segments so far can have taken.
    for segment in segments:
        if segment is None:
            reached = set(range(min(reached), len(parts) + 1))
        elif not (reached := {at + 1 for at in reached if at < len(parts) and segment(parts[at])}):
            return False
    return len(parts) in reached
