"""Heuristics for issue and commit text: strips templates, and detects scopes and words that describe a bug."""

import re

_ROLE_WORDS = {
    "test": re.compile(r"\b(?:tests?|testing|flaky|specs?)\b", re.I),
    "docs": re.compile(r"\b(?:docs?|documentation|document|readme|typos?|changelog|guide)\b", re.I),
}
_UPKEEP = re.compile(r"^\W*(?:docs?|tests?|ci|build|chore|readme|changelog)\s*[:(\]]|\b(?:typos?|flaky)\b", re.I)
_FAULT = re.compile(
    r"\b(?:fix\w*|bug|crash\w*|wrong|incorrect\w*|error|fail\w*|regression|leak|panic|avoid|prevent|handle)\b", re.I
)
_SCOPE = re.compile(r"\w+\(([^)]{1,40})\)!?:|\[([^\]]{1,40})\]|([\w./, -]{1,30}):\s")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
# Links, headings, labels in bold, and short lines with a version number.
_TEMPLATE = re.compile(r"https?://\S+|^#{1,4} .{0,40}$|^\*\*.{0,40}\*\*:?[ \r]*$|^.{0,40}\d\.\d{1,3}\.\d.{0,30}$", re.M)
_CODE = re.compile(r"```.*?(?:```|\Z)|^(?:>>>|In \[|    |\t)[^\n]*", re.S | re.M)


def roles_named(title: str) -> frozenset[str]:
    return frozenset(role for role, words in _ROLE_WORDS.items() if words.search(title))


def is_upkeep(title: str) -> bool:
    """Whether it says outright that it is not about the source, as "docs: …" does."""
    return bool(_UPKEEP.search(title))


def names_fault(title: str) -> bool:
    return bool(_FAULT.search(title))


def scope_of(title: str) -> str:
    """The `parser` of "fix(parser): …", "[parser] …" or "parser: …". Empty if there is none."""
    found = _SCOPE.match(title)
    return (found[1] or found[2] or found[3]).lower() if found else ""


def without_template(body: str) -> str:
    """What the reporter wrote, without what every report in the project has."""
    return _TEMPLATE.sub(" ", _COMMENT.sub(" ", body))


def without_code(body: str) -> str:
    return " ".join(_CODE.sub(" ", body).split())
