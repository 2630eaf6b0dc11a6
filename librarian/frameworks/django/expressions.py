"""Writes the regular expression of a `re_path` as a path with parameters."""

import re

_TOKEN = re.compile(
    r"\$\{[^{}]*\}|\\.|\[(?:\\.|[^\]\\]){0,200}\]|\(\?P<\w+>|\(\?(?:<?[!=]|.)|[*+?]\??|\{[\d,]+\}|.", re.S
)
_VARIES = re.compile(r"\[.+|\\[dDwWsS]", re.S)


def as_path(expression: str) -> str:
    """What is optional is left out, but for a slash. A group with no name is `{arg}`, and any other wildcard `*`."""
    groups: list[tuple[str, list[str]]] = [("", [])]
    for token in _TOKEN.findall(expression):
        pieces = groups[-1][1]
        if token.startswith("("):
            groups.append((token, []))
        elif token == ")" and len(groups) > 1:
            groups[-2][1].append(_group(*groups.pop()))
        elif token[0] in "*+?" or (token[0] == "{" and len(token) > 1):
            if pieces and (last := pieces[-1]) != "/":
                is_parameter = last != "{arg}" and re.fullmatch(r"\{\w+\}", last)
                pieces[-1] = last if is_parameter else "*" if last in (".", "*") else "" if token[0] in "*?" else last
        elif token not in ("^", "$", r"\A", r"\Z"):
            pieces.append("*" if _VARIES.fullmatch(token) else token.removeprefix("\\"))
    return re.sub(r"\*+", "*", "".join(groups[0][1]))


def _group(opening: str, pieces: list[str]) -> str:
    if opening.startswith("(?P<"):
        return "{" + opening[4:-1] + "}"
    if opening == "(" or "|" in pieces:
        return "{arg}"
    return "".join(pieces) if opening == "(?:" else ""
