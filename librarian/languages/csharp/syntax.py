"""Syntax rules for C#."""

import re
from collections.abc import Iterator

import tree_sitter_c_sharp
from tree_sitter import Node

from librarian.languages import expressions as ex
from librarian.languages import shapes
from librarian.languages.csharp.preparing import prepared
from librarian.languages.csharp.razor import razor_code
from librarian.languages.csharp.semantics import KEYWORDS, VALUE_TYPES
from librarian.languages.expressions import UNKNOWN, Expr
from librarian.languages.facts import EXTENDING, WILDCARD, Import
from librarian.languages.lowering import Lowering, ResolvedSyntax, as_instance
from librarian.languages.relatives import of_type
from librarian.languages.semantics import COMPONENT
from librarian.languages.shapes import child
from librarian.languages.syntax import Reading, Unpacked, keyword_visibility, line, parts, reading, text
from librarian.languages.work import once_per_node

_NUMBER_SUFFIXES = {"ul": "ulong", "l": "long", "u": "uint", "f": "float", "m": "decimal"}
_CODE_REFERENCE = re.compile(r"""<(?:see|seealso|paramref|typeparamref)\s+\w+=["']([^"']*)["']\s*/>""")
_DOC_TAG = re.compile(r"</?(?:summary|remarks|para|c|code|inheritdoc|returns|value|example)\b[^<>]*>|</(?:type)?param>")
_DOC_PARAMETER = re.compile(r"""<(?:type)?param\s+name=["']([^"']*)["']\s*>""")


def _imports(node: Node) -> Iterator[Import]:
    written = "".join(text(child(node, -1)).partition("<")[0].split()).removeprefix("global::")
    is_global = node.children[0].type == "global"
    if alias := text(child(node, "name")):
        module, _, name = written.rpartition(".")
        yield Import(module or name, name if module else None, alias, line(node), is_global)
    else:
        yield Import(written, WILDCARD, None, line(node), is_global)


def _parameters(lists: list[Node]) -> Iterator[Reading]:
    """A `params` parameter has no node of its own, and a default value no field name."""
    for node in lists:
        holder = node.parent.type if node.parent else ""
        for one in parts(node) if holder != "delegate_declaration" else ():
            if one.type == "parameter":
                role = "parameter.optional" if any(part.type == "=" for part in one.children) else "parameter"
                name = None if holder == "record_declaration" else child(one, "name")  # There it is a field.
                yield reading(role, one, name=name, type=child(one, "type"))
        if (name := child(node, "name")) and (spread := child(node, "type")) and holder != "delegate_declaration":
            item = child(spread, "type") or child(child(spread, -1) or spread, 0)
            yield reading("parameter.variadic", name, name=name, type=item)


def _locals(declarators: list[Node]) -> Iterator[Reading]:
    for node in declarators:
        declaration = node.parent
        if declaration and declaration.parent and not declaration.parent.type.endswith("field_declaration"):
            value = child(node, -1) if any(part.type == "=" for part in node.children) else None
            yield reading("local", node, pattern=child(node, 0), type=child(declaration, "type"), value=value)


def _unpack(node: Node) -> Unpacked:
    if node.type == "identifier":
        return [(node, ())]
    inner = child(node, -1) if node.type == "declaration_expression" else node
    found = []
    for position, one in enumerate(parts(inner)):
        declared = child(one, -1) if one.type == "argument" else None
        name = child(declared, "name") if declared and declared.type == "declaration_expression" else one
        if name and name.type == "identifier":
            found.append((name, ((ex.ITEM, position),)))
    return found


def _modifiers(node: Node, found: frozenset[str]) -> frozenset[str]:
    stated = {text(one) for one in of_type(node, "modifier")}
    holder = node.parent.parent if node.parent else None
    if not stated & {"public", "protected", "internal", "private"}:
        if holder is None or holder.type in ("namespace_declaration", "compilation_unit"):
            stated.add("private" if "file" in stated else "internal")
        elif node.type != "namespace_declaration" and holder.type not in ("interface_declaration", "enum_declaration"):
            is_explicit = any(one.type == "explicit_interface_specifier" for one in node.children)
            stated.add("via_interface" if is_explicit else "public" if node.type == "parameter" else "private")
    first = child(child(node, "parameters") or node, 0) if node.type == "method_declaration" else None
    if first and any(one.type == "modifier" and text(one) == "this" for one in first.children):
        stated.add(EXTENDING)
    if holder and holder.type == "extension_declaration":
        stated.add(EXTENDING)
    return found & {"bodiless", "property"} | stated


