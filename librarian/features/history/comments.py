"""Finds TODO comments, and comments that give a reason."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from librarian.features.history.messages import GIVES_REASON, shortened

# Strings are matched too, so that a comment's marker inside one is passed over. No part can backtrack.
_QUOTED = r""""(?>(?:[^"\\\n]|\\.){0,2000})"|'(?>(?:[^'\\\n]|\\.){0,2000})'"""
_TRIPLE = r'''"""(?>(?:[^"\\]|\\.|"(?!""))*)(?:""")?|\'\'\'(?>(?:[^'\\]|\\.|'(?!''))*)(?:\'\'\')?'''
_BLOCK = r"/\*(?>(?:[^*]|\*(?!/))*)(?:\*/)?"
_SLASHES = rf"(?<![:\\])//[^\n]*|{_BLOCK}"
_HASH = r"(?<![^\s;,(\[{])#(?!\{)[^\n]*"  # `#{` interpolates, in a heredoc.
_STYLES = {
    (_TRIPLE, r"#[^\n]*"): "python cython starlark",
    (_TRIPLE, _HASH): "bash fish awk ruby perl r elixir crystal julia nim tcl coffeescript powershell yaml toml make"
    " cmake dockerfile nix graphql",
    (r"`[^`]*+`?", _SLASHES): "go",
    (r"`(?>(?:[^`\\]|\\.)*)`?", _SLASHES): "javascript typescript vue svelte astro",
    (_TRIPLE, _SLASHES): "c cpp cuda csharp java kotlin scala swift dart groovy rust zig d objective-c solidity"
    " verilog fsharp protobuf css",
    (_TRIPLE, rf"{_SLASHES}|{_HASH}"): "php blade hcl",
    (_TRIPLE, rf"--[^\n]*|{_BLOCK}"): "sql lua haskell elm ada vhdl",
    (_TRIPLE, r";[^\n]*"): "lisp clojure assembly",
    (_TRIPLE, r"%[^\n]*"): "erlang",
}
STYLE_OF = {language: style for style, languages in _STYLES.items() for language in languages.split()}
_MARKER = re.compile(r"^@?(?:(TODO|FIXME|XXX|HACK)\b|(?i:(todo|fixme))(?=[:(]))|\b(TODO|FIXME)(?=[:(])")
_ASSIGNEE = re.compile(r"\(@?([A-Za-z][\w.-]{0,38})\)")
_ISSUE = re.compile(r"(?<![\w/&])#(\d{1,9})\b")
_CODE = re.compile(r"\S")
# Marks that open a line or stand alone. The slash in `// /health is public` is text.
_DECORATION = re.compile(r"\s*+[:#/*;%!-]*+(?>(?:\s++[:#/*;%!-]++(?!\S))*)\s*+(?:go:\w.*)?")
_CONDITION = re.compile(r"\b(?:if|whether)\b|^otherwise", re.I)
_FEWEST_WORDS = 5  # "Because of this:" gives no reason.


class Comment(NamedTuple):
    line: int
    end_line: int
    kind: str
    marker: str | None
    assignee: str | None
    issue: int | None
    text: str


def find_comments(language: str, text: str) -> list[Comment]:
    found = []
    for lines in _paragraphs(language, text):
        words = " ".join(line for _, line in lines)
        issue = _ISSUE.search(words)
        place, said = (lines[0][0], lines[-1][0]), (issue and int(issue[1]), shortened(words))
        if marker := _MARKER.search(lines[0][1]):
            assignee = _ASSIGNEE.match(lines[0][1], marker.end())
            found.append(
                Comment(*place, "todo", marker[marker.lastindex or 0].upper(), assignee and assignee[1], *said)
            )
        elif words.count(" ") + 1 >= _FEWEST_WORDS and _gives_reason(words):
            found.append(Comment(*place, "why", None, None, *said))
    return found


def _gives_reason(words: str) -> bool:
    """After a condition, "otherwise" only describes the other branch."""
    condition = _CONDITION.search(words)
    return any(
        not (condition and condition.start() <= found.start() and found[0].lower().startswith("otherwise"))
        for found in GIVES_REASON.finditer(words)
    )


def _paragraphs(language: str, text: str) -> Iterator[list[tuple[int, str]]]:
    """Runs of comment lines. A blank line, a marker, or code on either line parts two runs."""
    run: list[tuple[int, str]] = []
    followed_code = False
    for number, line, follows_code in _comment_lines(language, text):
        if run and (not line or follows_code or followed_code or number != run[-1][0] + 1 or _MARKER.search(line)):
            yield run
            run = []
        followed_code = follows_code
        if line:
            run.append((number, line))
    if run:
        yield run


def _comment_lines(language: str, text: str) -> Iterator[tuple[int, str, bool]]:
    number, counted_to, line_start = 1, 0, 0
    for match in _scanner(*STYLE_OF[language]).finditer(text):
        if match.lastindex:
            number += text.count("\n", counted_to, match.start())
            line_start = text.rfind("\n", counted_to, match.start()) + 1 or line_start
            counted_to = match.start()
            follows_code = bool(_CODE.search(text, line_start, counted_to))
            for offset, line in enumerate(match[1].removesuffix("*/").split("\n")):
                yield number + offset, _DECORATION.sub("", line, count=1).rstrip(), follows_code and not offset


@cache
def _scanner(long_strings: str, comments: str) -> re.Pattern[str]:
    return re.compile(f"{long_strings}|{_QUOTED}|({comments})", re.S)
