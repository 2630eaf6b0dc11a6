"""Masks secrets where text is first read, so that nothing later can leak one. Lines keep their numbers."""

from dataclasses import dataclass

MASK = "REDACTED"  # Valid inside a string or as a name, so masked code still parses.


@dataclass(frozen=True)
class Masked:
    text: str
    found: list[tuple[int, str]]  # Line and kind.


def mask(text: str, path: str = "") -> Masked:
    from librarian.sources.secret_patterns import find_secrets  # Few queries mask anything, so few compile them.

    parts, found, position, line = [], [], 0, 1
    for start, end, kind in find_secrets(text, path):
        if end <= position:
            continue
        if start >= position:
            line += text.count("\n", position, start)
            parts += [text[position:start], MASK]
            found.append((line, kind))
        breaks = text.count("\n", max(start, position), end)
        parts.append("\n" * breaks)
        position, line = end, line + breaks
    return Masked("".join([*parts, text[position:]]), found)
