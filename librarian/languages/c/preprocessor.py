"""Approximates the C preprocessor, which is never run. Every rewrite preserves line numbers."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from tree_sitter import Node

from librarian.languages.embedded import Source
from librarian.languages.facts import Problem
from librarian.languages.parsing import MAX_PROBLEMS
from librarian.languages.semantics import words
from librarian.languages.syntax import line, parts, text

MAX_CONDITIONALS = 63  # Nested in one another: the least that the C standard makes a compiler take.

Span = tuple[int, int]

_COMMENT = r"/\*(?s:.*?)(?:\*/|\Z)|//(?:\\\n|.)*"
_LITERAL = r""""(?>(?:\\(?s:.)|[^"\\\n])*)"?|'(?:\\.|[^'\\\n]){1,8}'"""
_NOT_CODE = re.compile(
    rf"""^[ \t]*\#[ \t]*(?P<directive>\w*)(?>(?:[^\n/"'\\]++|\\\r?\n|{_COMMENT}|{_LITERAL}|.)*)"""
    rf"""|{_COMMENT}|R"(?P<fence>\w{{0,16}})\((?s:.*?)(?:\)(?P=fence)"|\Z)|{_LITERAL}""",
    re.MULTILINE,
)
_NEVER = re.compile(r"\s*#\s*if\s+0\s*(?:/[/*]|$)")
_CALL = re.compile(r"\w\(")
_BODY_NAME = re.compile(rf"{_COMMENT}|{_LITERAL}|(?:\.|->|::|#)\s*\w+|\w++\s*(?=##)|\d\w*|(\w+)([\s\\]*\()?")
_KEYWORDS = words(
    """alignof asm auto bool break case catch char const continue decltype default defined do double else enum extern
    float for goto if inline int long noexcept return short signed sizeof static struct switch typedef typeof union
    unsigned void volatile while __asm__ __attribute__ __declspec __extension__ __typeof__ __volatile__ __VA_ARGS__"""
)