def _visibility(name: str, modifiers: frozenset[str], parent_kind: str | None) -> str:
    return keyword_visibility(name, modifiers - {"private"} if "protected" in modifiers else modifiers, parent_kind)


def _doc(written: str) -> str:
    """Without the XML tags."""
    plain = _DOC_TAG.sub("", _DOC_PARAMETER.sub(r"\1: ", _CODE_REFERENCE.sub(r"\1", written)))
    return "\n".join(filter(None, map(str.strip, plain.split("\n"))))


def _identifier(node: Node | None) -> Node | None:
    return child(node, 0) if node and node.type == "generic_name" else node


def _type_arguments(lower: Lowering, node: Node | None) -> tuple[Expr, ...]:
    return tuple(map(lower.type, parts(child(node, 1)))) if node and node.type == "generic_name" else ()


def _type_name(lower: Lowering, node: Node) -> Expr:
    written = lower.text(node)
    return ex.builtin(KEYWORDS[written]) if written in KEYWORDS else shapes.type_name(lower, node)


def _generic_type(lower: Lowering, node: Node) -> Expr:
    name, given = lower.text(child(node, 0)), _type_arguments(lower, node)
    if given and name in ("Func", "Action", "Predicate"):
        result = given[-1] if name == "Func" else ex.builtin("void" if name == "Action" else "bool")
        return (ex.FUNCTION, given[:-1] if name == "Func" else given, result)
    return given[0] if given and name == "Expression" else ex.instance(lower.free_name(name), given)


def _nullable(lower: Lowering, node: Node) -> Expr:
    """`int?` is a type of its own. On a class, the mark changes nothing."""
    plain = lower.type(child(node, "type"))
    return ex.builtin(f"{name}?", plain) if (name := ex.last_name(plain)) in VALUE_TYPES else plain


def _qualified(lower: Lowering, node: Node) -> Expr:
    start, last = child(node, "qualifier"), child(node, "name")
    name = lower.text(_identifier(last))
    if start is None:  # `global::A`
        return (ex.IMPORT, name, None)
    first, _, outer = lower.text(start).partition(".")
    if first == ex.TEMPLATE:  # A tag in Razor, after the component around it.
        return (ex.IMPORT, COMPONENT + outer, name)
    of = lower.free_name(lower.text(start)) if start.type == "identifier" else lower.value(start)
    return (ex.MEMBER, of, name)


def _qualified_type(lower: Lowering, node: Node) -> Expr:
    return ex.instance(_qualified(lower, node), _type_arguments(lower, child(node, "name")))


def _generic_name(lower: Lowering, node: Node) -> Expr:
    is_called = node.parent is not None and node.parent.type == "invocation_expression"
    return lower.name(lower.text(child(node, 0)), node) if is_called else _generic_type(lower, node)


def _attribute(lower: Lowering, node: Node) -> Expr:
    name = lower.text(child(node, "name")).rpartition(".")[2].partition("<")[0]
    return as_instance(lower.free_name(name.removesuffix("Attribute") + "Attribute"))


@once_per_node
def _where(holder: Node) -> dict[str, list[Node]]:
    """The constraints, by type parameter."""
    found: dict[str, list[Node]] = {}
    for clause in map(parts, of_type(holder, "type_parameter_constraints_clause")):
        found.setdefault(text(clause[0]), []).extend(clause[1:])
    return found


def _constraints(lower: Lowering, node: Node) -> Expr:
    name, holder = lower.text(child(node, "name")), node.parent.parent if node.parent else None
    stated = _where(holder).get(name, []) if holder else []
    return ex.union(lower.type(child(one, "type")) for one in stated)


def _delegate(lower: Lowering, node: Node) -> Expr:
    taken = (child(one, "type") for one in parts(child(node, "parameters")))
    return (ex.FUNCTION, tuple(map(lower.type, taken)), lower.type(child(node, "type")))


