"""Tokenises and stems text into search terms, in the same way for indexing and for queries."""

import functools
import re
import unicodedata

import tantivy

from librarian.regex import lazy

_LONGEST = 64  # Longer words are hashes and encoded data.
_MOST_KEPT = 200_000  # Words.
_WORD = re.compile(r"\w+")
_WORDS_ALONE = re.sub(rb"\W", b" ", bytes(range(256)))
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\dA-Za-z_]+")
_UNSPACED = lazy("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")  # Thai, Lao, CJK.
_ACCENT = lazy("[\u0300-\u036f]")
_STEMMER = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.raw()).filter(tantivy.Filter.stemmer("english")).build()
_stem = functools.lru_cache(_MOST_KEPT)(_STEMMER.analyze)


def terms(text: str) -> str:
    """Separated by spaces. `getSessionCookie` gives its stemmed parts, and itself."""
    return " ".join(filter(None, map(_TERMS_OF.__getitem__, _words(text))))


def _words(text: str) -> list[str]:
    if text.isascii():
        return ascii_words(text)
    lines = text.split("\n")  # Most of them are still ASCII.
    return [word for line in lines for word in (ascii_words(line) if line.isascii() else _WORD.findall(line))]


def ascii_words(text: str) -> list[str]:
    """Runs of ASCII letters, digits and underscores. A regular expression takes four times as long."""
    return text.encode("ascii", "replace").translate(_WORDS_ALONE).decode().split()


def spaced(name: str) -> str:
    """An identifier or path as the plain words that a language model knows."""
    return " ".join(_PART.findall(name)).lower()


class _Terms(dict[str, str]):
    """Of each word. A lookup takes half as long as one in `functools.lru_cache`."""

    def __missing__(self, word: str) -> str:
        if len(self) >= _MOST_KEPT:
            self.clear()
        found = self[word] = _word_terms(word)
        return found


_TERMS_OF = _Terms()


def _word_terms(word: str) -> str:
    if not word.isascii():
        word = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", word)))
    if len(word) > _LONGEST and not _UNSPACED.search(word):
        return ""
    parts = [part.lower() for part in _PART.findall(word)]
    found = []
    for part in parts:
        if not part.isascii() and _UNSPACED.search(part):
            found += [part[at : at + 2] for at in range(max(1, len(part) - 1))]
        elif len(part) > 1:
            found += [part] if part.isascii() and part.isdigit() else _stem(part)
    if len(parts) > 1 and len(word) <= _LONGEST:
        found.append("".join(parts))
    return " ".join(found)
