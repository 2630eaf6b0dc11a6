"""Syntax rules for PHP. A variable's name keeps its `$`, so it never clashes with a method's."""

import re
from collections.abc import Iterator

import tree_sitter_php
from tree_sitter import Node

from librarian.languages import expressions as ex
from librarian.languages import shapes
from librarian.languages.expressions import UNKNOWN, Expr
from librarian.languages.facts import Import
from librarian.languages.lowering import Lowering, ResolvedSyntax, as_instance
from librarian.languages.php import members
from librarian.languages.php.blade import blade_code
from librarian.languages.scopes import NAMESPACE
from librarian.languages.semantics import words
from librarian.languages.shapes import child
from librarian.languages.syntax import line, parts, text

_INCLUDED = re.compile(r"""\(?\s*((?:__DIR__|dirname\(__FILE__\))\s*\.\s*)?["']([^"'$]+)["']\s*\)?""")
_DOC_TYPE = re.compile(r"\??(\$this|[\w\\-]+)(?:<(?:[\w-]+,\s*)?([^<>|,]+)>)?(\[\])?")
_ALTERNATIVE = re.compile(r"(?:[^|&<]|<[^>]*>)+")
_SCALARS = words("array bool boolean callable false float int integer iterable list resource string true void")
_NO_TYPE = words("mixed null object")
_LOOK_UPS = words("get make makeWith resolve")
_CONTAINER = re.compile(r"(?:\bapp|application|container|laravel|getInstance|\bdi)(?:\(\))?$", re.IGNORECASE)
_ITSELF = words("$this self static")


def _imports(node: Node) -> Iterator[Import]:
    if node.type != "namespace_use_declaration":
        if found := _INCLUDED.fullmatch(text(child(node, 0))):
            yield Import("./" + found[2].removeprefix("./").lstrip("/"), None, None, line(node))
        return
    group = child(node, "body")
    prefix = f"{text(child(node, 0))}\\" if group else ""
    for one in parts(group or node):
        module, _, name = (prefix + text(child(one, 0))).lstrip("\\").rpartition("\\")
        yield Import(module or "\\", name, text(child(one, "alias")) or name, line(one))


def _named(lower: Lowering, written: str, at: Node) -> Expr:
    """A name with a backslash is relative to the root, to an import, or to the namespace that it stands in."""
    if written in _ITSELF:
        return lower.this()
    path, backslash, name = written.rpartition("\\")
    if not backslash:
        return lower.name(name, at)
    first, _, rest = path.partition("\\")
    if not first:
        return (ex.IMPORT, rest or "\\", name)
    block = lower.scope.nearest(NAMESPACE)
    here = block.draft.name if block and block.draft else lower.outline.package
    imported = (f"{one.module}\\{one.name}" for one, _ in lower.outline.imports if one.alias == first)
    start = here if first == "namespace" else next(imported, f"{here}\\{first}")
    return (ex.IMPORT, f"{start}\\{rest}", name)


def _name(lower: Lowering, node: Node) -> Expr:
    return _named(lower, lower.text(node), node)


def _class(lower: Lowering, node: Node) -> Expr:
    named = _name(lower, node)
    return named if named[0] == ex.SELF else as_instance(named)


def _variable(lower: Lowering, node: Node) -> Expr:
    name = lower.text(node)
    found = lower.find(name, node.start_byte)
    return lower.this() if name == "$this" else found[0] if found else UNKNOWN


def _relative_scope(lower: Lowering, node: Node) -> Expr:
    if lower.text(node) != "parent":
        return lower.this()
    holder = members.enclosing_class(node)
    parents = members.clause(holder, "base_clause") if holder else []
    if holder and parents and members.clause(child(holder, "body") or holder, "use_declaration"):
        return lower.value(parents[0])  # The class's traits come before its parent, and are not meant.
    return (ex.SUPER, lower.this())


def _method_call(lower: Lowering, node: Node) -> Expr:
    of, name = lower.value(child(node, "object") or child(node, "scope")), child(node, "name")
    call = (ex.CALL, (ex.MEMBER, of, lower.text(name)) if name and name.type == "name" else UNKNOWN, ())
    if lower.text(name) not in _LOOK_UPS:
        return call
    holder = lower.text(child(node, "object") or child(node, "scope"))
    return ex.giving(call, _asked_for(lower, node) if _CONTAINER.search(holder[-40:]) else None)


def _function_call(lower: Lowering, node: Node) -> Expr:
    function = child(node, "function")
    is_look_up = lower.text(function).lstrip("\\") in ("app", "resolve")
    return ex.giving((ex.CALL, lower.value(function), ()), _asked_for(lower, node) if is_look_up else None)


