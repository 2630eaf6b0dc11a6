"""Tokenises and stems text into search terms, in the same way for indexing and for queries."""

import functools
import re
import unicodedata

import tantivy

_LONGEST = 64  # Longer words are hashes and encoded data.
_WORD = re.compile(r"\w+")
_WORDS_ALONE = re.sub(rb"\W", b" ", bytes(range(256)))
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\dA-Za-z_]+")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")  # Thai, Lao, CJK.
_ACCENT = re.compile("[\u0300-\u036f]")
_STEMMER = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.raw()).filter(tantivy.Filter.stemmer("english")).build()


def terms(text: str) -> str:
    """Separated by spaces. `getSessionCookie` gives its stemmed parts, and itself."""
    return " ".join(filter(None, map(_word_terms, ascii_words(text) if text.isascii() else _WORD.findall(text))))


def ascii_words(text: str) -> list[str]:
    """Runs of ASCII letters, digits and underscores. A regular expression takes four times as long."""
    return text.encode("ascii", "replace").translate(_WORDS_ALONE).decode().split()


def spaced(name: str) -> str:
    """An identifier or path as the plain words that a language model knows."""
    return " ".join(_PART.findall(name)).lower()


@functools.lru_cache(maxsize=200_000)
def _word_terms(word: str) -> str:
    if not word.isascii():
        word = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", word)))
    if len(word) > _LONGEST and not _UNSPACED.search(word):
        return ""
    parts = [part.lower() for part in _PART.findall(word)]
    found = []
    for part in parts:
        if _UNSPACED.search(part):
            found += [part[at : at + 2] for at in range(max(1, len(part) - 1))]
        elif len(part) > 1:
            found += _STEMMER.analyze(part)
    if len(parts) > 1 and len(word) <= _LONGEST:
        found.append("".join(parts))
    return " ".join(found)
