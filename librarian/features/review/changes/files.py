"""The files that differ between two versions, with their text on both sides."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from librarian.features.review.changes.versions import Listing, Versions
from librarian.languages import catalog
from librarian.sources import roles
from librarian.sources.secrets import MASK, mask
from librarian.text import decode

_RENAMED_SHARE = 0.5  # Of their lines that two files must share, as in git.
_COMMON_LINE = 20  # A line in more of the added files than this says nothing of which one a file became.


@dataclass(frozen=True)
class Text:
    path: str
    text: str  # Decoded and masked. Empty where the file is skipped.
    skipped: str | None = None
    digests: dict[int, str] = field(default_factory=dict, repr=False, compare=False)  # Of masked values, by line.

    @cached_property
    def language(self) -> str:
        return catalog.detect(self.path, self.text)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def compared_lines(self) -> list[str]:
        """Each mask has its value's digest, so that an edited secret is a change. Never show or store these."""
        lines = list(self.lines)
        for number, found in self.digests.items():
            lines[number - 1] = lines[number - 1].replace(MASK, MASK + found)
        return lines


@dataclass(frozen=True)
class FileChange:
    old: Text | None
    new: Text | None

    @property
    def latest(self) -> Text:
        found = self.new or self.old
        assert found
        return found

    @property
    def path(self) -> str:
        return self.latest.path

    @property
    def status(self) -> Literal["added", "deleted", "modified", "renamed"]:
        if not (self.old and self.new):
            return "added" if self.new else "deleted"
        return "modified" if self.old.path == self.new.path else "renamed"


def changed_files(versions: Versions, base: Listing, head: Listing) -> list[FileChange]:
    old, new = read_texts(versions, _not_in(base, head)), read_texts(versions, _not_in(head, base))
    gone, come = [path for path in old if path not in new], [path for path in new if path not in old]
    by_blob: dict[str, list[str]] = defaultdict(list)
    for path in come:
        if new[path].text.strip() or new[path].skipped:  # Empty files are all alike.
            by_blob[head[path].id].append(path)
    origins = {same.pop(0): path for path in gone if (same := by_blob.get(base[path].id))}
    taken = set(origins.values())
    origins |= _alike([old[p] for p in gone if p not in taken], [new[p] for p in come if p not in origins])
    changes = [FileChange(old.pop(origins.get(path, path), None), text) for path, text in new.items()]
    return sorted([*changes, *(FileChange(text, None) for text in old.values())], key=lambda change: change.path)


def read_texts(versions: Versions, listing: Listing) -> dict[str, Text]:
    files = sorted(listing.items())
    return {path: _text(path, data) for (path, _), data in zip(files, versions.read(files), strict=True)}


def _not_in(one: Listing, other: Listing) -> Listing:
    return {path: blob for path, blob in one.items() if other.get(path) != blob}


def _text(path: str, data: bytes | str) -> Text:
    if isinstance(data, str):
        return Text(path, "", data)
    if reason := roles.unreadable_reason(data):
        return Text(path, "", reason)
    masked = mask(decode(data), path)
    if roles.is_minified(path, masked.text):
        return Text(path, "", "minified")
    return Text(path, masked.text, digests=masked.digests)


def _alike(gone: list[Text], come: list[Text]) -> Iterator[tuple[str, str]]:
    """Each added file with the deleted one that it came from."""
    lines = {text.path: set(map(str.strip, text.lines)) - {""} for text in (*gone, *come)}
    holders: dict[str, list[str]] = defaultdict(list)
    for text in come:
        for line in lines[text.path]:
            holders[line].append(text.path)
    pairs = []
    for old in (text.path for text in gone):
        hints = Counter(path for line in lines[old] if len(holders[line]) <= _COMMON_LINE for path in holders[line])
        for new in hints:
            share = len(lines[old] & lines[new]) / max(len(lines[old]), len(lines[new]))
            pairs += [(-share, old, new)] if share >= _RENAMED_SHARE else []
    used: set[str] = set()
    for _, old, new in sorted(pairs):
        if used.isdisjoint((old, new)):
            used |= {old, new}
            yield new, old
