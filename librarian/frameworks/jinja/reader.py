"""Reads what a Jinja or Django template uses."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

_OPENING = re.compile(r"\{[{%#]")
_CLOSINGS = {"{{": "}}", "{%": "%}", "{#": "#}"}
_SKIPPED = {word: re.compile(rf"\{{%[-+]? ?end{word}\b") for word in ("comment", "raw", "verbatim")}
_TOKEN = re.compile(r"""("[^"]*"|'[^']*')|([A-Za-z_]\w*(?:\.\w+)*)|(\S)""")
_LONGEST_TAG = 4000
_INCLUDES = ("extends", "include", "import", "from")


class Use(NamedTuple):
    line: int
    kind: str  # template, route, function (a filter, a tag or a global), member or loop
    name: str
    holder: str = ""  # The name before a member's dot. For a loop's variable, the last name of what it runs over.


def uses(language: str, text: str) -> list[Use]:
    return list(dict.fromkeys(use for line, is_tag, code in _tags(text) for use in _in_tag(line, is_tag, code)))


def _tags(text: str) -> Iterator[tuple[int, bool, str]]:
    position, counted, line = 0, 0, 1
    while opening := _OPENING.search(text, position):
        position = opening.end()
        end = text.find(_CLOSINGS[opening[0]], position, position + _LONGEST_TAG)
        if end < 0:
            continue
        line, counted = line + text.count("\n", counted, position), position
        code, position = text[position:end].strip("-+"), end + 2
        if opening[0] == "{%" and (skipped := _SKIPPED.get("".join(code.split()[:1]))):
            position = found.end() if (found := skipped.search(text, position)) else len(text)
        elif opening[0] != "{#":
            yield line, opening[0] == "{%", code


def _in_tag(first_line: int, is_tag: bool, code: str) -> Iterator[Use]:
    tokens = list(_TOKEN.finditer(code))
    texts = ["", "", *(one[0] for one in tokens), ""]
    tag = texts[2] if is_tag else ""
    for index, token in enumerate(tokens):
        line, word = first_line + code.count("\n", 0, token.start()), token[0]
        earlier, before, _, after = texts[index : index + 4]
        if token[1]:
            if tag in _INCLUDES and before in (tag, "[", ",", "else") and word[1:-1]:
                yield Use(line, "template", word[1:-1])
            elif (tag, index) == ("url", 1) or (before == "(" and earlier.rpartition(".")[2] in ("url_for", "url")):
                yield Use(line, "route", word[1:-1])
        elif token[2]:
            names = word.split(".")
            if before == "." or len(names) > 1:
                pairs = pairwise(["", *names] if before == "." else names)
                yield from (Use(line, "member", name, holder) for holder, name in pairs if not name.isdecimal())
            elif before in ("|", "is") or after == "(" or (is_tag and not index) or (tag, index) == ("filter", 1):
                yield Use(line, "function", word)
            if (tag, index, before) == ("for", 3, "in"):
                yield Use(line, "loop", earlier, names[-2] if names[1:] and names[-1] == "all" else names[-1])