# By convention a macro's name is in capitals, or begins with two underscores.
_MACRO = r"(?:[A-Z_][A-Z0-9_]{2,}+|__\w++)\b"
_ARGUMENTS = r"\((?>(?:[^();{}]|\((?>(?:[^();{}]|\([^();{}]*+\))*)\))*)\)"
_USE = rf"{_MACRO}(?>(?:[ \t]*{_ARGUMENTS})?)"
_STORAGE = r"(?>(?:(?:static|extern|inline|const|virtual|explicit|constexpr|friend|typedef)\s+){0,4})"
_TYPE = r"(?!(?:return|else|case|goto|new|delete|throw|struct|enum|union|class|operator)\b)[\w:]++"
# The grammars take these for a variable, without any error.
_EXPORTED_TYPE = re.compile(
    rf"\b(?:class|struct)\s+((?:{_USE}\s+){{1,3}})(?=(?!final\b)\w+\s*(?:final\s*)?(?:\{{|:[^:]))"
)
_EXPORTED_ANNOUNCEMENT = re.compile(rf"^[ \t]*class\s+({_USE})\s+\w+;", re.MULTILINE)
_GUARDED = re.compile(rf" ([A-Z_]{{0,20}}GUARDED_BY{_ARGUMENTS})")  # Clang's annotation for thread safety.
# What stands in the first group of each is blanked, in this order.
_ANNOTATIONS = tuple(
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        # Alone on a line, as BEGIN_DECLS and Q_OBJECT are
        rf"(?:[;{{}}:]|\A)\s*?^[ \t]*+((?:{_USE}[ \t]*\r?\n\s*+){{1,20}})(?![{{;,=.|&+(?<-]|\w+\s*\()",
        # Before a type and a name: API int f()
        rf"^[ \t]*+{_STORAGE}((?:{_USE}\s+){{1,4}})"
        rf"(?={_STORAGE}(?:\w++(?:<[^;(){{}}]{{0,200}}>)?[\s*&]+[\w(]|\w+::|~))",
        # Between a type and a name: int CALL f()
        rf"^[ \t]*+{_STORAGE}{_TYPE}(?:[ \t]+[a-z]\w*)?[\s*&]++((?:{_USE}\s+){{1,4}})(?=\**\w+\s*[(;=\[])",
        # After the parameters: void f() NOTHROW;
        rf"\w{_ARGUMENTS}(?:\s*const)?\s+((?:{_USE}\s*){{1,4}})(?=[;{{=]|:\s|override|const)",
        # After a variable: int n GUARDED_BY(lock);
        rf"[\w>][ \t*&]+(?!const\b)[a-z]\w*+(?:\[\w*\])?\s+({_MACRO}{_ARGUMENTS})\s*[;=]",
        # A type as an argument: va_arg(list, char *)
        rf"(?:\bva_arg|cast|{_MACRO})\((?:\w+,\s*)?(?:(?:const|struct|unsigned|long)\s+){{0,3}}\w++\s*(\*+)\s*[,)]",
        rf"(?:\bva_arg|cast|{_MACRO})\((?:\w+,\s*)?((?:(?:const|struct|unsigned|signed|long)\s+){{1,3}})\w++\s*[,)]",
        r"[(,]\s*(struct\s+)\w++\s*,",
        # In a pointer to a function: int (CALL *f)()
        rf"\(({_MACRO})\s*\*\s*\w+\)\s*\(",
        # Joined to a string: "name: " QUOTE(x)
        rf'"\s*({_MACRO}{_ARGUMENTS})',
        rf'({_MACRO}{_ARGUMENTS})\s*"',
        # On a parameter: UNUSED int flags
        rf"[(,]\s*({_MACRO})[ \t]+(?!const\b)\w++[ \t*&]+\w",
    )
)
# A loop that is a macro: list_for_each(item, list) {
_LOOP = re.compile(
    rf"^[ \t]++(?!(?:if|for|while|switch|catch)\b)(?:{_MACRO}|\w*?(?i:for_?each)\w*+)[ \t]*{_ARGUMENTS}(?=\s*\{{)",
    re.MULTILINE,
)
# C has no constructors, so there any name will do.
_C_LOOP = re.compile(rf"^[ \t]++(?!(?:if|for|while|switch)\b)\w++[ \t]*{_ARGUMENTS}(?=[ \t]*\{{)", re.MULTILINE)
_STRING_OR_COMMENT = re.compile(rf"({_COMMENT})|{_LITERAL}")
# Around a whole signature: EXPORT(void f(int a)) {
_WRAPPED = re.compile(rf"^{_MACRO}\(((?:\w++[ *]++){{1,5}}\w++{_ARGUMENTS})\)(?=\s*[{{;])", re.MULTILINE)
_NAMED_TEST = re.compile(rf'^({_MACRO}\()"([^"\n]{{1,200}})"[^\n{{]{{0,200}}\)(?=\s*\{{)', re.MULTILINE)


@dataclass
class _Conditional:
    branches: list[Span] = field(default_factory=list)
    start: int = 0  # Of the branch that is open.
    is_dead: bool = False


def flatten(source: str) -> Source:
    """Removes the conditionals. Every branch stays, unless the branches only make sense one at a time."""
    code = _code_of(source)
    removed = [
        match.span(1)
        for pattern in (_EXPORTED_TYPE, _EXPORTED_ANNOUNCEMENT, _GUARDED)
        for match in pattern.finditer(code)
    ]
    stack: list[_Conditional] = []
    dropped: list[Span] = []
    for match in _NOT_CODE.finditer(source):
        word = match["directive"] or ""
        if word.startswith("if"):
            if len(stack) == MAX_CONDITIONALS:
                problem = f"conditionals nested more than {MAX_CONDITIONALS} levels deep"
                return Source(source, problems=(Problem(source.count("\n", 0, match.start()) + 1, problem),))
            stack.append(_Conditional([], match.end(), bool(_NEVER.match(match[0]))))
        elif stack and word.startswith(("el", "endif")):
            group = stack[-1]
            (removed if group.is_dead else group.branches).append((group.start, match.start()))
            group.start, group.is_dead = match.end(), False
            if word == "endif":
                dropped += _alternatives(code, stack.pop().branches, dropped)
        else:
            continue
        removed.append(match.span())
    lost = [start for start, end in dropped if _CALL.search(code, start, end)][:MAX_PROBLEMS]
    problems = (Problem(source.count("\n", 0, at) + 1, "only the first branch of this #if is read") for at in lost)
    return Source(_NOT_CODE.sub(_plain_define, _blanked(source, removed + dropped)), problems=tuple(problems))


