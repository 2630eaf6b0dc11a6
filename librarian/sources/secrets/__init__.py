"""Masks secrets where text is first read, so that nothing later can leak one. Lines keep their numbers."""

from dataclasses import dataclass, field

from librarian.digest import digest

MASK = "REDACTED"  # Valid inside a string or as a name, so masked code still parses.


@dataclass(frozen=True)
class Masked:
    text: str
    found: list[tuple[int, str]]  # Line and kind.
    # By line, a digest of what was masked, to tell that a secret was edited. Never store it: passwords can be guessed.
    digests: dict[int, str] = field(repr=False)


def mask(text: str, path: str = "") -> Masked:
    """Without a path, the text is read as prose, such as a note or a commit message."""
    from librarian.sources.secrets.finding import find_secrets  # Few queries mask anything, so few compile the rules.

    parts, found, digests, position, line = [], [], dict[int, str](), 0, 1
    for start, end, kind in find_secrets(text, path):
        if end <= position or text[start:end].strip() == MASK:
            continue
        goes_on = start < position  # It overlaps the secret before it, whose mask serves for both.
        start = max(start, position)
        line += text.count("\n", position, start)
        parts.append(text[position:start])
        for at, piece in enumerate(text[start:end].split("\n")):
            line += at > 0
            parts += ["\n" * (at > 0)]
            if piece:
                digests[line] = digest(digests.get(line), piece)
                if at or not goes_on:
                    parts.append(MASK)
                    found.append((line, kind))
        position = end
    return Masked("".join([*parts, text[position:]]), found, digests)
