"""Before Python 3.11.5, as in Debian 12, `(?:a|b)*+` can end in the wrong place. `(?>(?:a|b)*)` means the same."""

import re
from pathlib import Path

import librarian

POSSESSIVE_GROUP = re.compile(r"(?<![\\(])\)(?:[*+?]|\{[\d,]+\})\+")


def test_no_group_has_a_possessive_quantifier():
    files = [file for ending in ("py", "toml") for file in Path(librarian.__file__).parent.rglob(f"*.{ending}")]
    assert len(files) > 100
    assert [str(file) for file in files if POSSESSIVE_GROUP.search(file.read_text(encoding="utf-8"))] == []
