"""Reads, in any grammar, the conditions under which code runs and the statements that open a function."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from librarian.languages.patterns import anatomy
from librarian.languages.relatives import ancestors
from librarian.languages.semantics import words
from librarian.languages.syntax import line, parts, text

_IFS = words(
    """if_statement if_expression if unless elsif elif_clause else_if_clause if_modifier unless_modifier
    conditional ternary_expression"""
)
_CATCHES = words("catch_clause except_clause rescue catch_block")
_CASES = words("expression_case type_case switch_case switch_section case_clause when switch_rule when_entry")
_BLOCKS = words("block statement_block statement_list compound_statement body_statement function_body")
_WHOLE_BODIES = words("try_statement try_expression with_statement")
_NEGATION = words("! not != !== unless") | {"not in"}
_MAX_NODES = 20_000  # Of one function.


class Branch(NamedTuple):
    whole: Node
    test: Node  # The condition, the errors that are caught, or a case's values.


def branch(node: Node) -> Branch | None:
    if node.type not in _IFS and node.type not in _CATCHES and node.type not in _CASES:
        return None
    test = node.child_by_field_name("condition") or next(iter(parts(node, 1)), None)
    return Branch(node, test) if test and test.type not in _BLOCKS else None


def branches_around(node: Node, root: Node) -> list[Branch]:
    """Innermost first."""
    return [found for outer in ancestors(node, root) if (found := branch(outer))]


def is_return(node: Node) -> bool:
    return node.type in ("return_statement", "return")


def holds(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def last_line(node: Node) -> int:
    return node.end_point[0] + 1


def within(node: Node, first: int = 0, last: int = 1 << 30) -> Iterator[Node]:
    """The nodes that start on some lines, in the order of the code."""
    pending = [node]
    for _ in range(_MAX_NODES):
        if not pending:
            return
        if line(one := pending.pop()) >= first:
            yield one
        pending += [each for each in parts(one)[::-1] if line(each) <= last and last_line(each) >= first]


def is_negated(node: Node, found: Branch) -> bool:
    """Whether the branch is taken when `node`, a part of its test, is false."""
    around = [one for one in ancestors(node, found.test) if one.child_count <= 5]
    flips = sum(any(not child.is_named and child.type in _NEGATION for child in one.children) for one in around)
    return (flips + found.whole.type.startswith("unless")) % 2 == 1


def opening_statements(root: Node, first: int, last: int, count: int) -> list[Node]:
    """Of the function that ends on `last`. A `try` or `with` gives way to the statements inside it."""
    bodies = (one for one in within(root, first, last) if one.type in _BLOCKS and last_line(one) >= last - 1)
    pending = parts(next(bodies, None), count)[::-1]
    found: list[Node] = []
    while pending and len(found) < count:
        statement = pending.pop()
        if statement.type in _WHOLE_BODIES:
            pending += [one for one in parts(statement) if one.type in _BLOCKS][:1]
        elif statement.type in _BLOCKS:
            pending += parts(statement, count)[::-1]
        else:
            found.append(statement)
    return found


def first_call(node: Node) -> str:
    """The name of what a piece of code calls first, with what it is called on if that is a plain name."""
    for one in within(node):
        if called := anatomy.callee(one):
            holder = anatomy.code(called[0])
            return f"{holder}.{text(called[1])}" if re.fullmatch(r"\w+", holder) else anatomy.code(called[1])
    return ""