def _tuple_type(lower: Lowering, node: Node) -> Expr:
    return (ex.TUPLE, tuple(lower.type(child(one, "type")) for one in parts(node, shapes.MAX_ITEMS)))


def _tested(lower: Lowering, node: Node) -> Expr:
    """The `a` of `a?.b` and `a?[b]`."""
    while (outer := node.parent) and (
        outer.type != "conditional_access_expression" or child(outer, "condition") == node
    ):
        node = outer
    return lower.value(outer and child(outer, "condition"))


def _member(lower: Lowering, node: Node) -> Expr:
    of = _tested(lower, node) if node.type == "member_binding_expression" else lower.value(child(node, "expression"))
    return (ex.MEMBER, of, lower.text(_identifier(child(node, "name"))))


def _invocation(lower: Lowering, node: Node) -> Expr:
    written = child(node, "function")
    callee = lower.value(written)
    if callee[:2] == (ex.NAME, "nameof"):
        return ex.builtin("string")
    types = _type_arguments(lower, written and (child(written, "name") or written))
    return (ex.CALL, callee, lower.arguments(child(node, "arguments")), *([types] if types else []))


def _argument(lower: Lowering, node: Node) -> Expr:
    """A named argument may stand out of place, so its type is kept from deciding."""
    return UNKNOWN if child(node, "name") else lower.value(child(node, -1))


def _out_variable(lower: Lowering, node: Node) -> Expr:
    declared, argument = lower.type(child(node, "type")), node.parent
    callee = _callee(lower, argument.parent) if argument and declared == UNKNOWN else UNKNOWN
    if argument is None or argument.parent is None or callee == UNKNOWN:
        return declared
    if callee[0] == ex.MEMBER and callee[2] in (
        "TryGetValue",
        "TryDequeue",
        "TryPeek",
        "TryPop",
        "TryRemove",
        "TryTake",
    ):
        return (ex.ELEMENT, callee[1])
    return shapes.passed_to(callee, argument.parent, argument)


def _callee(lower: Lowering, arguments: Node | None) -> Expr:
    call = arguments.parent if arguments else None
    if call and call.type == "invocation_expression":
        return lower.value(child(call, "function"))
    made = lower.type(child(call, "type")) if call and call.type == "object_creation_expression" else UNKNOWN
    return made[1] if made[0] == ex.INSTANCE else UNKNOWN


def _arguments(lower: Lowering, node: Node) -> tuple[Expr, ...]:
    return lower.arguments(next((one for one in parts(node) if one.type == "argument_list"), None))


def _made(lower: Lowering, node: Node) -> Expr:
    if node.type == "constructor_initializer":
        return (ex.SUPER, lower.this()) if any(one.type == "base" for one in node.children) else lower.this()
    return lower.type(child(node, "type")) if child(node, "type") else _expected(lower, node)


def _construction(lower: Lowering, node: Node) -> Expr:
    return (ex.NEW, _made(lower, node), _arguments(lower, node))


def _expected(lower: Lowering, node: Node) -> Expr:
    """The type that its place gives to a lambda, or to `new()`."""
    outer = node.parent
    if outer is None or not node.type.endswith("_expression"):
        return UNKNOWN
    if outer.type == "argument" and outer.parent:
        callee = _callee(lower, outer.parent)
        return UNKNOWN if callee == UNKNOWN else shapes.passed_to(callee, outer.parent, outer)
    if outer.type in ("variable_declarator", "property_declaration"):
        return lower.type(child(outer, "type") or (outer.parent and child(outer.parent, "type")))
    if outer.type == "initializer_expression" and outer.parent and node.type == "lambda_expression":
        return (ex.PARAMETER, (ex.MEMBER, _made(lower, outer.parent), "Add"), 0)
    if outer.type == "assignment_expression":
        return _assigned(lower, outer)
    return shapes.returned(lower) if outer.type in ("return_statement", "arrow_expression_clause") else UNKNOWN


def _assigned(lower: Lowering, node: Node) -> Expr:
    """In `new A { B = 1 }` that is a member of `A`."""
    left, block = child(node, "left"), node.parent
    if block and block.type == "initializer_expression" and block.parent and left and left.type == "identifier":
        return (ex.MEMBER, _made(lower, block.parent), lower.text(left))
    return lower.value(left)


