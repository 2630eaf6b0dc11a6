"""Syntax rules for TypeScript. JavaScript is read as TypeScript without types."""

import re
from collections.abc import Iterator

import tree_sitter_typescript
from tree_sitter import Node

from librarian.languages import expressions as ex
from librarian.languages import shapes
from librarian.languages.expressions import UNKNOWN, Expr
from librarian.languages.facts import WILDCARD, Import
from librarian.languages.lowering import Lowering, ResolvedSyntax
from librarian.languages.shapes import child
from librarian.languages.syntax import Unpacked, keyword_visibility, line, parts, text
from librarian.languages.typescript import components, factories
from librarian.languages.typescript.braces import astro_code, svelte_code
from librarian.languages.typescript.vue import vue_code

MAX_RECORD = 60  # Members of an object that are followed. Beyond that it is data.


_GENERIC_SIGNATURE = re.compile(
    r"(?<=[\w\]>)}])(?=\n(?:[ \t]*(?:/?\*.*|//.*)?\n){0,60}[ \t]+<(?:\n|\w+(?: extends | = |, |>\()))"
)
_TYPE_WILDCARD = re.compile(r"^export type \*", re.MULTILINE)


def _mend(source: str) -> str:
    """The grammar lacks `export type *`, and needs a semicolon before a call signature that starts with `<T>`."""
    return _TYPE_WILDCARD.sub("export *", _GENERIC_SIGNATURE.sub(";", source))


def _unquoted(node: Node | None) -> str:
    return text(node).strip("\"'`")


def _imports(node: Node) -> Iterator[Import]:
    if node.type == "variable_declarator":
        yield from _required(node)
    elif node.type == "call_expression":
        if module := _loaded_module(node):
            yield Import(module, None, None, line(node))
    else:
        yield from _statement_imports(node)


def _statement_imports(node: Node) -> Iterator[Import]:
    module, exported = _unquoted(child(node, "source")), node.type == "export_statement"
    items = [item for part in parts(node) for item in (parts(part) if part.type == "import_clause" else [part])]
    items = [item for item in items if item.type not in ("string", "import_attribute")]
    if not items:
        yield Import(module, WILDCARD if exported else None, None, line(node), exported)
    for item in items:
        if item.type == "identifier":
            yield Import(module, "default", text(item), line(item))
        elif item.type in ("namespace_import", "namespace_export"):
            yield Import(module, None, text(child(item, 0)), line(item), exported)
        elif item.type == "import_require_clause":
            yield Import(_unquoted(child(item, "source")), None, text(child(item, 0)), line(item))
        elif item.type in ("named_imports", "export_clause"):
            for one in parts(item):
                name = _unquoted(child(one, "name"))
                yield Import(module, name, _unquoted(child(one, "alias")) or name, line(one), exported)


def _required(declarator: Node) -> Iterator[Import]:
    """`const { a } = require("m")`, `const a = require("m").a` and `const m = await import("m")`."""
    target, value = child(declarator, "name"), child(declarator, "value")
    if not target or not value:
        return
    call = value if value.type == "call_expression" else child(value, 0)
    module = _loaded_module(call) if call else None
    picked = text(child(value, "property")) or None
    for name, steps in _unpack(target) if module else ():
        if module and not steps:
            yield Import(module, picked, text(name), line(name))
        elif module and not picked and len(steps) == 1 and steps[0][0] == ex.MEMBER:
            yield Import(module, steps[0][1], text(name), line(name))


def _loaded_module(call: Node) -> str | None:
    given = parts(child(call, "arguments"))
    return _unquoted(given[0]) if given and given[0].type == "string" else None


def _unpack(node: Node) -> Unpacked:
    if node.type in ("identifier", "shorthand_property_identifier_pattern"):
        yield node, ()
    elif node.type in ("assignment_pattern", "object_assignment_pattern", "rest_pattern"):
        yield from (found for inner in parts(node, 1) for found in _unpack(inner))
    elif node.type == "array_pattern":
        position = 0
        for item in node.children:
            position += item.type == ","  # Counting commas keeps the holes in `[, b]`.
            step = () if item.type == "rest_pattern" else ((ex.ITEM, position),)
            yield from ((name, (*step, *steps)) for name, steps in _unpack(item))
    elif node.type == "object_pattern":
        for item in parts(node):
            for name, steps in _unpack(child(item, "value") or item):
                key = _unquoted(child(item, "key") or name)
                yield name, steps if item.type == "rest_pattern" else ((ex.MEMBER, key), *steps)


