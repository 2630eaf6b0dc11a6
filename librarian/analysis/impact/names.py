"""The names in a file, found without a parser so that any past version can be read cheaply."""

import re

from librarian.sources.roles import is_minified
from librarian.sources.secrets import MASK, mask
from librarian.text import decode, is_binary

_NAME = re.compile(r"\b[A-Za-z_]\w{2,48}\b", re.ASCII)


def names_in(path: str, data: bytes) -> tuple[str, ...] | None:
    """None if it is not text that someone wrote."""
    if is_binary(data) or is_minified(path, text := decode(data)):
        return None
    return tuple(sorted(set(_NAME.findall(mask(text, path).text)) - {MASK}))
