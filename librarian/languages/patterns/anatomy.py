"""Reads the parts of calls and literals (callee, arguments, items) across the different grammars.

A value is written as a template: its literal text, with `${code}` for whatever is not literal.
"""

import re

from tree_sitter import Node

from librarian.languages.relatives import shared_parts
from librarian.languages.semantics import words
from librarian.languages.syntax import parts, text

MAX_CODE = 160  # Characters of code kept for a site or a hole: enough to recognise it.
MAX_TEXT = 1_000_000  # Of a literal. SQL in a string can hold a whole schema.
_MAX_HOLES = 500
_MAX_DEPTH = 12  # Of concatenations and lists.
_MAX_ITEMS = 50

PAIRS = words("keyword_argument pair element_value_pair keyed_element")
OBJECTS = words("object dictionary hash")
LISTS = words(
    """list tuple set array element_value_array_initializer symbol_array string_array array_creation_expression
    array_element_initializer literal_value collection_literal array_initializer"""
)
_HOLES = words("interpolation template_substitution variable_name")
_WRAPPERS = words(
    """parenthesized_expression await await_expression non_null_expression as_expression argument value_argument
    attribute_argument literal_element type type_annotation pointer_type reference_expression expression_list"""
)
_STRINGS = words(
    """string template_string string_literal interpreted_string_literal raw_string_literal encapsed_string
    interpolated_string_expression verbatim_string_literal heredoc_body"""
)
SYMBOLS = words("simple_symbol bare_symbol bare_string hash_key_symbol")
_DOTTED = words("scoped_type_identifier navigation_expression class_constant_access_expression")
_BINARY = words("binary_operator boolean_operator binary_expression binary additive_expression")
FUNCTIONS = words(
    """lambda arrow_function function_expression func_literal lambda_expression closure_expression anonymous_function
    lambda_literal"""
)
_CALL = re.compile("call|invocation|new_|creation")
_OPENING = re.compile(r"""[A-Za-z@$]{0,3}#*("{3}|'{3}|["'`])""")
_FORMATTERS = re.compile(r"(?:fmt\.Sprintf|String\.format)$")
_PLACEHOLDER = re.compile(r"%[sdvq]")


def code(node: Node | None) -> str:
    """On one line, and cut short."""
    if node is None:
        return ""
    written = " ".join((node.text or b"")[: 4 * MAX_CODE].decode(errors="replace").split())
    return written if len(written) <= MAX_CODE else written[: MAX_CODE - 1] + "…"


def child(node: Node, *fields: str) -> Node | None:
    for name in fields:
        if found := node.child_by_field_name(name):
            return found
    return None


def bare(node: Node) -> Node:
    """Without parentheses, `await`, `&` and the like."""
    while (node.type in _WRAPPERS or (node.type == "unary_expression" and text(node.child(0)) in "&*")) and (
        inner := parts(node)
    ):
        node = inner[0] if node.type in ("as_expression", "expression_list") else inner[-1]
    return node


def is_string(node: Node) -> bool:
    return node.type in _STRINGS


def member(node: Node) -> tuple[Node | None, Node]:
    """What is before the last dot, and the name after it."""
    if not node.child_count:
        return None, node
    holder = child(node, "object", "operand", "receiver", "scope", "package", "path", "expression", "value", "argument")
    name = child(node, "attribute", "property", "field", "method", "name")
    if holder and name:
        return holder, name
    if node.type in _DOTTED and len(inner := parts(node)) > 1:
        return inner[0], inner[-1]
    return None, name or node


def argument_list(call: Node) -> Node | None:
    listed = call.child_by_field_name("arguments")
    return listed or next(
        (one for one in call.named_children if one.type.endswith(("arguments", "_list", "token_tree"))), None
    )


def callee(call: Node) -> tuple[Node | None, Node] | None:
    """A call's receiver and name. None for a node that is no call."""
    if not _CALL.search(call.type) or not call.named_child_count:
        return None
    if call.child_by_field_name("method") or call.child_by_field_name("name"):
        return member(call)
    return member(bare(child(call, "function", "constructor", "type") or call.named_children[0]))


