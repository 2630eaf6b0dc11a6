"""Tokenises source, so that changes to comments, layout and quote style can be ignored."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from librarian.languages import catalog

Tokens = tuple[str, ...]

_HASH_COMMENTS = ("python", "ruby", "bash", "elixir")
_OPEN, _CLOSE = ("(", "[", "{"), (")", "]", "}")


@cache
def _pattern(family: str | None) -> re.Pattern[str]:
    comment = r"#.*" if family in _HASH_COMMENTS else r"--.*" if family == "lua" else r"//.*|/\*(?s:.*?)(?:\*/|\Z)"
    long = r'"""(?s:.*?)(?:"""|\Z)' + (r"|'''(?s:.*?)(?:'''|\Z)" if family == "python" else r"|`[^`]*`?")
    single = (
        r"'(?:\\.|[^'\\\n])'" if family == "rust" else r"'(?>(?:\\.|[^'\\\n])*)'?"
    )  # Rust's lifetimes have one quote.
    double = r'"(?>(?:\\.|[^"\\\n])*)"?'
    return re.compile(rf"({comment})|(\n[ \t]*)|({long})|({single}|{double})|[\w$]+|[-=]>|[=!]=+|\.\.\.|\S")


def tokens(text: str, language: str, layout: bool = False) -> Tokens:
    """With `layout`, Python's indentation is kept, as it has meaning there."""
    family = None if language == "erb" else catalog.family(language)  # In markup, `#` starts no comment.
    found: list[str] = []
    depth, margin, indent = 0, len(text) - len(text.lstrip(" \t")), None
    for match in _pattern(family).finditer(text):
        comment, newline, long, string = match.groups()
        token = f'"{string[1:].removesuffix(string[0])}"' if string else match[0]
        if newline:
            indent = len(newline) - 1 if family == "python" and depth == 0 else None
        if comment or newline or token == ";" or (long and indent is not None):  # The last is a docstring.
            continue
        if layout and indent is not None:
            found.append(f"\n{indent - margin}")
        if token in _CLOSE and found[-1:] == [","]:
            found.pop()
        depth, indent = depth + (token in _OPEN) - (token in _CLOSE), None
        found.append(token)
    return tuple(found)


def split(found: Sequence[str], separator: str, angles: bool = False) -> list[Tokens]:
    """At each separator that is outside all brackets."""
    parts: list[list[str]] = [[]]
    for token, depth in _depths(found, angles):
        if token == separator and depth == 0:
            parts.append([])
        else:
            parts[-1].append(token)
    return [tuple(part) for part in parts] if found else []


def in_parentheses(found: Sequence[str], angles: bool = False) -> tuple[Tokens, Tokens] | None:
    """What the first parentheses outside other brackets hold, and what follows them."""
    start = next((at for at, pair in enumerate(_depths(found, angles)) if pair == ("(", 0)), None)
    if start is not None:
        for at, (_, depth) in enumerate(_depths(found[start:], False), start):
            if at > start and depth == 0:
                return tuple(found[start + 1 : at]), tuple(found[at + 1 :])
    return None


def _depths(found: Sequence[str], angles: bool) -> Iterator[tuple[str, int]]:
    """A bracket has the depth of what is around it."""
    depth = angle = 0
    for token in found:
        depth -= token in _CLOSE and depth > 0
        angle -= angles and token == ">" and angle > 0 and depth == 0
        yield token, depth + angle
        angle += angles and token == "<" and depth == 0
        depth += token in _OPEN