def _visibility(name: str, modifiers: frozenset[str], parent_kind: str | None) -> str:
    if parent_kind in (None, "namespace"):
        return "public" if "export" in modifiers else "internal"
    return "private" if name.startswith("#") else keyword_visibility(name, modifiers, parent_kind)


def _call(lower: Lowering, node: Node) -> Expr:
    function = child(node, "function")
    if function and function.type == "await_expression":  # How the grammar reads `await f<T>(x)`.
        function = child(function, 0)
    callee = lower.value(function)
    is_load = (function and function.type == "import") or callee[:2] == (ex.NAME, "require")
    if is_load and (module := _loaded_module(node)):
        return (ex.IMPORT, module, None)
    if callee[0] == ex.MEMBER and callee[2] == "bind":
        return ex.first(callee[1], (ex.CALL, callee, ()))
    if callee[0] == ex.SUPER:
        return (ex.NEW, callee, ())
    if lower.scope.owner == "" and lower.text(function) == ex.TEMPLATE:  # What `v-for` loops over: item, then position.
        items = lower.value(child(child(node, "arguments") or node, 0))
        return ex.builtin("Array", (ex.TUPLE, ((ex.ITERATED, items),)))
    return ex.giving((ex.CALL, callee, ()), factories.known_result(lower, node, callee))


def _member(lower: Lowering, node: Node) -> Expr:
    of, name = child(node, "object"), lower.text(child(node, "property"))
    if of and of.type == "this" and (component := components.instance(lower, of, name)):
        return (ex.MEMBER, component, name)
    if of and lower.scope.owner == "" and of.type == "identifier" and lower.text(of) == ex.TEMPLATE:
        return components.tag(lower, name, node)
    return (ex.MEMBER, lower.value(of), name)


def _new(lower: Lowering, node: Node) -> Expr:
    named = lower.value(child(node, "constructor"))
    return (ex.NEW, ex.instance(named, map(lower.type, parts(child(node, "type_arguments")))), ())


def _binary(lower: Lowering, node: Node) -> Expr:
    operator = lower.text(child(node, "operator"))
    if operator in ("||", "??"):
        return ex.union([lower.value(child(node, "left")), lower.value(child(node, "right"))])
    return lower.value(child(node, "right")) if operator == "&&" else ex.builtin("primitive")


def _cast(lower: Lowering, node: Node) -> Expr:
    return lower.type(child(node, 1)) if len(parts(node)) > 1 else lower.value(child(node, 0))


def _object(lower: Lowering, node: Node) -> Expr:
    members, spread = [], []
    for item in parts(node, MAX_RECORD):
        if item.type == "shorthand_property_identifier":
            members.append((lower.text(item), shapes.name(lower, item)))
        elif item.type == "method_definition":
            members.append((lower.text(child(item, "name")), lower.definition(item) or UNKNOWN))
        elif item.type == "pair":
            members.append((_unquoted(child(item, "key")), lower.value(child(item, "value"))))
        elif item.type == "spread_element":
            spread.append(lower.value(child(item, 0)))
    record = (ex.RECORD, tuple(pair for pair in members if pair[1] != UNKNOWN and pair[1][0] != ex.BUILTIN))
    return ex.union([record, *spread])


def _object_type(lower: Lowering, node: Node) -> Expr:
    members = []
    for item in parts(node, MAX_RECORD):
        if item.type == "index_signature":
            return ex.builtin("Record", lower.type(child(item, "type")))
        value = lower.type(child(item, "type")) if item.type == "property_signature" else _function_type(lower, item)
        members.append((_unquoted(child(item, "name")) or "()", value))
    return (ex.RECORD, tuple(members))


def _function_type(lower: Lowering, node: Node) -> Expr:
    with lower.inside(lower.outline.scopes.get(node.id, lower.scope)):
        taken = tuple(lower.type(child(one, "type")) for one in parts(child(node, "parameters")))
        return (ex.FUNCTION, taken, lower.type(child(node, "return_type")))


def _predefined(lower: Lowering, node: Node) -> Expr:
    name = lower.text(node)
    return (
        UNKNOWN if name in ("any", "unknown", "object") else ex.NULL if name in ("void", "never") else ex.builtin(name)
    )


def _generic_type(lower: Lowering, node: Node) -> Expr:
    expr = shapes.generic_type("name", "type_arguments")(lower, node)
    is_result = expr[0] == ex.INSTANCE and expr[2] and ex.last_name(expr) == "ReturnType"
    return (ex.CALL, expr[2][0], ()) if is_result else expr


