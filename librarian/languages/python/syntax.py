"""Syntax rules for Python."""

import re
from collections.abc import Iterator
from inspect import cleandoc

import tree_sitter_python
from tree_sitter import Node

from librarian.languages import expressions as ex
from librarian.languages import shapes
from librarian.languages.embedded import notebook_cells
from librarian.languages.expressions import UNKNOWN, Expr
from librarian.languages.facts import WILDCARD, Import
from librarian.languages.lowering import Lowering, ResolvedSyntax, as_instance
from librarian.languages.scopes import Draft
from librarian.languages.shapes import child
from librarian.languages.syntax import Unpacked, line, parts, text

_QUOTES = re.compile(r"""\A[a-zA-Z]*("{3}|'{3}|"|')(.*)\1\Z""", re.DOTALL)
_DOTTED_NAME = re.compile(r"[^\W\d][\w.]*")
_SAME_AS_FIRST_ARGUMENT = frozenset({"Optional", "Final", "ClassVar", "Annotated", "Required", "NotRequired"})


def _imports(node: Node) -> Iterator[Import]:
    source = "__future__" if node.type == "future_import_statement" else _dotted(child(node, "module_name"))
    if any(part.type == "wildcard_import" for part in node.children):
        yield Import(source, WILDCARD, None, line(node))
    for item in node.children_by_field_name("name"):
        name, alias = _dotted(child(item, "name") or item), text(child(item, "alias"))
        if source:
            yield Import(source, name, alias or name, line(item))
        else:
            top = name.partition(".")[0]
            yield Import(name, None, alias or top, line(item), bound_module=None if alias else top)


def _dotted(node: Node | None) -> str:
    return re.sub(r"[\s\\]", "", text(node))


def _unpack(node: Node) -> Unpacked:
    if node.type == "identifier":
        yield node, ()
    elif node.type in ("list_splat_pattern", "list_splat"):
        yield from ((name, ((ex.ELEMENT,), (ex.BUILTIN, "list"))) for name in parts(node) if name.type == "identifier")
    elif node.type in ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list"):
        for position, item in enumerate(parts(node)):
            yield from ((name, ((ex.ITEM, position), *steps)) for name, steps in _unpack(item))


def _visibility(name: str, modifiers: frozenset[str], parent_kind: str | None) -> str:
    return "private" if name.startswith("_") and not name.endswith("__") else "public"


def _docstring(written: str) -> str:
    return cleandoc(_QUOTES.sub(r"\2", written)).strip()


def _injected(lower: Lowering, function: Draft, name: str) -> Expr:
    return ex.first(_fixture(lower, function, name), _inherited_parameter(lower, function, name))


def _inherited_parameter(lower: Lowering, function: Draft, name: str) -> Expr:
    """An override takes what the method that it overrides is declared to take."""
    if (
        function.kind != "method"
        or function.name.startswith("__")
        or not (function.parent and function.parent.scope.bases)
    ):
        return UNKNOWN
    overridden = (ex.MEMBER, (ex.SUPER, lower.this()), function.name)
    position = next(one.position for one in function.scope.names[name] if one.position is not None)
    return (ex.PARAMETER, overridden, position)


def _fixture(lower: Lowering, function: Draft, name: str) -> Expr:
    """Pytest passes what the fixture of that name gives: one of this file, or of a `conftest.py` above it."""
    if not (function.name.startswith("test") or "fixture" in function.modifiers):
        return UNKNOWN
    own = lower.outline.file.members.get(name)
    if own and own is not function and "fixture" in own.modifiers:
        return (ex.UNWRAP, (ex.CALL, (ex.DEFINITION, own.key), ()))
    return (ex.UNWRAP, (ex.CALL, ex.first(*((ex.IMPORT, "." * up + "conftest", name) for up in (1, 2, 3))), ()))


def _call(lower: Lowering, node: Node) -> Expr:
    callee = lower.value(node.child_by_field_name("function"))
    name = callee[1] if callee[0] == ex.NAME else callee[2] if callee[0] == ex.MEMBER else ""
    if name in _SPECIAL_CALLS:
        given = parts(child(node, "arguments"))
        if name == "super" and callee[0] == ex.NAME:
            return (ex.SUPER, lower.type(given[0]) if given else lower.this())
        if name == "cast" and len(given) == 2 and (callee[0] == ex.NAME or ex.last_name(callee[1]) in _TYPING):
            return lower.type(given[0])
        if name == "type" and callee[0] == ex.NAME and len(given) == 1:
            return (ex.MEMBER, lower.value(given[0]), "__class__")
        if name in _ITERATING and callee[0] == ex.NAME and given:
            element = (ex.ITERATED, lower.value(given[0]))
            return ex.builtin("list", (ex.TUPLE, (ex.builtin("int"), element)) if name == "enumerate" else element)
    return (ex.CALL, callee, ())


