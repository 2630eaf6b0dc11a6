"""Each use of a name in one file, with what judging it needs and the index does not keep: arguments and fields."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from librarian.languages import expressions as ex
from librarian.languages.declarations import located_sites
from librarian.languages.embedded import Source
from librarian.languages.engine import read_parsed
from librarian.languages.expressions import UNKNOWN, Expr
from librarian.languages.lowering import Lowering, ResolvedSyntax
from librarian.languages.outline import Outline
from librarian.languages.parsing import Parsed
from librarian.languages.semantics import words
from librarian.languages.shapes import child
from librarian.languages.syntax import line, parts, text

_SPREADS = words(
    """dictionary_splat forward_argument hash_splat_argument list_splat parenthesized_list_splat splat_argument
    spread_element variadic_argument variadic_placeholder variadic_unpacking"""
)
_ARGUMENT_LISTS = ("argument_list", "arguments", "value_arguments")
_RECORDS = ("object", "literal_value", "field_initializer_list")
_GUARD = re.compile(rb"\b(?:try|with|begin)\b")
_EXPECTS_FAILURE = re.compile(r"\b(?:raises|assertRaises\w*|suppress)\(")
_HANDLES = re.compile(r"except\s*:|\b(?:Attribute|Import|ModuleNotFound|Name|Type|Load|NoMethod|Argument)Error\b|catch")
_NO_CODE = ("attribute_item", "inner_attribute_item", "macro_definition", "token_tree", "case_pattern", "ERROR")
_MOST_ANCESTORS = 12  # Looked at to tell whether a name stands in one of those.


class Record(NamedTuple):
    """A literal that names its fields."""

    keys: tuple[str, ...]
    is_whole: bool  # Nothing is spread into it.


class Use(NamedTuple):
    kind: str  # call, value or type
    name: str
    expr: Expr
    line: int
    owner: str | None
    positional: int | None = None  # None if it is no call, or if its arguments cannot be counted.
    keywords: tuple[str, ...] = ()
    arguments: tuple[Expr, ...] = ()
    records: tuple[tuple[int, Record], ...] = ()  # Among the arguments, by position.
    fields: Record | None = None  # Of the literal whose type this names.
    expected: Expr = UNKNOWN  # The type that its place gives to that literal.
    is_assigned: bool = False


class Match(NamedTuple):
    """One of Rust's that has no arm for the rest."""

    line: int
    variants: tuple[Expr, ...]


class Usage(NamedTuple):
    uses: tuple[Use, ...] = ()
    matches: tuple[Match, ...] = ()
    top_level: frozenset[str] = frozenset()  # Names that a loop or the like binds outside all functions.
    bound: frozenset[str] = frozenset()  # Names that are bound in any scope.
    guarded: frozenset[int] = frozenset()  # Lines where a missing name or a wrong call is caught, or expected.


def usage(language: str, source: str) -> Usage | None:
    """None for a template, whose code is pieced together, and for what does not parse."""

    def read(folder: str, outline: Outline, parsed: Parsed, code: Source) -> Usage | None:
        syntax = outline.syntax
        is_template = code.lines or (language in syntax.embedded and language != folder)
        if not isinstance(syntax, ResolvedSyntax) or is_template or parsed.problems:
            return None
        lower = Lowering(outline, syntax)
        for binding in outline.bindings:
            lower.bound(binding)
        uses, matches = [], {}
        macros = sorted(_macro_spans(parsed)) if folder == "rust" else []
        for kind, name, expr, number, node in located_sites(lower):
            if kind == "operator" or (folder in ("python", "rust") and _is_no_code(node)):
                continue
            at = bisect_right(macros, (node.start_byte + 1,))
            if at and node.end_byte <= macros[at - 1][1]:
                continue
            use = Use(kind, name, expr, number, lower.scope.owner, is_assigned=_is_assigned(node))
            uses.append(_with_literal(lower, node, _with_arguments(lower, node, use, folder)))
            if folder == "rust" and (block := _match_around(node)) and block.id not in matches:
                matches[block.id] = Match(line(block), tuple(_variants(lower, block)))
        top = {name for one in (outline.file, *outline.scopes.values()) if not one.function for name in one.names}
        found = tuple(one for one in matches.values() if UNKNOWN not in one.variants)
        return Usage(tuple(uses), found, frozenset(top), frozenset(outline.local_names), frozenset(_guarded(parsed)))

    return read_parsed(language, source, read)


def _with_arguments(lower: Lowering, node: Node, use: Use, folder: str) -> Use:
    listed = child(node, "arguments") or next((one for one in parts(node, 4) if one.type in _ARGUMENT_LISTS), None)
    if use.kind != "call" or not listed or listed.type not in (*_ARGUMENT_LISTS, "generator_expression"):
        return use
    given = [listed] if listed.type == "generator_expression" else parts(listed)
    given = [one for one in given if one.type not in ("block_argument", "attribute_item", "line_continuation")]
    if any(one.type in _SPREADS or text(one.child(0) if one.child_count else None).startswith("...") for one in given):
        return use
    if given and lower.value(given[0]) == use.expr:  # `append(f())` and `Box::new(f())` are lowered to their argument.
        return use
    if folder == "kotlin":  # Its lambdas may stand after the parentheses.
        return use._replace(positional=len(use.expr[2]))
    if folder == "ruby":  # Pairs are keywords, or else one hash.
        pairs = tuple(text(child(one, "key")) for one in given if one.type == "pair")
        return use._replace(positional=len(given) - len(pairs), keywords=pairs)
    keywords = tuple(text(child(one, "name")) for one in given if one.type == "keyword_argument")
    return use._replace(
        positional=len(given) - len(keywords),
        keywords=keywords,
        arguments=tuple(_plain_value(lower, one) for one in given),
        records=tuple((at, _record(one)) for at, one in enumerate(given) if one.type in _RECORDS),
    )


