"""Compares a definition's signature between two versions."""

import re
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal, NamedTuple

from librarian.features.review.changes.tokens import Tokens, in_parentheses, split, tokens
from librarian.languages import catalog
from librarian.languages.facts import FUNCTION_KINDS, VARIABLE_KINDS, Definition
from librarian.text import some

Difference = Literal["signature", "default", "annotation"]

_LONGEST_HEADER = 200  # Lines that are read to find the end of a parameter list.
_NAME_AT = {"go": 0, "typescript": 0, "rust": 0, "java": -1, "c": -1, "cpp": -1}  # Where callers never say the name.
_RESULT_FIRST = ("java", "c", "cpp", "csharp")
_HINTS = (
    "async",
    "constexpr",
    "final",
    "inline",
    "override",
    "public",
    "synchronized",
    "virtual",
)  # Nothing to callers.
_SHOWN_WHOLE = 120  # Characters: about a line.
_ITEM_END = re.compile(r",(?![^\[\]<>()]{0,200}[\]>])|[(){}]")


class Parameter(NamedTuple):
    declared: Tokens  # Less the name where that is only positional, and less the annotation in Python.
    annotation: Tokens
    default: Tokens | None
    name: str


@dataclass(frozen=True)
class Shape:
    parameters: tuple[Parameter, ...]  # A field or variable is its own one parameter.
    rest: Tokens | None  # The result's type, or a type's header. None where the signature was cut short.
    is_async: bool = False


def shape_of(definition: Definition, lines: list[str], language: str, has_members: bool) -> Shape:
    family, signature = catalog.family(language), tokens(definition.signature, language)
    angles, is_whole = family != "python", not definition.signature.endswith("…")
    if definition.kind in FUNCTION_KINDS or definition.kind == "prototype":
        # The stored signature is cut short, and has its comments run into the code. The source has neither fault.
        last = min(definition.end_line, definition.line + _LONGEST_HEADER)
        source = _after(tokens("\n".join(lines[definition.line - 1 : last]), language), definition.name)
        found = in_parentheses(source, angles) if "(" in _after(signature, definition.name) else None
        if found:
            tail = in_parentheses(_after(signature, definition.name), angles)
            parameters = tuple(_parameter(part, family) for part in split(found[0], ",", angles))
            is_async = family == "python" and signature[:1] == ("async",)
            lead = signature[: len(signature) - len(_after(signature, definition.name))][:-1]
            result = tuple(token for token in lead if family in _RESULT_FIRST and token not in _HINTS)
            return Shape(parameters, result + tail[1] if tail and is_whole else None, is_async)
    elif not has_members and definition.kind in (*VARIABLE_KINDS, "type"):
        source = tokens("\n".join(lines[definition.line - 1 : definition.end_line]), language)
        if definition.kind == "type":
            return Shape((), _after(source, definition.name))
        sides = split(signature if is_whole else source, "=")
        declared = tuple(token for token in next(iter(sides), ()) if token != definition.name)
        annotation, declared = (declared, ()) if family == "python" else ((), declared)
        return Shape((Parameter(declared, annotation, sum(sides[1:], ()) or None, ""),), ())
    return Shape((), _after(signature, definition.name))


def difference(old: Shape, new: Shape, kind: str, language: str) -> Difference | None:
    """The gravest way in which they differ. Python does not enforce its annotations, so they come last."""
    rest = None not in (old.rest, new.rest) and old.rest != new.rest
    is_annotation = catalog.family(language) == "python" and (kind in FUNCTION_KINDS or _bases(old) == _bases(new))
    if [p.declared for p in old.parameters] != [p.declared for p in new.parameters] or old.is_async != new.is_async:
        return "signature"
    if rest and not is_annotation:
        return "signature"
    if [p.default for p in old.parameters] != [p.default for p in new.parameters]:
        return "default"
    is_retyped = [p.annotation for p in old.parameters] != [p.annotation for p in new.parameters]
    return "annotation" if rest or is_retyped else None


def _bases(shape: Shape) -> list[Tokens]:
    """Of a Python class, without their type arguments."""
    found = in_parentheses(shape.rest or ())
    return (
        [tuple(takewhile(lambda token: token != "[", base)) for base in split(found[0], ",") if base] if found else []
    )


def what_differs(before: str, after: str) -> str:
    """Short headers whole, and of long ones only the items that come and go."""
    if len(before) + len(after) <= _SHOWN_WHOLE:
        return f"{after} (was: {before})"
    old, new = ([item.strip() for item in _ITEM_END.split(text) if item.strip()] for text in (before, after))
    sides = {"now": [one for one in new if one not in old], "was": [one for one in old if one not in new]}
    said = [f"{word} {some([one[:_SHOWN_WHOLE] for one in items])}" for word, items in sides.items() if items]
    return "; ".join(said) or "the order differs"


def _after(found: Tokens, name: str) -> Tokens:
    return found[found.index(name) + 1 :] if name in found else found


def _parameter(part: Tokens, family: str | None) -> Parameter:
    declared, *value = split(part, "=", family != "python") or [()]
    default = sum(value, ()) if value else None
    if family == "python":
        name, *annotation = split(declared, ":") or [()]
        return Parameter(name, sum(annotation, ()), default, name[-1] if name else "")
    at = _NAME_AT.get(family or "")
    own = "self" if "self" in declared[:3] else declared[at or 0] if declared else ""
    if at is not None and own.isidentifier() and (len(declared) > 1 or family == "typescript"):
        declared = declared[1:] if at == 0 else declared[:-1]
    return Parameter(declared, (), default, own)
