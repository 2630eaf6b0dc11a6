"""Picks the Ruby out of an ERB template."""

import re

from librarian.languages.embedded import Source
from librarian.languages.semantics import DECLARES_VARIABLES
from librarian.languages.transcript import Transcript, found_or_end

_TAG = re.compile(r"<%(%|#|={1,2}|-)?")
_LOCALS = re.compile(r"\s+locals:\s+\(")  # Rails's comment that declares a partial's variables.
_KEYWORD = re.compile(r"[(,]\s*([a-z_]\w*):")


def erb_code(text: str) -> Source:
    code, position = Transcript(text), 0
    while tag := _TAG.search(text, position):
        position = tag.end()
        if tag[1] != "%":  # `<%%` writes the two characters.
            position = found_or_end(text, "%>", position)
            if tag[1] != "#":
                code.copy(tag.end(), position - (text[position - 1] in "-="))
            elif _LOCALS.match(text, tag.end()):
                names = _KEYWORD.findall(text, tag.end(), position)
                code.write(f"{DECLARES_VARIABLES}()" + f"; {', '.join(names)}, = nil" * bool(names), tag.start())
    return code.source()
