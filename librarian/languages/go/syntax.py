"""Syntax rules for Go."""

import re
from collections.abc import Iterator

import tree_sitter_go
from tree_sitter import Node

from librarian.languages import expressions as ex
from librarian.languages import shapes
from librarian.languages.expressions import Expr
from librarian.languages.facts import WILDCARD, Import
from librarian.languages.lowering import Lowering, ResolvedSyntax
from librarian.languages.shapes import child
from librarian.languages.syntax import Unpacked, line, parts, text

# A package is named after the end of its path, without a version or a `go-` around it.
_PACKAGE_NAME = re.compile(r"(?:go-)?([^/]+?)(?:[-.]go)?(?:[/.]v\d+)?$")


def _imports(node: Node) -> Iterator[Import]:
    module, alias = text(child(node, "path")).strip('"`'), text(child(node, "name"))
    if alias == ".":
        yield Import(module, WILDCARD, None, line(node))
    else:
        usual = _PACKAGE_NAME.search(module[-200:])
        yield Import(module, None, None if alias == "_" else alias or (usual and usual[1]), line(node))


def _unpack(node: Node) -> Unpacked:
    names = parts(node)
    for position, name in enumerate(names):
        if name.type == "identifier":
            yield name, ((ex.ITEM, position),) if len(names) > 1 else ()


def _visibility(name: str, modifiers: frozenset[str], parent_kind: str | None) -> str:
    return "public" if name[:1].isupper() else "internal"


def _expressions(lower: Lowering, node: Node) -> Expr:
    found = parts(node)
    if len(found) != 1:
        return shapes.items(lower, node)
    value = lower.value(found[0])
    # `v, ok := m[k]` gives a pair, and `v := m[k]` the value.
    assigned = len(parts(child(node.parent, "left"))) if node.parent else 1
    return (ex.TUPLE, (value,)) if assigned > 1 and found[0].type != "call_expression" else value


def _call(lower: Lowering, node: Node) -> Expr:
    callee = lower.value(child(node, "function"))
    if callee[0] == ex.MEMBER and callee[2] in ("OnceFunc", "OnceValue", "OnceValues"):
        return lower.value(child(child(node, "arguments") or node, 0))
    if callee[0] == ex.NAME and callee[1] in ("new", "make", "append") and (given := parts(child(node, "arguments"))):
        return lower.value(given[0]) if callee[1] == "append" else lower.type(given[0])
    return (ex.CALL, callee, ())


def _conversion(lower: Lowering, node: Node) -> Expr:
    """The grammar cannot tell `f[T](x)` from a conversion to a generic type."""
    converted = lower.type(child(node, "type"))
    return (ex.CALL, converted[1], ()) if converted[0] == ex.INSTANCE else converted


def _unary(lower: Lowering, node: Node) -> Expr:
    operand = lower.value(child(node, "operand"))
    return (ex.ELEMENT, operand) if lower.text(child(node, "operator")) == "<-" else operand


def _declared_types(lower: Lowering, declarations: Node | None) -> tuple[Expr, ...]:
    return tuple(
        lower.type(child(one, "type"))
        for one in parts(declarations)
        for _ in one.children_by_field_name("name") or [one]
    )


def _results(lower: Lowering, node: Node) -> Expr:
    found = _declared_types(lower, node)
    return found[0] if len(found) == 1 else (ex.TUPLE, found)


def _function_type(lower: Lowering, node: Node) -> Expr:
    return (ex.FUNCTION, _declared_types(lower, child(node, "parameters")), lower.type(child(node, "result")))


def _struct_type(lower: Lowering, node: Node) -> Expr:
    fields = [(name, one) for one in parts(child(node, 0)) for name in one.children_by_field_name("name")]
    return (ex.RECORD, tuple((lower.text(name), lower.type(child(one, "type"))) for name, one in fields))


def _qualified(lower: Lowering, node: Node) -> Expr:
    return (ex.MEMBER, lower.free_name(lower.text(child(node, "package"))), lower.text(child(node, "name")))


SYNTAX = ResolvedSyntax(
    grammars=(tree_sitter_go.language,),
    values={
        "identifier": shapes.name,
        "selector_expression": shapes.member("operand", "field"),
        "qualified_type": _qualified,
        "call_expression": _call,
        "composite_literal": shapes.type_of("type"),
        "type_assertion_expression": shapes.type_of("type"),
        "type_conversion_expression": _conversion,
        "type_instantiation_expression": lambda lower, node: lower.free_name(lower.text(child(node, "type"))),
        "index_expression": shapes.applied(ex.ELEMENT, "operand"),
        "slice_expression": shapes.value_of("operand"),
        "parenthesized_expression": shapes.value_of(0),
        "unary_expression": _unary,
        "expression_list": _expressions,
        "func_literal": shapes.function,
        "interpreted_string_literal": shapes.literal("string"),
        "nil": shapes.literal("null"),
    },
    types={
        "type_identifier": shapes.type_name_unless("any"),
        "pointer_type": shapes.type_of(0),
        "parenthesized_type": shapes.type_of(0),
        "type_elem": shapes.type_of(0),
        "type_constraint": shapes.type_of(0),
        "generic_type": shapes.generic_type("type", "type_arguments"),
        "slice_type": shapes.container_type("slice", "element"),
        "array_type": shapes.container_type("slice", "element"),
        "implicit_length_array_type": shapes.container_type("slice", "element"),
        "map_type": shapes.container_type("map", "key", "value"),
        "channel_type": shapes.container_type("chan", "value"),
        "parameter_list": _results,
        "function_type": _function_type,
        "struct_type": _struct_type,
    },
    imports=_imports,
    unpack=_unpack,
    visibility=_visibility,
    sole_wrappers=frozenset({"type_declaration", "var_declaration", "const_declaration"}),
)
