"""Reusable node-to-expression converters, for a language's `values` and `types` tables.

A `Part` picks a child: by field name, or by position among the named children.
"""

from collections.abc import Callable
from functools import partial
from operator import methodcaller

from tree_sitter import Node

from librarian.languages import expressions as ex
from librarian.languages.expressions import UNKNOWN, Expr
from librarian.languages.lowering import MAX_OPTIONS, Lowering, Shape, as_instance
from librarian.languages.relatives import shared_parts
from librarian.languages.syntax import parts

Part = str | int

COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})
MAX_ITEMS = 12  # Of a tuple or a union. Longer ones are data, and say nothing about calls.
MAX_RESULT_PARTS = 30  # Of a lambda's result. More would push the call that it is passed to past `MAX_PARTS`.


def child(node: Node, part: Part) -> Node | None:
    if isinstance(part, str):
        return node.child_by_field_name(part)
    children = shared_parts(node)
    return children[part] if -len(children) <= part < len(children) else None


def _picker(part: Part) -> Callable[[Node], Node | None]:
    """`child`, for the commonest shapes."""
    return methodcaller("child_by_field_name", part) if isinstance(part, str) else partial(child, part=part)


def name(lower: Lowering, node: Node) -> Expr:
    return lower.name(lower.text(node), node)


def type_name(lower: Lowering, node: Node) -> Expr:
    """Where types have their own names, so that no variable hides one."""
    written = lower.text(node)
    found = lower.find(written, node.start_byte)
    is_type = found and (not found[1] or found[0][:2] == (ex.TYPE_PARAMETER, written))
    return as_instance(found[0] if found and is_type else lower.free_name(written))


def type_name_unless(untyped: str) -> Shape:
    """`untyped` stands where a type's name does and names none, as `var` and `any` do."""
    return lambda lower, node: UNKNOWN if lower.text(node) == untyped else type_name(lower, node)


def this(lower: Lowering, node: Node) -> Expr:
    return lower.this()


def parent_of_this(lower: Lowering, node: Node) -> Expr:
    return (ex.SUPER, lower.this())


def function(lower: Lowering, node: Node) -> Expr:
    """A function or class written as an expression. It must be captured as a definition or as `@scope.function`."""
    scope = lower.outline.scopes.get(node.id)
    return lower.definition(node) or ((ex.FUNCTION, (), lower.result(scope)) if scope else UNKNOWN)


def counted_function(lower: Lowering, node: Node) -> Expr:
    """As `function`, where the number of its parameters chooses among overloads."""
    scope = lower.outline.scopes.get(node.id)
    if scope is None:
        return UNKNOWN
    result = lower.result(scope)
    return (ex.FUNCTION, (UNKNOWN,) * len(scope.parameters), result if ex.fits(result, MAX_RESULT_PARTS) else UNKNOWN)


def literal(type_name: str) -> Shape:
    expr = ex.builtin(type_name)
    return lambda lower, node: expr


def primitive(lower: Lowering, node: Node) -> Expr:
    """A built-in type, named by its text."""
    return ex.builtin(lower.text(node))


def member(of: Part, named: Part) -> Shape:
    holder, name = _picker(of), _picker(named)
    return lambda lower, node: (ex.MEMBER, lower.value(holder(node)), lower.text(name(node)))


def call(callee: Part, arguments: Part) -> Shape:
    return lambda lower, node: (ex.CALL, lower.value(child(node, callee)), lower.arguments(child(node, arguments)))


def new(of: Part, arguments: Part) -> Shape:
    return lambda lower, node: (ex.NEW, lower.type(child(node, of)), lower.arguments(child(node, arguments)))


def value_of(part: Part) -> Shape:
    """The same as one child: brackets, `&x`, `x!`."""
    return lambda lower, node: lower.value(child(node, part))


def type_of(part: Part) -> Shape:
    """A value of the type in one child: a cast, a pointer type, an annotation."""
    return lambda lower, node: lower.type(child(node, part))


def applied(operator: str, part: Part) -> Shape:
    """`ELEMENT` or `UNWRAP` of one child."""

    def shape(lower: Lowering, node: Node) -> Expr:
        operand = lower.value(child(node, part))
        return UNKNOWN if operand == UNKNOWN else (operator, operand)

    return shape


def either(*options: Part) -> Shape:
    return lambda lower, node: ex.union(lower.value(child(node, part)) for part in options)


def either_side(*operators: str) -> Shape:
    """A binary expression that gives one of its operands, such as `a ?? b`. Any other is unknown."""
    sides = either("left", "right")
    return lambda lower, node: sides(lower, node) if lower.text(child(node, "operator")) in operators else UNKNOWN


def items(lower: Lowering, node: Node) -> Expr:
    found = parts(node)
    return (ex.TUPLE, tuple(map(lower.value, found))) if len(found) <= MAX_ITEMS else ex.builtin("tuple")


def collection(type_name: str) -> Shape:
    """A list written out, whose first few items stand for them all."""
    return lambda lower, node: ex.builtin(type_name, ex.union(map(lower.value, first_parts(node))))


def first_parts(node: Node) -> list[Node]:
    return [part for index in range(min(MAX_OPTIONS, node.named_child_count)) if (part := node.named_child(index))]


def container_type(type_name: str, *arguments: Part) -> Shape:
    """`T[]` or `map[K]V`. The last argument is what indexing gives."""
    return lambda lower, node: ex.builtin(type_name, *(lower.type(child(node, part)) for part in arguments))


def generic_type(of: Part, arguments: Part) -> Shape:
    def shape(lower: Lowering, node: Node) -> Expr:
        plain = lower.type(child(node, of))
        given = map(lower.type, parts(child(node, arguments)))
        return ex.instance(plain[1], given) if plain[0] == ex.INSTANCE else plain

    return shape


def union_type(lower: Lowering, node: Node) -> Expr:
    return ex.union(map(lower.type, parts(node, MAX_ITEMS)))


def tuple_type(lower: Lowering, node: Node) -> Expr:
    return (ex.TUPLE, tuple(map(lower.type, parts(node, MAX_ITEMS))))


def passed_to(callee: Expr, arguments: Node, argument: Node) -> Expr:
    """For `ResolvedSyntax.expected`: the parameter of `callee` that an argument fills."""
    given = parts(arguments, MAX_ITEMS)
    return (ex.PARAMETER, callee, given.index(argument)) if argument in given else UNKNOWN


def returned(lower: Lowering) -> Expr:
    """For `ResolvedSyntax.expected`: what the enclosing function is meant to return."""
    enclosing = lower.scope.function
    if enclosing is None:
        return UNKNOWN
    if enclosing.result:
        return lower.type(enclosing.result)
    expected = lower.expected(enclosing)
    return UNKNOWN if expected == UNKNOWN else (ex.CALL, expected, ())
