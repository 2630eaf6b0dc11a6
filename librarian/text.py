"""Turning bytes into text, and repository text into something safe to print."""

import codecs
import re

# UTF-32's little-endian mark starts with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_ANY_MARK = tuple(mark for mark, _ in _MARKS)
_BINARY_PROBE = 8000  # Git looks this far for a NUL too.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:_BINARY_PROBE] and not data.startswith(_ANY_MARK)


def decode(data: bytes) -> str:
    """Honours a byte-order mark, then tries UTF-8, then Latin-1. Lines end in LF afterwards."""
    encoding = next(name for mark, name in _MARKS if data.startswith(mark)) if data.startswith(_ANY_MARK) else None
    try:
        text = data.decode(encoding, errors="replace") if encoding else data.decode()
    except UnicodeDecodeError:
        text = data.decode("latin-1")
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")


def encoding_of(data: bytes) -> str:
    """For editing in place: the codec that reads a file with its byte-order mark, and writes the same bytes."""
    exact = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
    if marked := next((name for name in exact if data.startswith("\ufeff".encode(name))), None):
        return marked
    return "utf-8" if data.decode(errors="ignore").encode() == data else "latin-1"


def decode_path(raw: bytes) -> str:
    r"""Bytes that are not UTF-8 are spelled `\xNN`, the same in the tree and in history."""
    return raw.decode(errors="backslashreplace")


def lines_of(text: str) -> list[str]:
    """Only LF ends a line, as for git and editors. `str.splitlines` also breaks at form feeds."""
    return text.removesuffix("\n").split("\n") if text else []


def printable(text: str) -> str:
    """Spells out control and direction characters, which a terminal would otherwise obey."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some(names: list[str], most: int = 3) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
