"""Lists the public names in an old version of a file, to detect removals since the last release."""

import re
from collections import Counter

from librarian.languages.engine import extract
from librarian.languages.facts import FUNCTION_KINDS, TOO_COMPLEX

_KEYWORDS = "class|const|def|enum|fn|fun|func|function|interface|let|module|struct|trait|type|var"
# A name after a keyword, one before a parameter list that opens a body, or one that is assigned at the margin.
_DEFINED = re.compile(
    rf"\b(?:{_KEYWORDS})\*? +(?:\([^()]*\) )?(\w+)|\b(\w+)(?:<[^()]*>)?\(.*[{{(]$|^(\w+) *[:=]|^(export .*)"
)
_NOT_NAMES = frozenset({"catch", "for", "if", "switch", "while"})
_LONGEST_LINE = 300
_PRIVATE_PATH = re.compile(r"(?:^|/)(?:internal/|_(?!_)|(?:examples?|samples?|scripts?|bin|bench\w*|tools)/)")


def is_public_path(path: str) -> bool:
    return not _PRIVATE_PATH.search(path)


def may_have_lost_names(old: str, new: str) -> bool:
    """Far cheaper than parsing both, and false for most edits."""
    before, after = Counter(old.split("\n")), Counter(new.split("\n"))
    return bool(_defined(before - after) - _defined(after - before))


def _defined(lines: Counter[str]) -> Counter[str]:
    matches = (_DEFINED.search(line[:_LONGEST_LINE]) for line in lines.elements())
    return Counter(name for match in matches if match and (name := match[match.lastindex or 0]) not in _NOT_NAMES)


def public_names(language: str, text: str) -> list[dict[str, str]] | None:
    """Public definitions all of whose parents are public types. Fields are left out, as they are often inherited.

    None if the text is too complex to parse.
    """
    facts = extract(language, text)
    if TOO_COMPLEX in facts.problems:
        return None
    reachable: set[str | None] = {None}
    names = []
    for each in facts.definitions:
        if each.parent in reachable and each.visibility == "public" and each.kind != "field" and "#" not in each.key:
            if each.kind not in FUNCTION_KINDS:
                reachable.add(each.key)
            if not each.name.startswith("__"):
                names.append({"key": each.key, "name": each.name})
    return names
