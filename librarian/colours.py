"""Strips ANSI colour codes from captured terminal output."""

import re

# ESC itself, and what is written in its place where it is not allowed.
_ESCAPE = (
    r"\x1b"
    r"|#x1B"  # pytest's JUnit XML
    r"|&(?:amp;?)?#(?:0*27|x0*1[bB]);"  # XML and HTML, also escaped twice
    r"|\[NON-XML-CHAR-0x1B\]"  # CTest
    r"|[\ufffd\u241b]|\^\["  # Go's XML, browsers and pagers
)
# A real ESC may also move the cursor, or start a link. A stand-in counts only before a colour or an erase,
# since `^[a-z]` is a regular expression.
_CODE = re.compile(
    r"\x1b\[[\d;:?]*[A-Za-z]|\x1b\][^\x07\x1b\n<>\"]*(?:\x07|\x1b\\)|\x1b\(B"
    rf"|(?:{_ESCAPE})\[[\d;:]*[mK]"
)
# Some tools drop the ESC and keep the rest. After a spelled-out ESC, it is source code that prints colours.
_NOT_SPELLED = r"(?<!\\x1[bB])(?<!\\033)(?<!\\u001[bB])(?<!\\e)"
_BARE_RESET = re.compile(rf"{_NOT_SPELLED}\[(?:0|39|39;49;00)m(?!\])")
_BARE_CODE = re.compile(rf"{_NOT_SPELLED}\[\d{{1,3}}(?:;\d{{1,3}})*m")


def without_colours(text: str) -> str:
    text = _CODE.sub("", text)
    return _BARE_CODE.sub("", text) if _BARE_RESET.search(text) else text