def _plain_define(match: re.Match[str]) -> str:
    """The grammars end a macro at its first comment, and run an empty one that ends in a space into the next line."""
    if match["directive"] != "define":
        return match[0]
    plain = _STRING_OR_COMMENT.sub(
        lambda part: " " + "\\\n" * part[0].count("\n") if part[1] else part[0].replace("/*", "/ "), match[0]
    )
    return plain.rstrip(" \t")


def _alternatives(code: str, branches: list[Span], dropped: list[Span]) -> list[Span]:
    """The branches after the first, if each opens the same bracket or is a piece of the same expression."""
    if len(branches) < 2:
        return []
    for start, end in branches:
        inner = [(one - start, other - start) for one, other in dropped[-MAX_CONDITIONALS:] if start <= one < end]
        written = _blanked(code[start:end], inner).strip()
        is_balanced = all(written.count(left) == written.count(right) for left, right in ("{}", "()"))
        if not is_balanced or (written and not written.endswith((",", ":")) and not set(written) & set(";{")):
            return branches[1:]
    return []


def mend_c(source: str) -> str:
    return mend(source, _C_LOOP)


def mend(source: str, loop: re.Pattern[str] = _LOOP) -> str:
    """Removes the macros that stand where the grammar allows no name."""
    source = _NAMED_TEST.sub(lambda match: match[1] + re.sub(r"\W+", "_", f" {match[2]}") + ")", source)
    source = _WRAPPED.sub(r"\1", source)
    code = _code_of(source)
    removed: list[Span] = []
    for pattern in _ANNOTATIONS:
        found = [match.span(1) for match in pattern.finditer(code)]
        code = _blanked(code, found)
        removed += found
    source = _blanked(source, removed)
    ends = [0, *(match.end() for match in loop.finditer(code)), len(source)]
    return ";".join(source[start:end] for start, end in pairwise(ends))


def _code_of(source: str) -> str:
    """The same length, without comments and directives, and with only the first quote of each string."""

    def hidden(match: re.Match[str]) -> str:
        blank = _blank(match[0])
        return '"' + blank[1:] if match[0][0] in "\"'R" else blank

    return _NOT_CODE.sub(hidden, source)


def _blank(written: str) -> str:
    return "\n".join(" " * len(row) for row in written.split("\n"))


def _blanked(source: str, spans: Iterable[Span]) -> str:
    pieces, position = [], 0
    for start, end in sorted(spans):
        if end > position:
            start = max(start, position)
            pieces += [source[position:start], _blank(source[start:end])]
            position = end
    return "".join([*pieces, source[position:]])


def names_in_macro(body: Node) -> Iterator[tuple[str, int, bool]]:
    """A macro that is only another name, as in `#define open my_open`, counts as calling it."""
    macro = body.parent or body
    parameters = macro.child_by_field_name("parameters")
    hidden = _KEYWORDS.union(map(text, parts(parameters)), [text(macro.child_by_field_name("name"))])
    written, number, position = text(body), line(body), 0
    for match in _BODY_NAME.finditer(written):
        if match[1] and match[1] not in hidden:
            number += written.count("\n", position, match.start())
            position = match.start()
            is_alias = not parameters and match[1] == written.strip() and not match[1].isupper()
            yield match[1], number, bool(match[2]) or is_alias
