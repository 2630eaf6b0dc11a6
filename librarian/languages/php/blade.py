"""Turns a Blade template into PHP statements. What names another template becomes a call, for patterns to match."""

import re

from librarian.languages.embedded import Source
from librarian.languages.php.semantics import BLADE_CALLS
from librarian.languages.semantics import words
from librarian.languages.transcript import Transcript, brackets_outside, closing, found_or_end

_START = re.compile(
    r"(?P<open>@?\{\{--|@?\{\{\{?|@?\{!!|<\?php\b|<\?=)|(?<![\w@])@(?P<directive>\w+)(?P<arguments>[ \t]*\()?"
    r"|<x[-:](?P<component>[\w.:-]+)"
)
# By what opens a piece of code: what closes it, and what to write around it.
_PIECES = {
    "{{": ("}}", "echo ", ";"),
    "{{{": ("}}}", "echo ", ";"),
    "{!!": ("!!}", "echo ", ";"),
    "<?=": ("?>", "echo ", ";"),
    "<?php": ("?>", "", ""),
}
_QUOTED = r"""'(?>(?:[^'\\]|\\.)*)'?|"(?>(?:[^"\\]|\\.)*)"?|/\*.*?(?:\*/|\Z)"""
_TOKENS = brackets_outside(rf"{_QUOTED}|//[^\n]*")
_UP_TO_CLOSING_TAG = re.compile(rf"(?>(?:{_QUOTED}|(?://|#)(?>(?:(?!\?>)[^\n])*)|(?!\?>).)*)", re.DOTALL)
_ATTRIBUTE = re.compile(r"""\s+(?:([\w:.@$%-]++)(?:=(?:"([^"]*+)"|'([^']*+)'))?|\{\{[^{}]*+\}\})""")
_LOOPS = {"foreach": "foreach", "forelse": "foreach", "for": "for"}
_CONDITIONS = words("if elseif unless while switch case isset empty php")
_NAMED = re.compile(r"""\s*['"]?\$?([\w\\]+)['"]?\s*(?:,\s*['"]?([\w\\]+)(?:['"]|::class)\s*)?""")
# An application adds directives of its own, and CSS has `@media (...)`. Only PHP starts like this.
_LOOKS_LIKE_PHP = re.compile(r"""\s*(?:[$'"\[!]|[\w\\]+(?:\(|::))""")
_STATEMENT_END = (";", ":", "{")


def blade_code(text: str) -> Source:
    code, position = Transcript(text), 0
    code.write("<?php", 0)
    while found := _START.search(text, position):
        if found["open"]:
            position = _piece(code, found["open"], found.end())
        elif found["directive"]:
            position = _directive(code, found)
        else:
            position = _component(code, found)
    return code.source()


def _piece(code: Transcript, opener: str, start: int) -> int:
    if opener.endswith("--"):
        return found_or_end(code.text, "--}}", start)
    closer, before, after = _PIECES[opener.lstrip("@")]
    php = _UP_TO_CLOSING_TAG.match(code.text, start) if closer == "?>" else None
    end = php.end() if php else found_or_end(code.text, closer, start)
    if not after:
        _statements(code, start, end)
    elif not opener.startswith("@"):  # `@{{ a }}` is left for a script to fill in.
        code.copy(start, end, before, after)
    return end


def _statements(code: Transcript, start: int, end: int) -> None:
    code.copy(start, end, after="" if code.text[start:end].rstrip().endswith(_STATEMENT_END) else ";")


def _directive(code: Transcript, found: re.Match[str]) -> int:
    text, name, start = code.text, found["directive"], found.end()
    if name == "verbatim":
        return found_or_end(text, "@endverbatim", start)
    if not found["arguments"]:
        if name != "php":
            return start
        _statements(code, start, end := found_or_end(text, "@endphp", start))
        return end
    if name not in _LOOPS and name not in _CONDITIONS and not _LOOKS_LIKE_PHP.match(text, start):
        return start
    end = closing(text, start - 1, _TOKENS)
    named = _NAMED.fullmatch(text, start, end) if name in ("use", "inject") else None
    if name in _LOOPS:
        code.copy(start, end, f"{_LOOPS[name]} (", ") {}")
    elif name == "php":
        _statements(code, start, end)
    elif named and name == "use":
        code.write(f"use {named[1]}{f' as {named[2]}' if named[2] else ''};", start)
    elif named and named[2]:
        service = named[2].replace("\\\\", "\\").lstrip("\\")
        root = "" if "::class" in named[0] and "\\" not in named[2] else "\\"
        code.write(f"/** @var {root}{service} ${named[1]} */ ${named[1]} = null;", start)
    elif name in BLADE_CALLS:
        code.copy(start, end, f"{BLADE_CALLS[name]}(", ");")
    else:
        code.copy(start, end, "[", "];")
    return end


def _component(code: Transcript, found: re.Match[str]) -> int:
    """An attribute that starts with one colon holds PHP. The others are scanned as any text is."""
    if found["component"].partition(":")[0] not in ("slot", "dynamic-component"):
        code.write(f"{BLADE_CALLS['<x-']}('{found['component']}');", found.start())
    position = found.end()
    while attribute := _ATTRIBUTE.match(code.text, position):
        name, position = attribute[1] or "", attribute.end()
        if name.startswith(":") and not name.startswith("::") and (attribute.lastindex or 0) > 1:
            code.copy(*attribute.span(attribute.lastindex or 0), "[", "];")
    return found.end()