def _binary(lower: Lowering, node: Node) -> Expr:
    if lower.text(child(node, "operator")) in shapes.COMPARISONS:
        return ex.builtin("bool")
    sides = [lower.value(child(node, "left")), lower.value(child(node, "right"))]
    return ex.builtin("string") if ex.builtin("string") in sides else ex.first(*sides)


def _number(lower: Lowering, node: Node) -> Expr:
    written, plain = lower.text(node).lower(), "int" if node.type == "integer_literal" else "double"
    suffixes = () if written.startswith("0x") else _NUMBER_SUFFIXES.items()
    return ex.builtin(next((name for suffix, name in suffixes if written.endswith(suffix)), plain))


def _array(lower: Lowering, node: Node) -> Expr:
    return ex.builtin("array", lower.value(child(child(node, -1) or node, 0)))


SYNTAX = ResolvedSyntax(
    grammars=(tree_sitter_c_sharp.language,),
    values={
        "identifier": shapes.name,
        "generic_name": _generic_name,
        "qualified_name": _qualified,
        "alias_qualified_name": _qualified,
        "predefined_type": shapes.primitive,
        "this": shapes.this,
        "base": shapes.parent_of_this,
        "member_access_expression": _member,
        "member_binding_expression": _member,
        "conditional_access_expression": shapes.value_of(-1),
        "element_access_expression": shapes.applied(ex.ELEMENT, "expression"),
        "element_binding_expression": lambda lower, node: (ex.ELEMENT, _tested(lower, node)),
        "invocation_expression": _invocation,
        "argument": _argument,
        "declaration_expression": _out_variable,
        "object_creation_expression": _construction,
        "implicit_object_creation_expression": _construction,
        "constructor_initializer": _construction,
        "anonymous_object_creation_expression": shapes.literal("object"),
        "array_creation_expression": shapes.type_of("type"),
        "implicit_array_creation_expression": _array,
        "cast_expression": shapes.type_of("type"),
        "default_expression": shapes.type_of("type"),
        "as_expression": shapes.type_of("right"),
        "await_expression": shapes.applied(ex.UNWRAP, 0),
        "parenthesized_expression": shapes.value_of(0),
        "postfix_unary_expression": shapes.value_of(0),
        "prefix_unary_expression": shapes.value_of(0),
        "with_expression": shapes.value_of(0),
        "assignment_expression": _assigned,
        "conditional_expression": shapes.either("consequence", "alternative"),
        "binary_expression": _binary,
        "tuple_expression": shapes.items,
        "lambda_expression": shapes.counted_function,
        "anonymous_method_expression": shapes.counted_function,
        "typeof_expression": shapes.literal("Type"),
        "is_pattern_expression": shapes.literal("bool"),
        "boolean_literal": shapes.literal("bool"),
        "string_literal": shapes.literal("string"),
        "verbatim_string_literal": shapes.literal("string"),
        "raw_string_literal": shapes.literal("string"),
        "interpolated_string_expression": shapes.literal("string"),
        "character_literal": shapes.literal("char"),
        "integer_literal": _number,
        "real_literal": _number,
        "null_literal": shapes.literal("null"),
    },
    types={
        "identifier": _type_name,
        "predefined_type": shapes.primitive,
        "generic_name": _generic_type,
        "qualified_name": _qualified_type,
        "nullable_type": _nullable,
        "ref_type": shapes.type_of("type"),
        "scoped_type": shapes.type_of("type"),
        "pointer_type": shapes.type_of("type"),
        "array_type": shapes.container_type("array", "type"),
        "tuple_type": _tuple_type,
        "type_parameter": _constraints,
        "delegate_declaration": _delegate,
        "attribute": _attribute,
    },
    imports=_imports,
    readers={"parameters": _parameters, "locals": _locals},
    unpack=_unpack,
    expected=_expected,
    prepare=prepared,
    embedded={"razor": razor_code},
    amend_modifiers=_modifiers,
    visibility=_visibility,
    plain_doc=_doc,
    overloads=True,
)
