"""Counts the identifiers in a file without parsing it, so that old versions are cheap to read."""

from array import array
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from librarian.sources.roles import is_minified, unreadable_reason
from librarian.sources.secrets import MASK, mask
from librarian.store.terms import ascii_words, spaced
from librarian.text import decode

_SHORTEST, _LONGEST = 3, 49


class Counts(NamedTuple):
    """Packed, since a build holds those of every file at once."""

    terms: str  # Separated by spaces.
    times: bytes  # An unsigned int for each.

    @staticmethod
    def of(counts: Mapping[str, int]) -> "Counts":
        return Counts(" ".join(counts), array("I", counts.values()).tobytes())


class Vocabulary(NamedTuple):
    names: Counts
    words: Counts  # That the names are made of.
    has_masks: bool


def vocabulary_of(path: str, data: bytes, is_masked: bool = True) -> Vocabulary | None:
    """None if it is not text that someone wrote. Masking takes twice as long as the rest."""
    if unreadable_reason(data) or is_minified(path, text := decode(data)):
        return None
    shown = mask(text, path).text if is_masked else text
    found = Counter(ascii_words(shown.replace(MASK, " ")))
    names = {name: times for name, times in found.items() if _SHORTEST <= len(name) <= _LONGEST and name[0] > "9"}
    words: dict[str, int] = {}
    for name, times in names.items():
        for word in words_in(name):
            words[word] = words.get(word, 0) + times
    return Vocabulary(Counts.of(names), Counts.of(words), shown != text)


@lru_cache(maxsize=100_000)
def words_in(name: str) -> tuple[str, ...]:
    """`cart` and `item` for `cartItems`."""
    return tuple(word.removesuffix("s") for word in spaced(name).split() if len(word) > 1 and not word.isdigit())