_TYPING = ("typing", "t", "typing_extensions")
_ITERATING = frozenset({"list", "sorted", "reversed", "set", "tuple", "enumerate"})
_SPECIAL_CALLS = _ITERATING | {"super", "cast", "type"}


def _subscripted_type(lower: Lowering, node: Node) -> Expr:
    if node.type == "generic_type":
        head, given = child(node, 0), parts(child(node, 1))
    else:
        head, given = child(node, "value"), node.children_by_field_name("subscript")
    named = lower.value(head)
    name, arguments = ex.last_name(named), [lower.type(one) for one in given[: shapes.MAX_ITEMS]]
    if not arguments:
        return as_instance(named)
    if name in _SAME_AS_FIRST_ARGUMENT:
        return arguments[0]
    if name == "Union":
        return ex.union(arguments)
    if name in ("type", "Type"):
        return (ex.MEMBER, arguments[0], "__class__")
    if name == "Callable":
        return (ex.FUNCTION, arguments[0][1] if arguments[0][0] == ex.TUPLE else (), arguments[-1])
    if name in ("tuple", "Tuple"):
        return ex.builtin("tuple", arguments[0]) if text(given[-1]) == "..." else (ex.TUPLE, tuple(arguments))
    return ex.instance(named, arguments[:1] if name.endswith("Generator") else arguments)


def _named_type(lower: Lowering, node: Node) -> Expr:
    named = lower.value(node)
    name = ex.last_name(named)
    return lower.this() if name == "Self" else UNKNOWN if name in ("Any", "object") else as_instance(named)


def _quoted_type(lower: Lowering, node: Node) -> Expr:
    """`"Node"`, `"Optional[tree.Node]"` and `"Node | None"`. Other forms give their outer type."""
    names = [name for name in _DOTTED_NAME.findall(lower.text(node)) if name.rpartition(".")[2] not in _QUOTED_NOISE]
    if not names:
        return UNKNOWN
    head, *rest = names[0].split(".")
    named = lower.name(head, node)
    for name in rest[: shapes.MAX_ITEMS]:
        named = (ex.MEMBER, named, name)
    return as_instance(named)


_QUOTED_NOISE = _SAME_AS_FIRST_ARGUMENT | {"None", "Any"}


def _dictionary(lower: Lowering, node: Node) -> Expr:
    return ex.builtin("dict", UNKNOWN, ex.union(lower.value(child(pair, "value")) for pair in shapes.first_parts(node)))


def _subscript(lower: Lowering, node: Node) -> Expr:
    container, index = lower.value(child(node, "value")), child(node, "subscript")
    if container == UNKNOWN or (index and index.type == "slice"):
        return container
    written = lower.text(index) if index and index.type == "integer" else ""
    return (ex.ITEM, container, int(written)) if len(written) == 1 else (ex.ELEMENT, container)


SYNTAX = ResolvedSyntax(
    grammars=(tree_sitter_python.language,),
    values={
        "identifier": shapes.name,
        "attribute": shapes.member("object", "attribute"),
        "call": _call,
        "subscript": _subscript,
        "await": shapes.value_of(0),
        "parenthesized_expression": shapes.value_of(0),
        "assignment": shapes.value_of("right"),
        "named_expression": shapes.value_of("value"),
        "conditional_expression": shapes.either(0, 2),
        "boolean_operator": shapes.either("left", "right"),
        "lambda": shapes.function,
        "tuple": shapes.items,
        "expression_list": shapes.items,
        "list": shapes.collection("list"),
        "set": shapes.collection("set"),
        "dictionary": _dictionary,
        "list_comprehension": shapes.literal("list"),
        "set_comprehension": shapes.literal("set"),
        "dictionary_comprehension": shapes.literal("dict"),
        "string": shapes.literal("str"),
        "concatenated_string": shapes.literal("str"),
        "integer": shapes.literal("int"),
        "float": shapes.literal("float"),
        "none": shapes.literal("null"),
    },
    types={
        "type": shapes.type_of(0),
        "parenthesized_expression": shapes.type_of(0),
        "identifier": _named_type,
        "attribute": _named_type,
        "subscript": _subscripted_type,
        "generic_type": _subscripted_type,
        "binary_operator": shapes.union_type,
        "union_type": shapes.union_type,
        "tuple": shapes.union_type,
        "list": shapes.tuple_type,
        "string": _quoted_type,
    },
    special_calls=_SPECIAL_CALLS | {"None", "True", "False"},
    imports=_imports,
    injected=_injected,
    unpack=_unpack,
    visibility=_visibility,
    clean_doc=_docstring,
    embedded={"jupyter": notebook_cells},
    wrappers=frozenset({"decorated_definition", "expression_statement"}),
    blocks=frozenset({"block"}),
    self_parameter=True,
)