def _plain_value(lower: Lowering, node: Node) -> Expr:
    """Lowering gives an operator the type of an operand, which is near enough for choosing an overload only."""
    is_computed = node.type.startswith(("binary", "ternary", "unary", "parenthesized")) and text(node)[:1] != "&"
    return UNKNOWN if is_computed else lower.value(node)


def _with_literal(lower: Lowering, node: Node, use: Use) -> Use:
    outer = node if node.type == "struct_expression" else node.parent if use.kind == "type" else None
    if outer and outer.type in ("struct_expression", "composite_literal") and (body := child(outer, "body")):
        return use._replace(fields=_record(body), expected=_expected(lower, outer))
    return use._replace(expected=_asserted(lower, node)) if node.type == "identifier" else use


def _record(node: Node) -> Record:
    items = [one for one in parts(node) if one.type != "attribute_item"]
    named = (child(one, "key") or child(one, "field") or child(one, "name") or one for one in items)
    keys = tuple(key for one in named if (key := text(one)[:200].strip("\"'")).isidentifier())
    if node.type == "literal_value" and any(one.type != "keyed_element" for one in items):
        keys = ()
    return Record(keys, len(keys) == len(items))


def _expected(lower: Lowering, literal: Node) -> Expr:
    """In Go: the declared type of the variable, result or parameter that a literal is given to."""
    node = literal.parent if literal.parent and literal.parent.type == "unary_expression" else literal
    listed, outer = node.parent, node.parent and node.parent.parent
    if literal.type != "composite_literal" or not listed or not outer or node not in (items := parts(listed, 20)):
        return UNKNOWN
    if listed.type == "argument_list":
        return (ex.PARAMETER, lower.value(child(outer, "function")), items.index(node))
    if outer.type == "return_statement" and (function := lower.scope.function):
        result = lower.result(function)
        return (ex.ITEM, result, items.index(node)) if len(items) > 1 else result
    return lower.type(child(outer, "type")) if outer.type == "var_spec" else UNKNOWN


def _asserted(lower: Lowering, name: Node) -> Expr:
    """Go's `var _ Interface = (*Type)(nil)`."""
    node: Node | None = name
    for wanted in ("unary_expression", "parenthesized_expression", "call_expression", "expression_list", "var_spec"):
        if not (node := node and node.parent) or node.type != wanted:
            return UNKNOWN
    return lower.type(node and child(node, "type"))


def _is_assigned(node: Node) -> bool:
    outer = node.parent
    if outer and outer.type in ("pattern_list", "tuple_pattern", "as_pattern_target"):
        return True
    return bool(outer and outer.type in ("assignment", "assignment_expression") and child(outer, "left") == node)


def _is_no_code(node: Node) -> bool:
    outer = node.parent
    for _ in range(_MOST_ANCESTORS):
        if outer is None or outer.type in _NO_CODE:
            break
        outer = outer.parent
    return bool(outer and outer.type in _NO_CODE)


def _macro_spans(parsed: Parsed) -> Iterator[tuple[int, int]]:
    """The arguments of Rust's macros that may give them any meaning. See `rust.macros.opened`."""
    end = 0
    for found in re.finditer(rb"\b(\w+)!\s*\(\)\(", parsed.source):
        is_plain = re.fullmatch(rb"(debug_)?assert(_eq|_ne)?|e?print(ln)?|write(ln)?|format|vec|panic", found[1])
        bracket = parsed.root.descendant_for_byte_range(found.end() - 1, found.end())
        if not is_plain and found.start() >= end and bracket and bracket.parent:
            yield bracket.start_byte, (end := bracket.parent.end_byte)


def _match_around(node: Node) -> Node | None:
    outer = node.parent
    while outer and outer.type.endswith("_pattern"):
        outer = outer.parent
    return outer.parent if outer and outer.type == "match_arm" and child(outer, "value") != node else None


def _variants(lower: Lowering, block: Node) -> Iterator[Expr]:
    pending = [child(child(arm, "pattern") or arm, 0) for arm in parts(block) if arm.type != "attribute_item"]
    for pattern in pending:
        if pattern and pattern.type in ("or_pattern", "reference_pattern"):
            pending += parts(pattern) if "_" not in (one.type for one in pattern.children) else [None]
        else:
            named = pattern and (child(pattern, "type") or pattern)
            yield lower.value(named) if named and named.type.startswith("scoped") else UNKNOWN


def _guarded(parsed: Parsed) -> Iterator[int]:
    end = 0
    for found in _GUARD.finditer(parsed.source):
        word = parsed.root.descendant_for_byte_range(*found.span()) if found.start() >= end else None
        if not word or word.is_named or not (node := word.parent):
            continue
        body = child(node, "body") or node
        if node.type == "with_statement":
            is_guard = bool(_EXPECTS_FAILURE.search(text(child(node, 0))))
        else:
            handlers = (one for one in parts(node) if one.type in ("except_clause", "catch_clause", "rescue"))
            is_guard = any(_HANDLES.search(text(one).partition("\n")[0]) for one in handlers)
        if is_guard:
            end = body.end_byte
            yield from range(line(body), body.end_point[0] + 2)