def _asked_for(lower: Lowering, call: Node) -> Expr | None:
    """A container that is asked for `A::class` gives an `A`."""
    argument = child(child(call, "arguments") or call, 0)
    named = child(argument, -1) if argument else None
    if not named or named.type != "class_constant_access_expression" or lower.text(child(named, -1)) != "class":
        return None
    return lower.type(child(named, 0))


def _property(lower: Lowering, node: Node) -> Expr:
    name = child(node, "name")
    is_plain = name and name.type == "name"
    return (ex.MEMBER, lower.value(child(node, "object")), f"${lower.text(name)}") if is_plain else UNKNOWN


def _class_constant(lower: Lowering, node: Node) -> Expr:
    of, name = lower.value(child(node, 0)), lower.text(child(node, -1))
    return ex.builtin("string") if name == "class" else (ex.MEMBER, of, name)


def _creation(lower: Lowering, node: Node) -> Expr:
    made = child(node, 0)
    if made and made.type == "anonymous_class":
        return (ex.NEW, ex.instance(lower.definition(made) or UNKNOWN), ())
    return (
        ex.NEW,
        lower.type(made) if made and made.type.endswith("name") and made.type != "variable_name" else UNKNOWN,
        (),
    )


def _conditional(lower: Lowering, node: Node) -> Expr:
    return shapes.either("body" if child(node, "body") else "condition", "alternative")(lower, node)


def _primitive(lower: Lowering, node: Node) -> Expr:
    return _documented(lower, lower.text(node), node)


def _documented(lower: Lowering, written: str, at: Node) -> Expr:
    options = []
    for alternative in _ALTERNATIVE.findall(written)[: shapes.MAX_ITEMS]:
        found = _DOC_TYPE.fullmatch(alternative)
        if not found or found[1] in _NO_TYPE:
            continue
        if found[1] in _SCALARS or "-" in found[1]:
            one = ex.builtin(found[1], _documented(lower, found[2] or "", at))
        else:
            named = _named(lower, found[1], at)
            one = named if named[0] == ex.SELF else as_instance(named)
        options.append(ex.builtin("array", one) if found[3] else one)
    return ex.union(options)


def _comment(lower: Lowering, node: Node) -> Expr:
    return _documented(lower, members.documented(node, "return") or members.documented(node, "var"), node)


def _parameter(lower: Lowering, node: Node) -> Expr:
    comment = members.doc_comment(node.parent.parent if node.parent else None)
    return _documented(lower, members.documented(comment, "param", lower.text(child(node, "name"))), node)


_NAMES = ("name", "qualified_name", "relative_name")

SYNTAX = ResolvedSyntax(
    grammars=(tree_sitter_php.language_php,),
    values={
        **dict.fromkeys(_NAMES, _name),
        "variable_name": _variable,
        "relative_scope": _relative_scope,
        "function_call_expression": _function_call,
        **{f"{kind}_call_expression": _method_call for kind in ("member", "nullsafe_member", "scoped")},
        **{f"{kind}_access_expression": _property for kind in ("member", "nullsafe_member")},
        "scoped_property_access_expression": shapes.member("scope", "name"),
        "class_constant_access_expression": _class_constant,
        "object_creation_expression": _creation,
        "subscript_expression": shapes.applied(ex.ELEMENT, 0),
        "parenthesized_expression": shapes.value_of(0),
        "clone_expression": shapes.value_of(0),
        "array_element_initializer": shapes.value_of(-1),
        "assignment_expression": shapes.value_of("right"),
        "augmented_assignment_expression": shapes.value_of("right"),
        "binary_expression": shapes.either_side("??"),
        "conditional_expression": _conditional,
        "anonymous_function": shapes.function,
        "arrow_function": shapes.function,
        "array_creation_expression": shapes.collection("array"),
        "null": shapes.literal("null"),
    },
    types={
        **dict.fromkeys(_NAMES, _class),
        **dict.fromkeys(("named_type", "optional_type"), shapes.type_of(0)),
        **dict.fromkeys(("union_type", "intersection_type", "type_list"), shapes.union_type),
        **dict.fromkeys(("simple_parameter", "variadic_parameter", "property_promotion_parameter"), _parameter),
        "primitive_type": _primitive,
        "comment": _comment,
    },
    imports=_imports,
    embedded={"blade": blade_code},
    readers={
        "types": members.read_types,
        "functions": members.read_functions,
        "parameters": members.read_parameters,
        "fields": members.read_fields,
        "locals": members.read_locals,
    },
    modifiers=words("abstract private protected public static"),
    blocks=words("compound_statement case_statement"),
)
