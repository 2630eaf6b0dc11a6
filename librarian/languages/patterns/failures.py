"""Analyses guard clauses and error handlers: which conditions a function rejects, and which errors it swallows."""

import re

from tree_sitter import Node

from librarian.languages.patterns.anatomy import code
from librarian.languages.roles import Captures
from librarian.languages.syntax import parts, text

_NOTHING = re.compile(r"(?:pass|\.\.\.|[{};\s])*")
_CURRENT_ERROR = r"format_exc|exc_info|sys\.exception"  # Python reaches the error without naming it.
_HANDLER = re.compile(r"catch|except|rescue")
_BRANCH = re.compile(r"(?:if|elif|elsif|else|unless|case|when|match)(?:_|$)|.*switch|.*_case$")
_OUTCOME = re.compile(r"!?(?:ok|found|exists)")  # Go's second result, which means nothing without its lookup.


def handling(captures: Captures) -> str:
    """What a handler does with its error: `discards` it with an empty body, `uses` it, or `ignores` it."""
    body = captures["body"][0] if "body" in captures else None
    if all(_NOTHING.fullmatch(text(one)) for one in parts(body)):
        return "discards"
    names = [re.escape(text(one)) for one in captures.get("caught", ())][:1]
    return "uses" if re.search(rf"\b(?:{'|'.join([*names, _CURRENT_ERROR])})\b", text(body)) else "ignores"


def is_explained(handler: Node, captures: Captures) -> bool:
    """Whether a comment stands in it. Grammars put the first one either in the body or before it."""
    holders = [handler, *captures.get("body", ())]
    return any("comment" in child.type for holder in holders for child in holder.children)


def refusal(guard: Node, condition: str, enclosing: list[Node]) -> str | None:
    """The condition, marked if others enclose it. None inside a handler, where it only sorts errors."""
    around = [node.type for node in enclosing]
    if any(map(_HANDLER.match, around)):
        return None
    if _OUTCOME.fullmatch(condition):
        lookup = guard.child_by_field_name("initializer") or guard.prev_named_sibling
        if lookup and re.match(rf"[^=]*, {condition.lstrip('!')} :?=", code(lookup)):
            condition = f"{code(lookup)}; {condition}"
    if not any(map(_BRANCH.match, around)):
        return condition
    return f"… and ({condition})" if "||" in condition or " or " in condition else f"… and {condition}"