def arguments(call: Node) -> tuple[list[Node], dict[str, Node]]:
    """By position and by keyword. The keys of an object literal count as keywords."""
    listed = argument_list(call)
    given = [listed] if listed and is_string(listed) else parts(listed, _MAX_ITEMS)
    positional, keywords = [], {}
    for node in given:
        label = node.child_by_field_name("name") if node.type.endswith("argument") else None
        if node.type == "value_argument" and node.named_child_count > 1:
            label = node.named_children[0]
        if label and node.type not in PAIRS:
            keywords[text(label)] = bare(node)
            continue
        node = bare(node)
        if node.type not in PAIRS:
            positional.append(node)
        for pair in [node] if node.type in PAIRS else _entries(node):
            if pair.type == "shorthand_property_identifier":
                keywords[text(pair)] = pair
            elif pair.type in PAIRS and len(sides := parts(pair)) > 1:
                key = text(sides[0]).strip("\"':")
                keywords[key] = bare(sides[-1])
                if key.startswith("/") or (is_string(sides[0]) and not positional and node is pair):
                    keywords["key"], keywords["to"] = sides[0], sides[-1]  # Ruby's `get "/a" => "b#c"`.
    return positional, keywords


def _entries(node: Node) -> list[Node]:
    if node.type == "composite_literal":
        return parts(node.child_by_field_name("body"), _MAX_ITEMS)
    return parts(node, _MAX_ITEMS) if node.type in OBJECTS else []


def items(node: Node, depth: int = 0) -> list[Node]:
    """The elements of a list, or else the node itself."""
    node = bare(node)
    if node.type not in LISTS or depth > _MAX_DEPTH:
        return [node]
    return [item for element in parts(node, _MAX_ITEMS) for item in items(element, depth + 1)][:_MAX_ITEMS]


def operator(node: Node) -> str:
    """Of a binary expression. Empty for any other node."""
    return text(node.child_by_field_name("operator") or node.child(1)) if node.type in _BINARY else ""


def is_concatenation(node: Node) -> bool:
    return operator(node) in ("+", ".") or node.type in ("concatenated_string", "chained_string")


def template(node: Node, depth: int = 0) -> str:
    node = bare(node)
    if is_string(node):
        return _string(node)
    if node.type in SYMBOLS:
        return text(node).strip(":")
    if node.type in FUNCTIONS:
        return "${}"
    inner = shared_parts(node)
    if depth < _MAX_DEPTH:
        if is_concatenation(node):
            return "".join(template(one, depth + 1) for one in parts(node, _MAX_HOLES))[:MAX_TEXT]
        if inner and _FORMATTERS.match(code(inner[0])) and (given := arguments(node)[0]):
            values = (template(one, depth + 1) for one in given[1:])
            return _PLACEHOLDER.sub(lambda _: next(values, "${}"), template(given[0], depth + 1))
    return hole_for(code(node))


def hole_for(written: str) -> str:
    return "${" + written.replace("{", "(").replace("}", ")") + "}"


def _string(node: Node) -> str:
    return "".join(one if isinstance(one, str) else hole_for(code(one)) for one in string_pieces(node))[:MAX_TEXT]


def string_pieces(node: Node) -> list[str | Node]:
    """The literal text of a string, without its quotes, and the expressions that are put into it."""
    source, start = node.text or b"", node.start_byte
    opening = _OPENING.match(source[:20].decode(errors="replace"))
    pieces: list[str | Node] = []
    position = opening.end() if opening else 0
    for hole in node.named_children[: 2 * _MAX_HOLES]:
        if hole.type in _HOLES:
            pieces.append(source[position : hole.start_byte - start].decode(errors="replace"))
            inner = (one for one in parts(hole) if "brace" not in one.type)
            pieces.append(hole if hole.type == "variable_name" else next(inner, hole))
            position = hole.end_byte - start
    rest = source[position : position + MAX_TEXT].decode(errors="replace")
    return [*pieces, rest.removesuffix(opening[1]) if opening else rest]