def _lookup_type(lower: Lowering, node: Node) -> Expr:
    of, key = lower.type(child(node, 0)), lower.text(child(node, 1))
    return (ex.MEMBER, of, key[1:-1]) if key.startswith(("'", '"')) else (ex.ELEMENT, of)


def _expected(lower: Lowering, node: Node) -> Expr:
    outer = node.parent
    while outer and outer.type in ("parenthesized_expression", "ternary_expression", "binary_expression"):
        node, outer = outer, outer.parent
    if outer is None:
        return UNKNOWN
    match outer.type:
        case "arguments" if outer.parent:
            callee = lower.value(child(outer.parent, "function") or child(outer.parent, "constructor"))
            if callee[0] == ex.MEMBER and callee[2] == "then" and factories.is_module(callee[1]):
                return (ex.FUNCTION, (callee[1],), UNKNOWN)
            return factories.store_parameters(lower, node) or shapes.passed_to(callee, outer, node)
        case "variable_declarator" | "public_field_definition" | "required_parameter":
            return lower.type(child(outer, "type"))
        case "as_expression" | "satisfies_expression":
            return lower.type(child(outer, 1))
        case "return_statement" | "arrow_function":
            return shapes.returned(lower)
        case "pair" | "object":
            holder = outer.parent if outer.type == "pair" else outer
            record = _expected(lower, holder) if holder else UNKNOWN
            key = _unquoted(child(outer, "key") or child(node, "name"))
            return UNKNOWN if record == UNKNOWN else (ex.MEMBER, record, key)
    return UNKNOWN


SYNTAX = ResolvedSyntax(
    grammars=(tree_sitter_typescript.language_typescript, tree_sitter_typescript.language_tsx),
    values={
        "identifier": shapes.name,
        "shorthand_property_identifier": shapes.name,
        "type_identifier": shapes.name,
        "this": shapes.this,
        "super": shapes.parent_of_this,
        "member_expression": _member,
        "pair": components.routed,
        "nested_identifier": shapes.member(0, -1),
        "nested_type_identifier": shapes.member("module", "name"),
        "call_expression": _call,
        "new_expression": _new,
        "subscript_expression": shapes.applied(ex.ELEMENT, "object"),
        "await_expression": shapes.applied(ex.UNWRAP, 0),
        "parenthesized_expression": shapes.value_of(0),
        "non_null_expression": shapes.value_of(0),
        "satisfies_expression": shapes.value_of(0),
        "instantiation_expression": shapes.value_of(0),
        "sequence_expression": shapes.value_of(-1),
        "assignment_expression": shapes.value_of("right"),
        "augmented_assignment_expression": shapes.either("left", "right"),
        "as_expression": _cast,
        "ternary_expression": shapes.either("consequence", "alternative"),
        "binary_expression": _binary,
        "arrow_function": shapes.function,
        "function_expression": shapes.function,
        "generator_function": shapes.function,
        "class": shapes.function,
        "object": _object,
        "array": shapes.collection("Array"),
        "spread_element": shapes.applied(ex.ITERATED, 0),
        "string": shapes.literal("string"),
        "template_string": shapes.literal("string"),
        "number": shapes.literal("number"),
        "regex": shapes.literal("RegExp"),
        "null": shapes.literal("null"),
        "undefined": shapes.literal("null"),
    },
    types={
        "type_annotation": shapes.type_of(0),
        "constraint": shapes.type_of(0),
        "parenthesized_type": shapes.type_of(0),
        "readonly_type": shapes.type_of(0),
        "optional_type": shapes.type_of(0),
        "type_identifier": shapes.type_name,
        "predefined_type": _predefined,
        "literal_type": shapes.type_of(0),
        "this_type": shapes.this,
        "type_query": shapes.value_of(0),
        "generic_type": _generic_type,
        "lookup_type": _lookup_type,
        "array_type": shapes.container_type("Array", 0),
        "tuple_type": shapes.tuple_type,
        "union_type": shapes.union_type,
        "intersection_type": shapes.union_type,
        "function_type": _function_type,
        "object_type": _object_type,
    },
    imports=_imports,
    unpack=_unpack,
    expected=_expected,
    visibility=_visibility,
    mend=_mend,
    embedded={"vue": vue_code, "svelte": svelte_code, "astro": astro_code},
    receivers=components.in_template,
    readers={"registrations": components.read_registrations, "routes": components.read_routes},
    wrappers=frozenset(
        {
            "export_statement",
            "lexical_declaration",
            "variable_declaration",
            "ambient_declaration",
            "expression_statement",
        }
    ),
    attributes=frozenset({"decorator"}),
    blocks=frozenset({"statement_block", "switch_case"}),
)
