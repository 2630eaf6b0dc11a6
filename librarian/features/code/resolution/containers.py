"""Infers the types of container elements, tuple items and the results of known library methods."""

from librarian.features.code.resolution.hierarchy import Evaluating, type_bindings
from librarian.features.code.resolution.namesakes import CALLEE
from librarian.features.code.resolution.values import OPAQUE, Instance, Named, Options, Outside, Value, Written, any_of
from librarian.languages import expressions as ex

_PAIR = "pair"
# Stands for any object while one of the `identity_methods` or `applying_methods` is called on it.
ITSELF = "itself"


def outside_result(
    evaluator: Evaluating, callee: Outside, arguments: tuple[Value, ...], types: tuple[Value, ...]
) -> Value:
    semantics, method = evaluator.semantics, callee.method
    if takes_function(evaluator, callee):
        produced = evaluator.guarded(evaluator.result, arguments[-1]) if arguments else None
        return Outside("list", (produced,)) if method in semantics.mapping_methods else produced
    if callee.name == ITSELF:
        return callee.arguments[0]
    if types and (method or callee.name) in semantics.typed_methods:
        return types[0]
    if not method and callee.name and (types or (semantics.capitals_construct and callee.name[0].isupper())):
        return Outside(callee.name, types)
    if callee.arguments and method in semantics.numbering_methods:
        return Outside("list", (Outside(_PAIR, (OPAQUE, callee.arguments[-1])),))
    if callee.arguments and method in semantics.element_methods:
        return callee.arguments[-1]
    if len(callee.arguments) > 1 and method in semantics.pair_methods:
        return Outside("list", (Outside(_PAIR, callee.arguments),))
    if callee.arguments and method in semantics.view_methods:
        return Outside("list" if len(callee.arguments) > 1 else callee.name, callee.arguments[-1:])
    return Outside(semantics.known_results[method]) if method in semantics.known_results else OPAQUE


def takes_function(evaluator: Evaluating, callee: Value) -> bool:
    """Whether an outside method's result is that of the function passed to it."""
    semantics = evaluator.semantics
    kinds = (semantics.mapping_methods, semantics.chaining_methods, semantics.applying_methods)
    return isinstance(callee, Outside) and any(callee.method in methods for methods in kinds)


def element(evaluator: Evaluating, of: Value, iterated: bool = False) -> Value:
    if isinstance(of, Outside):
        if iterated and len(of.arguments) > 1 and of.name in evaluator.semantics.iterates_pairs:
            return Outside(_PAIR, of.arguments)
        is_key = iterated and of.name in evaluator.semantics.iterates_keys
        return of.arguments[0 if is_key else -1] if of.arguments and not of.method else None
    if isinstance(of, Written):
        items = of.expr[1] if of.expr[0] == ex.TUPLE else [pair[1] for pair in of.expr[1] if of.expr[0] == ex.RECORD]
        return any_of(evaluator.evaluate(item, of.path, of.bindings) for item in items)
    if isinstance(of, Named):
        return None if iterated else of  # Not an index, but type arguments: `Box[int]()`.
    if isinstance(of, Instance):
        method = evaluator.semantics.iterate_method if iterated else evaluator.semantics.index_method
        if method and (given := evaluator.result(evaluator.types.member(of, method, CALLEE))):
            if not iterated:
                return given
            return element(evaluator, given, iterated) if isinstance(given, Outside) else None
        containers = (one for one in evaluator.types.ancestry(of) if isinstance(one, Outside) and one.arguments)
        return element(evaluator, next(containers, None), iterated)
    return any_of(element(evaluator, one, iterated) for one in of.values) if isinstance(of, Options) else None


def item(evaluator: Evaluating, of: Value, position: int) -> Value:
    if isinstance(of, Options):
        return any_of(item(evaluator, option, position) for option in of.values)
    if isinstance(of, Written) and of.expr[0] == ex.TUPLE:
        return evaluator.evaluate(of.expr[1][position], of.path, of.bindings) if position < len(of.expr[1]) else None
    if isinstance(of, Outside) and of.name == _PAIR:
        return of.arguments[min(position, len(of.arguments) - 1)]
    if isinstance(of, Instance) and position < len(fields := of.symbol.declaration.parameters):
        return evaluator.evaluate(fields[position], of.symbol.path, type_bindings(of))
    return OPAQUE if of == OPAQUE else element(evaluator, of)
